// The first half of `ready --push`.
import { advanceBranch, currentBranch, fullRef, localBranchFor, resolve } from "#git";
import { worksOffline } from "#ledger";
import { allowsPush } from "#relay/rules";
import {
  openRelay,
  pullCommand,
  reloadRelay,
  requireHolder,
  type SyncedRelay,
  threadOf,
  worksHere,
} from "#relay/store";
import { shellWord, stop } from "#system";
import { passGate } from "../gate.ts";
import type { FindFeedback } from "../log.ts";
import { pushSynced } from "./push.ts";

/** Passes the gate, and pushes this working tree's branch if the work belongs there. Returns the relay afterwards. */
export async function pushWork(synced: SyncedRelay, findFeedback: FindFeedback): Promise<SyncedRelay> {
  const { ledger, id, relay, branch, tip } = synced;
  const { repository, remote } = ledger;
  if (worksHere(synced)) await passGate(synced, findFeedback);
  if (worksOffline(ledger)) return synced;
  requireHolder(synced, "relay.ready");
  if (remote === undefined || tip === undefined || !allowsPush(relay.contract, { url: "", ref: branch })) {
    await passGate(synced, findFeedback);
    return synced;
  }
  const local = await localBranchFor(repository, branch);
  if ((await currentBranch(repository)) !== local) {
    throw stop("WRONG_BRANCH", `the work on ${id} belongs on ${local}, which is not checked out here`, {
      hint: `\`git switch ${shellWord(local)}\`, bring your commits there, and run the command again`,
    });
  }
  // A verdict or a request for changes is a commit to the bean, which this clone has to take in before it can push.
  const obstacle = await advanceBranch(repository, { branch, commit: tip, remote });
  if (obstacle !== undefined) {
    throw stop("NOT_FAST_FORWARD", `${branch} has moved on the remote, and your branch cannot follow it`, {
      details: obstacle.reasons,
      hint: `${obstacle.remedy ?? `run \`${pullCommand(remote.name, branch)}\``}, and then this command again`,
    });
  }
  const known = [
    { ref: fullRef(branch), from: tip, to: await resolve(repository, "HEAD"), forced: false, behind: false },
  ];
  const options = {
    refspecs: [branch],
    known,
    keepsLine: threadOf(relay) === undefined,
    force: false,
    remote: remote.name,
    from: undefined,
    findFeedback,
  };
  const { updates } = await pushSynced(repository, synced, options);
  if (updates.length === 0) return synced;
  const after = await reloadRelay(synced);
  // Git moves no tracking ref that the remote's fetch settings leave out.
  return after.tip === updates[0]?.to ? after : openRelay(ledger, id);
}
