import { NO_TRUST, type Trust, type Verification, verification } from "../identity/trust.ts";
import { type Objection, objection } from "./authority.ts";
import { ROLES, type Role } from "./contract/terms.ts";
import type { RelayEvent } from "./events.ts";
import { advance, begin, type Relay } from "./state.ts";

/** An event, and what was made of it. */
export interface Judged {
  event: RelayEvent;
  verification: Verification;
  role: Role | undefined;
  /** Why it changed nothing. */
  objection: Objection | undefined;
}

export interface Replay {
  /** Undefined until an assignment counts. */
  relay: Relay | undefined;
  history: Judged[];
}

/** What each trust branch says, by its name. */
export type Trusts = ReadonlyMap<string, Trust>;

const EXECUTOR_TYPES = ["relay.claim", "relay.report", "relay.progress", "relay.ready"];

/** The state that events in their causal order lead to. */
export function replay(id: string, events: readonly RelayEvent[], trusts: Trusts): Replay {
  let relay: Relay | undefined;
  const history = [];
  for (const event of events) {
    const judged = judge(relay, event, trusts);
    history.push(judged);
    if (judged.objection !== undefined) continue;
    if (relay !== undefined) relay = advance(relay, event);
    else if (event.type === "relay.assign") relay = begin(id, event);
  }
  return { relay, history };
}

/** An event is judged by the trust branch in force before it, so no assignment can name the keys that vouch for it. */
export function judge(relay: Relay | undefined, event: RelayEvent, trusts: Trusts): Judged {
  const contract = relay?.contract ?? (event.type === "relay.assign" ? event.payload.contract : undefined);
  const trust = trusts.get(contract?.trust_branch ?? "") ?? NO_TRUST;
  const standing = { verification: verification(event, trust), trust };
  const found = objection(relay, event, standing);
  const roles = ROLES.filter(
    (role) => contract?.[role] === event.actor || (role === "executor" && relay?.claim?.actor === event.actor),
  );
  const acted = EXECUTOR_TYPES.includes(event.type)
    ? "executor"
    : event.type === "relay.verify"
      ? "verifier"
      : undefined;
  const role = (found === undefined ? acted : undefined) ?? roles[0];
  return { event, verification: standing.verification, role, objection: found };
}
