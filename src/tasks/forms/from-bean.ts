// Filling a form from a bean and its relay. A field with no data says so, and is never guessed.

import { type Bean, readOutline } from "#beans";
import type { FormValues } from "#forms";
import { changesBetween, resolve, shortId } from "#git";
import { currentHandoffs, loadHandoffs } from "#handoff";
import { shortActor } from "#identity";
import { findLedger, type Ledger } from "#ledger";
import { code, listItem } from "#markdown";
import { knownRelay } from "#relay/acts";
import { itemName, itemText } from "#relay/contract";
import { counted, sinceAssignment, unansweredStop } from "#relay/rules";
import { openRelay, type SyncedRelay } from "#relay/store";
import { type Context, oneLine } from "#system";
import { findBeanAnywhere } from "../store/find-bean.ts";

export const NONE_RECORDED = "none recorded";

export function bulletList(items: readonly string[], empty = NONE_RECORDED): string {
  return items.map(listItem).join("\n") || empty;
}

export async function fillTaskBrief(input: string, context: Context): Promise<FormValues> {
  const { bean, synced } = await loadBeanAndRelay(input, context);
  const { title, type, blocked_by } = bean.document.fields;
  const outline = readOutline(bean.document.body);
  const contract = synced?.relay.contract;
  const isProgram = type === "milestone" || type === "epic";
  const commands = contract?.items.flatMap((item) => ("command" in item ? code(item.command) : [])) ?? [];
  return {
    "Task Type": isProgram ? "program" : "change",
    Goal: title,
    Scope: outline.scope.length > 0 ? bulletList(outline.scope) : outline.task || NONE_RECORDED,
    "Out of Scope": bulletList(outline.outOfScope),
    Context: bulletList([
      `bean ${bean.id}`,
      ...(contract?.inputs ?? []).map(({ name, source, expected }) => `${name}: ${code(source)} at ${code(expected)}`),
    ]),
    Constraints: bulletList(
      contract ? [`Push only to ${contract.push_to.map(code).join(", ")}.`, ...contract.limits] : outline.constraints,
    ),
    ...(isProgram && { Approval: "pending" }),
    ...(outline.design && { "Proposed Design": outline.design }),
    "Acceptance Criteria": bulletList(contract?.items.map(itemText) ?? outline.acceptance),
    "Risks/Assumptions": bulletList([
      ...outline.risks,
      ...(contract?.fails_if ?? []).map((reason) => `Stop if: ${reason}`),
    ]),
    "Required Tests": commands.length > 0 ? bulletList(commands) : outline.verify || NONE_RECORDED,
    ...(blocked_by.length > 0 && { Dependencies: bulletList(blocked_by) }),
  };
}

export async function fillCheckpoint(input: string, context: Context): Promise<FormValues> {
  const { bean, ledger, synced } = await loadBeanAndRelay(input, context);
  const { done, open } = readOutline(bean.document.body);
  const left = await leftInHandoff(ledger, bean.id);
  const events = synced ? sinceAssignment(synced) : [];
  const stop = synced && unansweredStop(synced);
  const reported = events.flatMap(({ type, payload }) =>
    type === "relay.report" && payload.kind === "done" ? payload : [],
  );
  const remaining = synced?.relay.contract.items.filter(
    (item, index) => !reported.some((line) => line.item === itemName(item, index)),
  );
  const questions = [
    ...(stop?.type === "relay.report" ? [stop.payload.text] : []),
    ...(synced?.relay.exceptions ?? []).flatMap(({ request, answer }) =>
      answer ? [] : `The owner is asked to allow ${request.payload.allow}`,
    ),
  ];
  return {
    Status: questions.length > 0 ? "blocked" : "in_progress",
    Progress: bulletList([
      ...events.flatMap(({ type, payload }) => (type === "relay.progress" ? payload.text : [])),
      ...reported.map(({ text }) => text),
      ...done,
      ...left.progress,
    ]),
    Decisions: bulletList([
      ...events.flatMap(({ type, actor, payload }) => {
        if (type === "relay.grant" || type === "relay.deny")
          return `The owner ${type === "relay.grant" ? "granted" : "denied"} ${payload.allow}`;
        return type === "relay.note" ? `${shortActor(actor)}: ${payload.text}` : [];
      }),
      ...left.decisions,
    ]),
    ...(questions.length > 0 && { "Blockers / Questions": bulletList(questions) }),
    Next: bulletList([...left.next, ...(remaining?.map(itemText) ?? open)]),
  };
}

/** What the bean's current handoff adds to a Checkpoint. */
async function leftInHandoff(
  ledger: Ledger | undefined,
  bean: string,
): Promise<Record<"progress" | "decisions" | "next", string[]>> {
  const [current] = ledger ? currentHandoffs(await loadHandoffs(ledger, bean)) : [];
  if (current === undefined) return { progress: [], decisions: [], next: [] };
  const { summary, detail, handoff } = current.message.payload;
  const { task, do_not_touch = [], out_of_scope = [] } = handoff;
  return {
    progress: [summary, detail].filter((text) => text !== undefined),
    decisions: [
      ...do_not_touch.map((item) => `Do not touch: ${item}`),
      ...out_of_scope.map((item) => `Out of scope: ${item}`),
    ],
    next: [task.one_sentence],
  };
}

/** Undefined if the bean has never been verified. */
export async function testVerdictOfBean(input: string, context: Context): Promise<FormValues | undefined> {
  const { synced } = await loadBeanAndRelay(input, context);
  const verdict = synced && counted(synced).findLast((event) => event.type === "relay.verify");
  if (synced === undefined || verdict === undefined) return undefined;
  const { results, commits, passed } = verdict.payload;
  const { repository } = synced.ledger;
  const assignments = counted(synced).filter((event) => event.type === "relay.assign");
  const { base, path } = (assignments.find(({ id }) => id === verdict.payload.assignment) ?? synced.relay.assignment)
    .payload;
  const checked = await resolve(repository, `${commits[0]?.commit}^{commit}`);
  const changes = checked === undefined ? [] : await changesBetween(repository, base, checked);
  const files = changes.map((change) => change.path).filter((each) => each !== path);
  const failingVerdict = results.some(({ status }) => status === "passed" || status === "confirmed")
    ? "partial"
    : "fail";
  const evidence = results.map(({ name, command, text, status, exit_code }) => {
    return `${name}: ${command ? code(command) : text} ${status}${exit_code === undefined ? "" : ` (exit ${exit_code})`}`;
  });
  const failures = results
    .filter(({ status }) => status === "failed")
    .map(({ name, output, text }) => `${name}: ${oneLine(output?.split("\n").at(-1) || text || "no output")}`);
  return {
    Verdict: passed ? "pass" : failingVerdict,
    Evidence: bulletList(evidence),
    Coverage: bulletList(files.map(code)),
    ...(failures.length > 0 && { Failures: bulletList(failures) }),
    "Env/Scope": `${commits.map(({ name, ref, commit }) => `${name} ${ref} at ${shortId(commit)}`).join(", ")}; verified by ${shortActor(verdict.actor)} at ${verdict.at}`,
  };
}

async function loadBeanAndRelay(
  input: string,
  context: Context,
): Promise<{ bean: Bean; ledger: Ledger | undefined; synced: SyncedRelay | undefined }> {
  const bean = await findBeanAnywhere(context, input);
  const ledger = await findLedger(context);
  const hasRelay = ledger !== undefined && (await knownRelay(ledger, bean)) !== undefined;
  return { bean, ledger, synced: hasRelay ? await openRelay(ledger, bean.id, { allowStale: true }) : undefined };
}
