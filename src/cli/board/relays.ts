import { shortId } from "#git";
import { shortActor } from "#identity";
import { logLine } from "#relay/acts";
import { ANY, type Contract, itemName, ROLES } from "#relay/contract";
import { abbreviated, formatSentence, type JudgedEvent, lineText, type Relay } from "#relay/rules";
import type { RelayStatus } from "#relay/status";
import { holderName, type LocalRelay } from "#relay/store";
import type { EvidenceCard, RelayCard } from "./model.ts";

/** Only an open relay has a `status`. */
export function relayCard(
  { id, relay, history }: LocalRelay & { relay: Relay },
  status: RelayStatus | undefined,
): RelayCard {
  const { title, branch, repo } = relay.assignment.payload;
  return {
    id,
    title,
    state: relay.state,
    failure: status?.failure ?? null,
    needsDecision: status?.stopped_run !== undefined,
    holder: relay.claim ? holderName(relay.claim.actor, relay.claim.payload.committer) : null,
    sentence: formatSentence({ id, branch: status?.branch ?? branch, repo }),
    contract: contractRows(relay.contract),
    evidence: history.flatMap(evidenceCard).toReversed(),
    timeline: history.map((judged) => {
      const { at, actor, role, verification, disregarded, provisional } = logLine(id, judged);
      return {
        at,
        role,
        actor: shortActor(actor),
        signature: verification,
        line: lineText(judged),
        remark: provisional ? "not delivered" : disregarded && `does not count: ${disregarded}`,
      };
    }),
  };
}

function contractRows(contract: Contract): RelayCard["contract"] {
  const rows = {
    "Done when": contract.items.map(
      (item, index) => `${itemName(item, index)}: ${"command" in item ? item.command : item.text}`,
    ),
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
    results: results.map(({ name, status, command, text, output }) => ({
      name,
      status,
      command: command ?? text,
      output,
    })),
  };
}
