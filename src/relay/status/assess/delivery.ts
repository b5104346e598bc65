import {
  branchNames,
  deliveryPath,
  hasLostClaimHere,
  refusedDeliveries,
  type SyncedRelay,
  undeliveredWork,
  waitingDeliveries,
} from "#relay/store";
import { batonCommand } from "#system";
import { type OpenAssessment, type Turn, turnFor } from "./turn.ts";

const OFFLINE_WORK = {
  here: "what was done here offline is provisional",
  worktree: "what another working tree did offline is provisional",
  bundle: "a bundle has brought offline work",
  branch: "a delivery waits",
};

export function assessUndelivered(synced: SyncedRelay): OpenAssessment | undefined {
  const { relay } = synced;
  const origin = undeliveredWork(synced);
  if (hasLostClaimHere(synced)) {
    const turn = turnFor("executor", "leave the work to its holder; what was done here stays on this branch");
    return { failure: null, reasons: ["the claim that was made --here has lost"], turn };
  }
  if (origin === "file") {
    const why = relay.ready ? "have this branch pushed, and after any further change run `ready` again" : "do the work";
    const reasons = [`it is claimed with --here, so its record travels in ${deliveryPath(relay.id)}`];
    return { failure: null, reasons, turn: turnFor("executor", why, ...(relay.ready ? [] : [["ready", relay.id]])) };
  }
  if (origin !== undefined) {
    // The audit's findings are ignored: the branch cannot agree with events that it has yet to get.
    const role = origin === "bundle" || origin === "branch" ? "coordinator" : "executor";
    const turn: Turn = { role, why: "deliver it", commands: [batonCommand("sync")], isDelivery: true };
    const where = origin === "branch" ? ` on ${branchNames(waitingDeliveries(synced))}` : "";
    return { failure: null, reasons: [`${OFFLINE_WORK[origin]}${where}`], turn };
  }
  return undefined;
}

/** Its executor believes that it has finished, and only the coordinator can tell it otherwise. */
export function assessRefusedDelivery(synced: SyncedRelay): OpenAssessment | undefined {
  const again = "have the executor run `ready` again";
  const informed = `have the executor read the note and run \`ready\` again, or start it again from ${synced.branch}`;
  for (const { refusal, branches } of refusedDeliveries(synced)) {
    const from = branches[0]?.name ?? "";
    const turns: Record<string, Turn> = {
      CONTENT_CHANGED: turnFor("coordinator", again),
      AMENDED: turnFor("coordinator", informed),
      UNREAD_NOTE: turnFor("coordinator", `${informed}; or if you gave it the note yourself, take the work`, [
        "sync",
        "--from",
        from,
        "--told",
      ]),
    };
    const turn = refusal && turns[refusal.code];
    if (turn) return { failure: null, reasons: [`the delivery on ${from} was refused: ${refusal.message}`], turn };
  }
  return undefined;
}
