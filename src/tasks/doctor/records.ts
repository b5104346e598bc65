// Whose word this machine's events are, and which of them have yet to leave it.

import { basename } from "node:path";
import { parseThread } from "../../forge/thread.ts";
import { listRemote } from "../../git/remote/remote.ts";
import { isAgent, shortActor } from "../../identity/actor-id.ts";
import { signingKey } from "../../identity/signer.ts";
import { enrolledKeys } from "../../identity/trust.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { localSnapshots, snapshotRef } from "../../ledger/snapshot/snapshot.ts";
import { readOutbox } from "../../ledger/sync/outbox.ts";
import { currentTrust } from "../../ledger/trust-branch.ts";
import { unsentEvents } from "../../relay/offline/sync.ts";
import { allJournals } from "../../relay/store/journal.ts";
import { openRelays } from "../../relay/store/open-all.ts";
import { queuedComments } from "../../relay/store/thread/post.ts";
import { forgeOf } from "../../relay/store/thread/read.ts";
import { isKind } from "../../system/error.ts";
import { plural, shellWord } from "../../system/text.ts";
import { currentActor } from "../actor.ts";
import { type Diagnosis, fine } from "./finding.ts";

export async function examineKey(ledger: Ledger): Promise<Diagnosis> {
  const actor = await currentActor(ledger);
  const who = shortActor(actor);
  const as = `--as ${shellWord(shortActor(actor))}`;
  const key = signingKey(ledger.context, actor);
  const { branch, trust } = await currentTrust(ledger);
  const warn = (finding: string, remedy: string): Diagnosis => ({ name: "key", status: "warning", finding, remedy });
  if (!ledger.context.settings.signing) return warn("signing is turned off", "unset BATON_SIGNING and SHORE_SIGNING");
  if (key === undefined)
    return warn(
      `${who} has no key here${isAgent(actor) ? " yet" : ", so cannot grant an exception"}`,
      `\`baton key init ${as}\``,
    );
  if (trust.signers.revoked?.[key.did])
    return { ...warn(`the key of ${who} was revoked`, `\`baton key init --replace ${as}\``), status: "problem" };
  if (enrolledKeys(trust, actor).includes(key.did))
    return fine("key", `${who} signs with ${key.did}, which is enrolled on ${branch}`);
  return warn(
    `the key of ${who} is not enrolled${branch ? ` on ${branch}` : ""}, so its events read untrusted_key`,
    `\`baton key enroll ${as}\``,
  );
}

/** One for each forge that an open relay reports to. */
export async function examineForges(ledger: Ledger): Promise<Diagnosis[]> {
  const threads = (await openRelays(ledger)).relays.flatMap(({ relay }) => parseThread(relay.contract.report_to) ?? []);
  const findings = [...new Map(threads.map((thread) => [thread.base, thread])).values()].map(
    async (thread): Promise<Diagnosis> => {
      try {
        return fine(
          "forge",
          `${thread.base} takes the token${(await (await forgeOf(ledger, thread)).whoami())?.replace(/^/, " of ") ?? ""}`,
        );
      } catch (error) {
        if (!isKind(error, "unreachable")) throw error;
        return { name: "forge", status: "problem", finding: error.message, remedy: error.hint };
      }
    },
  );
  return Promise.all(findings);
}

export async function examineRecords(ledger: Ledger, { isReachable }: { isReachable: boolean }): Promise<Diagnosis> {
  const { repository, remote, context } = ledger;
  const journals = allJournals(repository);
  const published =
    remote && isReachable ? (await listRemote(repository, remote, [snapshotRef(ledger, "*")])).refs : undefined;
  const counts = {
    event: remote ? await unsentEvents(ledger) : 0,
    snapshot: published
      ? (await localSnapshots(ledger)).filter((commit) => !published.has(snapshotRef(ledger, commit))).length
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
  if (waiting.length === 0) return fine("records", "nothing is known to wait for delivery");
  const remedy = context.settings.offline
    ? "`baton sync` where the remote answers, or `baton bundle create FILE`"
    : "`baton sync`";
  return { name: "records", status: "warning", finding: `not delivered: ${waiting.join(", ")}`, remedy };
}
