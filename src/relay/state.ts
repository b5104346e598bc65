// A relay's state, and how each event that counts changes it.
import { mergeByName } from "./contract/gather.ts";
import type { Contract, Item } from "./contract/terms.ts";
import type { EventOf, PayloadOf, RelayEvent, Result } from "./events.ts";

export type State = "assigned" | "claimed" | "ready-to-close" | "returned" | "escalated" | "closed" | "cancelled";

export interface FailedAttempt {
  /** The names of the items that failed, sorted. */
  failing: readonly string[];
  cause: string | undefined;
}

export interface Relay {
  id: string;
  state: State;
  assignment: EventOf<"relay.assign">;
  /** As assigned, with the amendments of notes. */
  contract: Contract;
  /** The live claim. */
  claim: EventOf<"relay.claim"> | undefined;
  ready: EventOf<"relay.ready"> | undefined;
  /** Whether any assignment of this bean was ever claimed. */
  everClaimed: boolean;
  attempts: readonly FailedAttempt[];
}

export function isOpen(relay: Relay): boolean {
  return relay.state !== "closed" && relay.state !== "cancelled";
}

export function failingNames(results: readonly Result[]): string[] {
  return results.flatMap(({ name, status }) => (status === "failed" ? name : [])).sort();
}

/** Causes are worded freely, so two attempts count as the same failure by what failed. */
export function repeatsItself(attempts: readonly FailedAttempt[]): boolean {
  const [before, last] = attempts.slice(-2);
  return last !== undefined && Bun.deepEquals(last.failing, before?.failing);
}

export function begin(id: string, assignment: EventOf<"relay.assign">): Relay {
  const { contract } = assignment.payload;
  return {
    id,
    state: "assigned",
    assignment,
    contract,
    claim: undefined,
    ready: undefined,
    everClaimed: false,
    attempts: [],
  };
}

export function advance(relay: Relay, event: RelayEvent): Relay {
  switch (event.type) {
    case "relay.assign":
      return { ...begin(relay.id, event), everClaimed: relay.everClaimed, attempts: relay.attempts };
    case "relay.claim":
      return { ...relay, state: "claimed", claim: event, everClaimed: true };
    case "relay.note":
      return { ...relay, contract: amend(relay.contract, event.payload) };
    case "relay.ready":
      return { ...relay, state: "ready-to-close", ready: event };
    case "relay.verify": {
      const ended = { ...relay, claim: undefined, ready: undefined };
      if (event.payload.passed) return { ...ended, state: "closed" };
      const attempts = [
        ...relay.attempts,
        { failing: failingNames(event.payload.results), cause: event.payload.message },
      ];
      return { ...ended, state: repeatsItself(attempts) ? "escalated" : "returned", attempts };
    }
    default:
      return relay;
  }
}

export function amend(
  contract: Contract,
  { expect, checks, setup }: Omit<PayloadOf<"relay.note">, "assignment" | "text">,
): Contract {
  const added = checks.map(({ name, value }) => ({ name, command: value }));
  return {
    ...contract,
    setup: (setup ?? contract.setup) || undefined,
    inputs: contract.inputs.map((input) => ({
      ...input,
      expected: expect.findLast(({ name }) => name === input.name)?.value ?? input.expected,
    })),
    items: mergeByName<Item>(contract.items, added, {
      name: (item) => ("name" in item ? item.name : `\n${item.text}`),
    }),
  };
}
