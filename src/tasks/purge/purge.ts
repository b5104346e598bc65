// `baton purge`: removing the text of one event, or one snapshot, from the remote and from every clone.

import { fetchIfServed, gitList, hasCommit, isObjectId, listRemote, shortId } from "#git";
import { AUTOSAVE_REFS } from "#handoff";
import { isUnsigned, verifiedSigners } from "#identity";
import {
  eventsWithPrefix,
  eventTombstones,
  fetchLedger,
  type Ledger,
  ledgerTip,
  localOnlyRef,
  ownerOf,
  purgedPaths,
  purgedSnapshots,
  purgeEvent,
  purgeSnapshot,
  type RemoteLock,
  readSubject,
  type StoredEvent,
  shortEventId,
  snapshotRef,
  TOMBSTONE_KIND,
  trustBranchOnRemote,
  withRemoteLock,
} from "#ledger";
import { counted, isOpen, RELAY_STREAM, replay } from "#relay/rules";
import { branchesOf, type LocalRelay, loadRelay, threadOf } from "#relay/store";
import { openRun, RUN_STREAM, runState } from "#runs";
import { BatonError, findByPrefix, shellWord, stop, usageError } from "#system";
import { copiesInInboxes, copiesOfEvent, copiesOfSnapshot, type RemainingCopy } from "./copies.ts";
import { type OwnerCheck, requirePurgingOwner } from "./owner.ts";
import { searchPhrases, withoutTexts } from "./texts.ts";

export interface PurgeOptions extends Pick<OwnerCheck, "confirm"> {
  why: string;
}

export interface PurgeResult {
  kind: "event" | "snapshot";
  id: string;
  tombstone: string;
  /** Whether an earlier command had purged it. */
  already: boolean;
  /** The keys of the event whose texts stay, because an open relay or run goes by them. */
  kept: string[];
  /** The other places that still have it. */
  copies: RemainingCopy[];
}

export function purge(ledger: Ledger, prefix: string, options: PurgeOptions): Promise<PurgeResult> {
  return withRemoteLock(ledger, async (lock) => {
    const trustBranch = ledger.remote && (await trustBranchOnRemote(ledger, ledger.remote)).branch;
    await fetchLedger(lock, trustBranch ? [trustBranch] : []);
    const events = (await eventsWithPrefix(ledger, prefix)).map((event) => ({ id: event.id, event }));
    const snapshots = (await knownSnapshots(ledger)).map((id) => ({ id, event: undefined }));
    const { id, event } = findByPrefix([...events, ...snapshots], prefix, {
      noun: "event or snapshot",
      hint: "the `--json` of `log`, `handoff --list`, `review history` and `run show` gives the ids of both",
    });
    const command = `baton purge ${id.slice(0, 12)} --why ${shellWord(options.why)}`;
    return event ? purgeText(lock, event, { ...options, command }) : purgeFiles(lock, id, { ...options, command });
  });
}

type PurgeRequest = PurgeOptions & Pick<OwnerCheck, "command">;

async function purgeText(lock: RemoteLock, event: StoredEvent, request: PurgeRequest): Promise<PurgeResult> {
  const { ledger } = lock;
  const { id, type, subject, actor, at, parents } = event;
  const what = `event ${shortEventId(id)} (${type} of ${subject})`;
  if (subject.startsWith(`${TOMBSTONE_KIND}:`))
    throw stop("NOT_PURGEABLE", `${what} is itself a tombstone`, { hint: "rotate any secret that it quotes" });
  const events = await readSubject(ledger, subject);
  const relayOwner = ownerOf(event, events) ?? undefined;
  const signer = await requirePurgingOwner(ledger, { ...request, relayOwner, what });
  const isRelay = subject.startsWith(RELAY_STREAM.subject(""));
  if (isRelay) await fetchLedger(lock, branchesOf(events));
  const local = isRelay ? await loadRelay(ledger, RELAY_STREAM.nameIn(subject)) : undefined;
  const { payload, removed, kept } = withoutTexts(event, { hasEnded: await hasEnded(ledger, subject, local) });
  const result = { kind: "event" as const, id, kept };
  if (removed.size === 0) {
    const purged = await earlierPurge(lock, event, { what, kept });
    return { ...result, ...purged, copies: await copiesInInboxes(lock, event) };
  }

  if (searchPhrases([...removed.values()].flat(), subject).some((phrase) => request.why.includes(phrase)))
    throw usageError("--why quotes the text that is to be purged", "the reason is published, so word it without that");
  const signers = isUnsigned(event) ? null : [...verifiedSigners(event)];
  if (local)
    requireSameState(local, { ...event, payload, purged: { tombstone: "", by: signer.actor, at, why: "", signers } });
  const earlier = await eventTombstones(ledger, [await ledgerTip(ledger)], (each) => each.id === id);
  const copy = {
    event: { id, type, subject, actor, at, parents, payload },
    signers,
    replaces: earlier.map((each) => each.id),
  };
  const tombstone = await purgeEvent(lock, copy, { ...signer, why: request.why });
  const copies = [...(await copiesInInboxes(lock, event)), ...(await copiesOfEvent(lock, event, removed))];
  const thread = local?.relay && threadOf(local.relay) && local.relay.contract.report_to;
  if (thread) copies.push({ kind: "thread", where: thread, description: `its comment on ${thread}` });
  return { ...result, tombstone: tombstone.id, already: false, copies };
}

/** For an event with no text left to remove. */
async function earlierPurge(
  { ledger }: RemoteLock,
  { purged }: StoredEvent,
  { what, kept }: { what: string; kept: readonly string[] },
): Promise<Pick<PurgeResult, "tombstone" | "already">> {
  if (purged === undefined) {
    const problem = kept.length > 0 ? `has only text that is still in force (${kept.join(", ")})` : "has no text";
    const hint = kept.length > 0 ? "end the relay or the run, and purge again" : "check the id";
    throw stop("NOT_PURGEABLE", `${what} ${problem}`, { hint });
  }
  // The fetch has just tried to remove whatever came back.
  if ((await purgedPaths(ledger, [await ledgerTip(ledger)])).flat().length === 0)
    return { tombstone: purged.tombstone, already: true };
  throw new BatonError("PUSH_REFUSED", `${what} was purged and is back, and the remote refused to let it be removed`, {
    kind: "unreachable",
    hint: `ask the remote's administrator to allow a force push to ${ledger.ref}, and run the command again`,
  });
}

async function hasEnded(ledger: Ledger, subject: string, local: LocalRelay | undefined): Promise<boolean> {
  if (local?.relay) return !isOpen(local.relay);
  if (!subject.startsWith(RUN_STREAM.subject(""))) return true;
  const { run } = await openRun(ledger, RUN_STREAM.nameIn(subject));
  return !["running", "stopped", "decided"].includes(runState(run));
}

/** A last guard: the same events must count afterwards. */
function requireSameState(local: LocalRelay, standIn: StoredEvent): void {
  const { id, events, trusts } = local;
  const [before, after] = [events, events.map((each) => (each.id === standIn.id ? standIn : each))].map((each) => {
    const replayed = replay(id, each, trusts);
    return [replayed.relay?.state, counted(replayed).map((event) => event.id)];
  });
  if (Bun.deepEquals(before, after)) return;
  throw stop(
    "NOT_PURGEABLE",
    `without the text of event ${shortEventId(standIn.id)}, ${id} would be judged differently`,
    {
      hint: "nothing was purged; rotate the secret",
    },
  );
}

async function purgeFiles(lock: RemoteLock, id: string, request: PurgeRequest): Promise<PurgeResult> {
  const { ledger } = lock;
  const { repository, remote } = ledger;
  const what = `the snapshot ${shortId(id)}`;
  const signer = await requirePurgingOwner(ledger, { ...request, relayOwner: undefined, what });
  const earlier = (await purgedSnapshots(ledger)).get(id);
  if (remote && !earlier) await fetchIfServed(repository, remote, { wanted: snapshotRef(ledger, id) });
  const copies = (await hasCommit(repository, id)) ? await copiesOfSnapshot(lock, id) : [];
  ledger.context.rerun.note("snapshot", id);
  const tombstone = await purgeSnapshot(lock, id, { ...signer, why: request.why });
  return { kind: "snapshot", id, tombstone: tombstone.id, already: earlier !== undefined, kept: [], copies };
}

/** Those of this clone, withheld ones too, those of the remote, and those that are purged already. */
async function knownSnapshots(ledger: Ledger): Promise<string[]> {
  const { repository, remote } = ledger;
  const folders = [snapshotRef(ledger, ""), localOnlyRef(""), AUTOSAVE_REFS];
  const here = await gitList(repository, ["for-each-ref", "--format=%(objectname)", ...folders]);
  const there = remote ? (await listRemote(repository, remote, [snapshotRef(ledger, "*")])).refs.values() : [];
  // An interrupted purge may have deleted the only ref of one, and not yet have written its tombstone.
  const halfPurged = ledger.context.rerun.recall("snapshot").filter(isObjectId);
  return [...new Set([...here, ...there, ...halfPurged, ...(await purgedSnapshots(ledger)).keys()])];
}
