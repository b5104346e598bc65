// Filling a form from what a bean and its relay record. Nothing is made up: a gap says that nothing is recorded.

import { readOutline } from "../../beans/outline.ts";
import type { Bean } from "../../beans/store.ts";
import type { FormValues } from "../../forms/types.ts";
import { shortId } from "../../git/names.ts";
import { changesBetween, resolve } from "../../git/objects.ts";
import { shortActor } from "../../identity/actor-id.ts";
import { findLedger } from "../../ledger/ledger.ts";
import { code, listItem } from "../../markdown/blocks.ts";
import { knownRelay } from "../../relay/acts/guard.ts";
import { itemText } from "../../relay/contract/rows.ts";
import { itemName } from "../../relay/contract/terms.ts";
import { counted, sinceAssignment } from "../../relay/rules/replay.ts";
import { unansweredStop } from "../../relay/rules/silence.ts";
import type { SyncedRelay } from "../../relay/store/open.ts";
import { openRelay } from "../../relay/store/open.ts";
import type { Context } from "../../system/context.ts";
import { BatonError } from "../../system/error.ts";
import { oneLine } from "../../system/text.ts";
import { findBeanAnywhere } from "../../tasks/find-bean.ts";

export const NOTHING = "none recorded";

export function listed(items: readonly string[], empty = NOTHING): string {
  return items.map(listItem).join("\n") || empty;
}

export async function briefFrom(input: string, context: Context): Promise<FormValues> {
  const { bean, opened } = await beanAndRelay(input, context);
  const { title, type, blocked_by } = bean.document.fields;
  const outline = readOutline(bean.document.body);
  const contract = opened?.relay.contract;
  const isProgram = type === "milestone" || type === "epic";
  const commands = contract?.items.flatMap((item) => ("command" in item ? code(item.command) : [])) ?? [];
  return {
    "Task Type": isProgram ? "program" : "change",
    Goal: title,
    Scope: outline.scope.length > 0 ? listed(outline.scope) : outline.task || NOTHING,
    "Out of Scope": listed(outline.outOfScope),
    Context: listed([
      `bean ${bean.id}`,
      ...(contract?.inputs ?? []).map(({ name, source, expected }) => `${name}: ${code(source)} at ${code(expected)}`),
    ]),
    Constraints: listed(
      contract ? [`Push only to ${contract.push_to.map(code).join(", ")}.`, ...contract.limits] : outline.constraints,
    ),
    ...(isProgram && { Approval: "pending" }),
    ...(outline.design && { "Proposed Design": outline.design }),
    "Acceptance Criteria": listed(contract?.items.map(itemText) ?? outline.acceptance),
    "Risks/Assumptions": listed([
      ...outline.risks,
      ...(contract?.fails_if ?? []).map((reason) => `Stop if: ${reason}`),
    ]),
    "Required Tests": commands.length > 0 ? listed(commands) : outline.verify || NOTHING,
    ...(blocked_by.length > 0 && { Dependencies: listed(blocked_by) }),
  };
}

export async function checkpointFrom(input: string, context: Context): Promise<FormValues> {
  const { bean, opened } = await beanAndRelay(input, context);
  const { done, open } = readOutline(bean.document.body);
  const events = opened ? sinceAssignment(opened) : [];
  const stop = opened && unansweredStop(opened);
  const reported = events.flatMap(({ type, payload }) =>
    type === "relay.report" && payload.kind === "done" ? payload : [],
  );
  const remaining = opened?.relay.contract.items.filter(
    (item, index) => !reported.some((line) => line.item === itemName(item, index)),
  );
  const questions = [
    ...(stop?.type === "relay.report" ? [stop.payload.text] : []),
    ...(opened?.relay.exceptions ?? []).flatMap(({ request, answer }) =>
      answer ? [] : `The owner is asked to allow ${request.payload.allow}`,
    ),
  ];
  return {
    Status: questions.length > 0 ? "blocked" : "in_progress",
    Progress: listed([
      ...events.flatMap(({ type, payload }) => (type === "relay.progress" ? payload.text : [])),
      ...reported.map(({ text }) => text),
      ...done,
    ]),
    Decisions: listed(
      events.flatMap(({ type, actor, payload }) => {
        if (type === "relay.grant" || type === "relay.deny")
          return `The owner ${type === "relay.grant" ? "granted" : "denied"} ${payload.allow}`;
        return type === "relay.note" ? `${shortActor(actor)}: ${payload.text}` : [];
      }),
    ),
    ...(questions.length > 0 && { "Blockers / Questions": listed(questions) }),
    Next: listed(remaining?.map(itemText) ?? open),
  };
}

export async function testVerdictFrom(input: string, context: Context): Promise<FormValues> {
  const { bean, opened } = await beanAndRelay(input, context);
  const verdict = opened && counted(opened).findLast((event) => event.type === "relay.verify");
  if (opened === undefined || verdict === undefined) {
    throw new BatonError("NOT_VERIFIED", `${bean.id} has no verification to fill a Test Verdict from`, {
      hint: `its verifier makes one with \`baton verify ${bean.id}\``,
    });
  }
  const { results, commits, passed } = verdict.payload;
  const { repository } = opened.ledger;
  const { base, path } =
    counted(opened)
      .filter((event) => event.type === "relay.assign")
      .find(({ id }) => id === verdict.payload.assignment)?.payload ?? opened.relay.assignment.payload;
  const work = await resolve(repository, `${commits[0]?.commit}^{commit}`);
  const files =
    work === undefined
      ? []
      : (await changesBetween(repository, base, work)).map((change) => change.path).filter((each) => each !== path);
  const shortfall = results.some(({ status }) => status === "passed" || status === "confirmed") ? "partial" : "fail";
  const failed = results.filter(({ status }) => status === "failed");
  return {
    Verdict: passed ? "pass" : shortfall,
    Evidence: listed(
      results.map(
        ({ name, command, text, status, exit_code }) =>
          `${name}: ${command ? code(command) : text} ${status}${exit_code === undefined ? "" : ` (exit ${exit_code})`}`,
      ),
    ),
    Coverage: listed(files.map(code)),
    ...(failed.length > 0 && {
      Failures: listed(
        failed.map(
          ({ name, output, text }) => `${name}: ${oneLine(output?.split("\n").at(-1) || text || "no output")}`,
        ),
      ),
    }),
    "Env/Scope": `${commits.map(({ name, ref, commit }) => `${name} ${ref} at ${shortId(commit)}`).join(", ")}; verified by ${shortActor(verdict.actor)} at ${verdict.at}`,
  };
}

async function beanAndRelay(input: string, context: Context): Promise<{ bean: Bean; opened: SyncedRelay | undefined }> {
  const bean = await findBeanAnywhere(context, input);
  const ledger = await findLedger(context);
  const isHanded = ledger !== undefined && (await knownRelay(ledger, bean)) !== undefined;
  return { bean, opened: isHanded ? await openRelay(ledger, bean.id, { allowStale: true }) : undefined };
}
