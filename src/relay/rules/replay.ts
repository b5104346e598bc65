import { checkSignatures, findPrincipal, NO_TRUST, type Trust, type Verification } from "../../identity/trust.ts";
import { type Contract, ROLES, type Role } from "../contract/terms.ts";
import { objection } from "./authority.ts";
import { EXECUTOR_TYPES, type RelayEvent, type RelayEventType } from "./events.ts";
import type { Objection } from "./owner.ts";
import { advance, begin, type Relay } from "./state.ts";

/** An event, and what was made of it. */
export interface JudgedEvent {
  event: RelayEvent;
  verification: Verification;
  role: Role | undefined;
  principal: string | undefined;
  /** Why it changed nothing. */
  objection: Objection | undefined;
  /** Where it is a comment on a forge and no event of the ledger: what sort, and the line that stands for it. */
  remark?: { kind: string; line: string };
  /** Where it was written offline, and waits for `baton sync`. */
  provisional?: boolean;
}

export interface Replay {
  /** Undefined until an assignment counts. */
  relay: Relay | undefined;
  history: JudgedEvent[];
}

/** What each trust branch says, by its name. */
export type Trusts = ReadonlyMap<string, Trust>;

const ROLE_OF: Partial<Record<RelayEventType, Role>> = {
  ...Object.fromEntries(EXECUTOR_TYPES.map((type) => [type, "executor"])),
  "relay.verify": "verifier",
  "relay.grant": "owner",
  "relay.deny": "owner",
};

/** The state that events in their causal order lead to. */
export function replay(id: string, events: readonly RelayEvent[], trusts: Trusts): Replay {
  return replayOn({ id, relay: undefined, trusts }, events);
}

/** The same from a state that is known. The history is that of `events` alone. */
export function replayOn(
  start: { id: string; relay: Relay | undefined; trusts: Trusts },
  events: readonly RelayEvent[],
): Replay {
  const { id, trusts } = start;
  let { relay } = start;
  const history = [];
  for (const event of events) {
    const judged = judge(relay, event, { trusts, writing: false });
    history.push(judged);
    if (judged.objection !== undefined) continue;
    if (relay !== undefined) relay = advance(relay, event, judged.verification === "valid");
    else if (event.type === "relay.assign") relay = begin(id, event);
  }
  return { relay, history };
}

/** An event is judged by the trust branch in force before it, so no assignment can name the keys that vouch for it. */
export function judge(
  relay: Relay | undefined,
  event: RelayEvent,
  { trusts, writing }: { trusts: Trusts; writing: boolean },
): JudgedEvent {
  const contract = relay?.contract ?? (event.type === "relay.assign" ? event.payload.contract : undefined);
  const trust = trustFor(trusts, contract);
  const signing = { verification: checkSignatures(event, trust), trust, writing };
  const found = objection(relay, event, signing);
  const roles = ROLES.filter(
    (role) => contract?.[role] === event.actor || (role === "executor" && relay?.claim?.actor === event.actor),
  );
  const role = (found === undefined ? ROLE_OF[event.type] : undefined) ?? roles[0];
  return { event, verification: signing.verification, role, principal: findPrincipal(trust, event), objection: found };
}

export function trustFor(trusts: Trusts, contract: Contract | undefined): Trust {
  return trusts.get(contract?.trust_branch ?? "") ?? NO_TRUST;
}

export function counted({ history }: Replay): RelayEvent[] {
  return history.flatMap(({ event, objection }) => (objection === undefined ? event : []));
}

/** The events that count, from the present assignment on. */
export function sinceAssignment(replayed: Replay): RelayEvent[] {
  const events = counted(replayed);
  return events.slice(events.findIndex(({ id }) => id === replayed.relay?.assignment.id));
}
