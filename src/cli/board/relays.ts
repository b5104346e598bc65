import { describeTotals, type Proof } from "#checks";
import { shortId } from "#git";
import { shortActor } from "#identity";
import { logLine } from "#relay/acts";
import { ANY, type Contract, itemName, ROLES } from "#relay/contract";
import {
  abbreviated,
  formatSentence,
  type ItemResult,
  type JudgedEvent,
  lineText,
  type MeasuredWork,
  sinceAssignment,
  workLines,
} from "#relay/rules";
import type { RelayStatus } from "#relay/status";
import { holderName } from "#relay/store";
import { oneLine, renderStep } from "#system";
import type { RelayDetails } from "#tasks";
import { diffCard } from "./diff.ts";
import type { CheckRow, EvidenceCard, NoteText, ProofCard, RelayCard } from "./model.ts";

const BASES: Record<ItemResult["status"], CheckRow["basis"]> = {
  passed: "measured",
  failed: "measured",
  confirmed: "asserted",
  unconfirmed: undefined,
  "not-run": undefined,
};

/** Only an open relay has a `status`. */
export function relayCard(details: RelayDetails, status: RelayStatus | undefined): RelayCard {
  const { id, relay, history, task } = details;
  const { title, repo } = relay.assignment.payload;
  const branch = status?.branch ?? relay.assignment.payload.branch;
  const measured = lastMeasured(details);
  return {
    id,
    title,
    state: relay.state,
    failure: status?.failure ?? null,
    needsDecision: status?.stopped_run !== undefined,
    holder: relay.claim ? holderName(relay.claim.actor, relay.claim.payload.committer) : null,
    branch,
    target: relay.contract.into ?? null,
    waitsToLand: relay.contract.into !== undefined && (relay.state === "ready-to-close" || relay.state === "verified"),
    next: status?.step && { text: renderStep(status.step).text, reasons: status.reasons },
    sentence: relay.state === "assigned" ? formatSentence({ id, branch, repo }) : undefined,
    task,
    contract: contractRows(relay.contract),
    proof: measured?.proof && proofCard(measured.proof),
    measures: measured ? workLines({ ...measured, proof: undefined }) : [],
    diff: workDiff(details, branch),
    evidence: history.flatMap(evidenceCard).toReversed(),
    timeline: history.map((judged) => {
      const { at, actor, role, verification, disregarded, provisional } = logLine(id, judged);
      return {
        at,
        role,
        actor: shortActor(actor),
        signature: verification,
        line: timelineText(judged),
        remark: provisional ? "not delivered" : disregarded && `does not count: ${disregarded}`,
      };
    }),
  };
}

/** A note is markdown, unless it amends the contract: a command or a glob has to be shown exactly. */
function timelineText(judged: JudgedEvent): NoteText {
  const { type, payload } = judged.event;
  const line = lineText(judged);
  const isProse = type === "relay.note" && line === oneLine(`note ${payload.text}`);
  return isProse ? { text: payload.text, isMarkdown: true } : { text: line, isMarkdown: false };
}

/** Work that was sent back is being changed, so what was measured of it no longer stands. */
function lastMeasured(details: RelayDetails): MeasuredWork | undefined {
  if (details.relay.state === "claimed") return undefined;
  return sinceAssignment(details).findLast((event) => event.type === "relay.ready" || event.type === "relay.verify")
    ?.payload;
}

function proofCard({ verdict, summary, fixed, lost, broken, flaky }: Proof): ProofCard {
  const lists = {
    "Fail without the work, and pass with it": fixed,
    "Fail with the work, as the base has them": broken,
    "Ran without the work, and are skipped or gone with it": lost,
    "Flaky, and decided nothing": flaky,
  };
  const tests = Object.entries(lists).filter(([, names]) => names.length > 0);
  return { verdict, summary: summary.replace(`${verdict}: `, ""), tests };
}

function workDiff({ work }: RelayDetails, branch: string): RelayCard["diff"] {
  if (work === undefined || (work.files.length === 0 && work.omitted === undefined)) return undefined;
  const { range, isChecked } = work;
  const command = range && { words: ["git", "diff", range.from.slice(0, 12), range.to.slice(0, 12)] };
  const heading = isChecked ? "The work that was checked" : `Pushed to ${branch} so far, and not checked`;
  return { ...diffCard(work, command), heading };
}

function contractRows(contract: Contract): RelayCard["contract"] {
  const rows = {
    "Done when": contract.items.map(
      (item, index) => `${itemName(item, index)}: ${"command" in item ? item.command : item.text}`,
    ),
    "Lands on": contract.into,
    "Set-up": contract.setup,
    Proof: contract.proof,
    "Tests that may change": contract.may_change,
    Inputs: contract.inputs.map(({ name, source, expected }) => `${name}: ${source} at ${abbreviated(expected)}`),
    "Push only to": contract.push_to,
    Limits: contract.limits,
    "Fails if": contract.fails_if,
    Roles: ROLES.map((role) => `${role}: ${contract[role] === ANY ? ANY : shortActor(contract[role])}`),
    "Must sign": contract.require_signed,
    Checkout: contract.checkout,
    Channel: contract.report_to,
    "Claim due": contract.due,
  };
  return Object.entries(rows).flatMap(([label, value]) => (value?.length ? [[label, [value].flat()]] : []));
}

function evidenceCard({ event, verification, objection }: JudgedEvent): EvidenceCard | [] {
  if (objection !== undefined || (event.type !== "relay.ready" && event.type !== "relay.verify")) return [];
  const { message, commits, results } = event.payload;
  const heading =
    event.type === "relay.ready"
      ? `The executor's checks${event.payload.unchecked ? `, not run: ${event.payload.unchecked}` : ""}`
      : `Verdict: ${event.payload.passed ? "passed" : "failed"}`;
  return {
    actor: shortActor(event.actor),
    at: event.at,
    signature: verification,
    message,
    heading,
    commits: commits.map(({ ref, commit }) => `${ref} ${shortId(commit)}`),
    results: results.map(({ name, status, command, text, output, totals }) => ({
      name,
      status,
      basis: BASES[status],
      command: command ?? text,
      summary: totals && { text: describeTotals(totals), isMarkdown: false },
      output,
    })),
  };
}
