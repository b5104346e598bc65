// Posting a line and adding it to the bean's file, in one push where that works.

import { type CommitForRef, trackedBranch, writeCommit } from "#git";
import { fetchIfReachable, ledgerTip, remoteLedgerTip, trailersFor } from "#ledger";
import { counted, RELAY_STREAM } from "#relay/rules";
import { ignoreOwnError } from "#system";
import { followPublication } from "../after-publish.ts";
import { handedBean } from "../assigned-bean.ts";
import { loadRelay, tipOf } from "../load.ts";
import { reloadRelay, type SyncedRelay } from "../open.ts";
import { withPostedLines } from "./bean-sections.ts";
import type { NewRelayEvent } from "./create-event.ts";
import { type PostResult, post, warnIfLate } from "./post.ts";
import { publishPosted, reviseBean } from "./revise-bean.ts";

export async function postAndPublish(
  synced: SyncedRelay,
  body: NewRelayEvent,
  subject: string,
): Promise<PostResult & { published: boolean }> {
  const { ledger, id, branch } = synced;
  let update = undefined as CommitForRef | undefined;
  const posted = await post(synced, body, async () => {
    // Whatever is wrong with the bean's file must not hold up the line. `publishPosted` reports it afterwards.
    update = await commitPostedLines(synced, subject).catch(ignoreOwnError);
    return update;
  });
  if (!posted.delivered) return { ...posted, published: false };
  if (update !== undefined && update.commit === (await tipOf(ledger, branch))) {
    await followPublication(ledger, { branch, commit: update.commit });
    return { ...posted, published: true };
  }
  if (update === undefined || (await ledgerTip(ledger)) === (await remoteLedgerTip(ledger)))
    return { ...posted, published: await publishPosted(synced, subject) };
  // Others won both the ledger and the branch. Racing them for one line is not worth it, but one may have been a verdict.
  if (await fetchIfReachable(ledger, [branch])) warnIfLate(await loadRelay(ledger, id, [branch]), [posted.event]);
  return { ...posted, published: false };
}

async function commitPostedLines(synced: SyncedRelay, subject: string): Promise<CommitForRef | undefined> {
  const { ledger, id, branch, relay } = synced;
  const { repository, remote, context } = ledger;
  if (remote === undefined || branch !== relay.assignment.payload.branch || relay.state === "verified")
    return undefined;
  const current = await reloadRelay(synced);
  const bean = await handedBean(current);
  if (withPostedLines(bean.document.body, counted(current)) === bean.document.body) return undefined;
  context.rerun.note(subject, bean.commit);
  const { parent, files } = reviseBean(current, bean, { subject, event: undefined });
  const message = `${subject}\n\n${trailersFor(RELAY_STREAM.subject(id), undefined)}`;
  const commit = await writeCommit(repository, { parents: [parent], files, message, onBranch: true });
  return { ...trackedBranch(remote, branch), commit };
}
