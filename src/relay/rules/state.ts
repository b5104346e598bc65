// A relay's state, and how each event that counts changes it.
import { type Contract, type DoneItem, mergeByName } from "#relay/contract";
import { isExecutorEvent } from "./event-types.ts";
import type { ItemResult, PayloadOf, RelayEvent, RelayEventOf } from "./events.ts";

export type RelayState =
  "assigned" | "claimed" | "ready-to-close" | "verified" | "returned" | "escalated" | "closed" | "cancelled";

export interface FailedAttempt {
  /** The names of the items that failed, sorted. */
  failing: readonly string[];
  /** The names of the items that passed. */
  passing: readonly string[];
  cause: string | undefined;
}

/** A request to the owner, with the last answer that counts. */
export interface Exception {
  request: RelayEventOf<"relay.request">;
  answer: RelayEventOf<"relay.grant" | "relay.deny"> | undefined;
  /** Whether the answer is signed with an enrolled key. */
  signed: boolean;
}

export interface Relay {
  id: string;
  state: RelayState;
  assignment: RelayEventOf<"relay.assign">;
  /** As assigned, with the amendments of notes. */
  contract: Contract;
  /** The live claim. */
  claim: RelayEventOf<"relay.claim"> | undefined;
  /** The id of the holder's handoff, as long as the holder has posted nothing after it. */
  handoff: string | undefined;
  ready: RelayEventOf<"relay.ready"> | undefined;
  /** The claim at which the work on this branch began. It outlives that claim, so that claiming again hides nothing. */
  firstClaim: RelayEventOf<"relay.claim"> | undefined;
  /** The verifier's request for changes, until the executor is ready again. */
  changes: RelayEventOf<"relay.changes"> | undefined;
  /** With a target: the last verdict that passed. It outlives the state `verified`, since the target may yet get that work. */
  verdict: RelayEventOf<"relay.verify"> | undefined;
  /** The tests that failed each time that the work was sent back for failing when merged. */
  mergeFailures: readonly (readonly string[])[];
  /** Whether any assignment of this bean was ever claimed. */
  everClaimed: boolean;
  attempts: readonly FailedAttempt[];
  /** Whether the bean waits for the owner's `retry`. Cancelling it does not end that. */
  needsRetryGrant: boolean;
  /** The exceptions requested during the current attempt. */
  exceptions: readonly Exception[];
  /** The deadline for the claim: the contract's, or that of the last nudge. */
  due: string;
}

export function isOpen(relay: Relay): boolean {
  return relay.state !== "closed" && relay.state !== "cancelled";
}

export function failingNames(results: readonly ItemResult[]): string[] {
  return results.flatMap(({ name, status }) => (status === "failed" ? name : [])).sort();
}

export function hasPassed({ status }: ItemResult): boolean {
  return status === "passed" || status === "confirmed";
}

export function begin(id: string, assignment: RelayEventOf<"relay.assign">): Relay {
  const { contract } = assignment.payload;
  return {
    id,
    state: "assigned",
    assignment,
    contract,
    claim: undefined,
    handoff: undefined,
    ready: undefined,
    firstClaim: undefined,
    changes: undefined,
    verdict: undefined,
    mergeFailures: [],
    everClaimed: false,
    attempts: [],
    needsRetryGrant: false,
    exceptions: [],
    due: contract.due,
  };
}

/** The state after an event that counts. `signed` says whether it is signed with an enrolled key. */
export function advance(relay: Relay, event: RelayEvent, signed = false): Relay {
  const next = applyEvent(relay, event, signed);
  if (event.type === "relay.progress") return { ...next, handoff: event.payload.handoff };
  const isFromHolder = isExecutorEvent(event) || (event.type === "relay.request" && event.actor === relay.claim?.actor);
  return isFromHolder || next.claim === undefined ? { ...next, handoff: undefined } : next;
}

function applyEvent(relay: Relay, event: RelayEvent, signed: boolean): Relay {
  const ended = { ...relay, claim: undefined, ready: undefined, changes: undefined, exceptions: [] };
  switch (event.type) {
    case "relay.assign": {
      const { branch, contract } = event.payload;
      const isSameWork =
        relay.state !== "closed" &&
        branch === relay.assignment.payload.branch &&
        contract.check_on === relay.contract.check_on;
      const firstClaim = isSameWork ? relay.firstClaim : undefined;
      return { ...begin(relay.id, event), firstClaim, everClaimed: relay.everClaimed, attempts: relay.attempts };
    }
    case "relay.claim":
      return { ...relay, state: "claimed", claim: event, firstClaim: relay.firstClaim ?? event, everClaimed: true };
    case "relay.note":
      return { ...relay, contract: amend(relay.contract, event.payload) };
    case "relay.ready":
      return { ...relay, state: "ready-to-close", ready: event, changes: undefined };
    case "relay.changes": {
      const { failing, why } = event.payload;
      const mergeFailures = [...relay.mergeFailures, ...(failing ? [failing] : [])];
      if (!failing || !relay.mergeFailures.some((earlier) => Bun.deepEquals(earlier, failing)))
        return { ...relay, state: "claimed", ready: undefined, changes: event, mergeFailures };
      const attempts = [...relay.attempts, { failing, passing: [], cause: why }];
      return { ...ended, state: "escalated", attempts, needsRetryGrant: true };
    }
    case "relay.land":
      return { ...ended, state: "closed", needsRetryGrant: false };
    case "relay.verify": {
      const { passed, results, message, on_target } = event.payload;
      if (passed && relay.contract.into !== undefined && !on_target)
        return { ...relay, state: "verified", verdict: event };
      if (passed) return { ...ended, state: "closed" };
      const failing = failingNames(results);
      const passing = results.filter(hasPassed).map(({ name }) => name);
      // Causes are worded freely, so two attempts count as the same failure by what failed.
      const needsRetryGrant = relay.attempts.some((earlier) => Bun.deepEquals(earlier.failing, failing));
      const attempts = [...relay.attempts, { failing, passing, cause: message }];
      return {
        ...ended,
        verdict: undefined,
        state: needsRetryGrant ? "escalated" : "returned",
        attempts,
        needsRetryGrant,
      };
    }
    case "relay.attempt": {
      const { attempt, cause } = event.payload;
      const attempts = relay.attempts.map((each, index) => (index + 1 === attempt ? { ...each, cause } : each));
      return { ...relay, attempts };
    }
    case "relay.release":
      return { ...ended, state: "assigned" };
    case "relay.cancel":
      return { ...ended, state: "cancelled" };
    case "relay.nudge":
      return { ...relay, due: event.payload.due };
    case "relay.request":
      return { ...relay, exceptions: [...relay.exceptions, { request: event, answer: undefined, signed: false }] };
    case "relay.grant":
    case "relay.deny": {
      const answered = (each: Exception): Exception =>
        each.request.id === event.payload.request ? { ...each, answer: event, signed } : each;
      return { ...relay, exceptions: relay.exceptions.map(answered) };
    }
    case "relay.report":
    case "relay.progress":
    case "relay.push":
    case "relay.propose":
      return relay;
  }
}

/** An assignment, or a note that amends one. */
export function setsContract({ type, payload }: RelayEvent): boolean {
  if (type !== "relay.note") return type === "relay.assign";
  const { expect, checks, setup, may_change = [] } = payload;
  return expect.length + checks.length + may_change.length > 0 || setup !== undefined;
}

/** Each term that notes have made different from the assignment, as it now stands. */
export function amendedTerms({ contract, assignment }: Pick<Relay, "contract" | "assignment">): string[] {
  const assigned = assignment.payload.contract;
  if (contract === assigned) return [];
  const added = <Item>(now: readonly Item[] = [], before: readonly Item[] = []): Item[] =>
    now.filter((item) => !before.some((each) => Bun.deepEquals(each, item)));
  return [
    ...((contract.setup ?? "") === (assigned.setup ?? "") ? [] : [`set-up: ${contract.setup ?? "none"}`]),
    ...added(contract.items, assigned.items).flatMap((item) =>
      "name" in item ? `check ${item.name}: ${item.command}` : [],
    ),
    ...added(contract.inputs, assigned.inputs).map(({ name, expected }) => `input ${name}: ${expected}`),
    ...added(contract.may_change, assigned.may_change).map((glob) => `may change: ${glob}`),
  ];
}

export function amend(
  contract: Contract,
  { expect, checks, setup, may_change }: Omit<PayloadOf<"relay.note">, "assignment" | "text">,
): Contract {
  const added = checks.map(({ name, value }) => ({ name, command: value }));
  return {
    ...contract,
    setup: (setup ?? contract.setup) || undefined,
    ...(may_change && { may_change: [...new Set([...(contract.may_change ?? []), ...may_change])] }),
    inputs: contract.inputs.map((input) => ({
      ...input,
      expected: expect.findLast(({ name }) => name === input.name)?.value ?? input.expected,
    })),
    items: mergeByName<DoneItem>(contract.items, added, {
      name: (item) => ("name" in item ? item.name : `\n${item.text}`),
    }),
  };
}
