// Whether this machine's signing key is trusted, and what it has yet to send to the remote.

import { basename } from "node:path";
import { listRemote } from "#git";
import { enrolledKeys, isAgent, shortActor, signingKey } from "#identity";
import { currentTrust, type Ledger, localSnapshots, readOutbox, snapshotRef, withoutPruned } from "#ledger";
import { unsentEvents } from "#relay/offline";
import { allJournals, queuedComments } from "#relay/store";
import { plural, shellWord } from "#system";
import { currentActor } from "../actor.ts";
import { type Diagnosis, ok, problem, warning } from "./diagnosis.ts";

export async function examineKey(ledger: Ledger): Promise<Diagnosis> {
  const actor = await currentActor(ledger);
  const who = shortActor(actor);
  const as = `--as ${shellWord(who)}`;
  const key = signingKey(ledger.context, actor);
  const { branch, trust } = await currentTrust(ledger);
  if (!ledger.context.settings.signing)
    return warning("key", "signing is turned off", "unset BATON_SIGNING and SHORE_SIGNING");
  const consequence = isAgent(actor) ? " yet" : ", so cannot grant an exception";
  if (key === undefined) return warning("key", `${who} has no key here${consequence}`, `\`baton key init ${as}\``);
  if (trust.signers.revoked?.[key.did])
    return problem("key", `the key of ${who} was revoked`, `\`baton key init --replace ${as}\``);
  if (enrolledKeys(trust, actor).includes(key.did))
    return ok("key", `${who} signs with ${key.did}, which is enrolled on ${branch}`);
  const finding = `the key of ${who} is not enrolled${branch ? ` on ${branch}` : ""}, so its events read untrusted_key`;
  return warning("key", finding, `\`baton key enroll ${as}\``);
}

export async function examineUndelivered(
  ledger: Ledger,
  { isReachable }: { isReachable: boolean },
): Promise<Diagnosis> {
  const { repository, remote, context } = ledger;
  const journals = allJournals(repository);
  const published =
    remote && isReachable ? (await listRemote(repository, remote, [snapshotRef(ledger, "*")])).refs : undefined;
  const counts = {
    event: remote ? await unsentEvents(ledger) : 0,
    snapshot: published
      ? (await withoutPruned(ledger, await localSnapshots(ledger))).filter(
          (commit) => !published.has(snapshotRef(ledger, commit)),
        ).length
      : 0,
    comment: queuedComments(repository).length,
    "unconfirmed publication": readOutbox(repository).length,
  };
  const waiting = [
    ...journals.map(
      ({ journal, tree = "." }) =>
        `the offline work on ${journal.id}${tree === "." ? "" : ` (in the working tree ${basename(tree)})`}`,
    ),
    ...Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? plural(count, noun) : [])),
  ];
  if (waiting.length === 0) return ok("records", "nothing is known to wait for delivery");
  const remedy = context.settings.offline
    ? "`baton sync` where the remote answers, or `baton bundle create FILE`"
    : `\`baton sync\`${counts.snapshot > 0 ? ", which says what to do with a snapshot that it holds back" : ""}`;
  return warning("records", `not delivered: ${waiting.join(", ")}`, remedy);
}
