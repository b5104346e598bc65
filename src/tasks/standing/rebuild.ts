// Bringing the records up to date. Only the relays that have new events are replayed.

import { relative } from "node:path";
import { resolveAll, tipRef } from "#git";
import {
  eventsInCommits,
  type Ledger,
  ledgerTip,
  listSubjects,
  openLedger,
  remoteLedgerTip,
  subjectsChanged,
  trackedLedger,
} from "#ledger";
import { ANY } from "#relay/contract";
import { amendedTerms, counted, isOpen, RELAY_STREAM, type Relay, replay } from "#relay/rules";
import {
  allJournals,
  allTrustBranches,
  awaitsLanding,
  type EventsByBean,
  endedClaimText,
  type LocalRelay,
  loadByBranch,
  loadEventsByBean,
  markOf,
  readTrusts,
  trustBlobs,
  withJournal,
  withLanding,
  withoutOldProgress,
} from "#relay/store";
import { loadRunSummaries } from "#runs";
import type { Context } from "#system";
import { SUBJECT_KINDS } from "../view.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { hasEnded, type RecordsCache, type RelayClosing, type RelayRecord } from "./record.ts";

/** Past this many moved branches, reading their relays again is no slower than searching each. */
const MAX_SEARCHES = 8;

export async function rebuildRecords(context: Context, cached: RecordsCache | undefined): Promise<RecordsCache> {
  const ledger = withoutOldProgress(await openLedger(context));
  const { repository, remote } = ledger;
  const sources = sourcesOf(ledger);
  // This comes before all reading, so that a change made meanwhile shows as a change the next time.
  const fingerprint = fingerprintOf(context, repository, sources);
  const tip = await ledgerTip(ledger);
  const isCarriedOnly = remote !== undefined && (await remoteLedgerTip(ledger)) === undefined;
  const origin = `${remote?.name} ${ledger.ref} ${isCarriedOnly}`;
  const last = cached?.origin === origin && !isCarriedOnly ? cached : undefined;
  const provisional = allJournals(repository).map(({ journal }) => journal.id);
  const [changed, active] = await Promise.all([
    last && changedBeans(ledger, last, tip),
    activeBeans(ledger, last, tip),
  ]);
  const ids = changed && new Set([...changed, ...provisional]);
  const beans = await loadEventsByBean(ledger, ids && [...ids]);
  const kept = last?.relays.filter(({ id }) => ids?.has(id) === false) ?? [];
  const relays = await withStoppedRuns(ledger, [...kept, ...(await replayRecords(ledger, beans))], new Set(active));
  const branches = [...new Set([...(last?.trust.branches ?? []), ...allTrustBranches(beans)])];
  const trust = { branches, blobs: await trustBlobs(ledger, branches) };
  const tips = [...(await tipsOf(ledger, relays))];
  return { fingerprint, sources, origin, ledger: tip, trust, provisional, relays, tips, active };
}

/** A run stops and goes on with no event of its relay, so this covers the records that were kept too. */
async function withStoppedRuns(
  ledger: Ledger,
  relays: RelayRecord[],
  active: ReadonlySet<string>,
): Promise<RelayRecord[]> {
  if (!relays.some(({ id, claim }) => claim !== undefined && active.has(id))) return relays;
  const latest = new Map((await loadRunSummaries(ledger)).map((run) => [run.claim, run]));
  return relays.map((relay) => {
    const run = relay.state === "claimed" ? latest.get(relay.claim) : undefined;
    return { ...relay, stoppedRun: run?.state === "stopped" ? run.id : undefined };
  });
}

function sourcesOf(ledger: Ledger): string[] {
  const { remote, ref, repository } = ledger;
  if (remote === undefined) return [ref, "refs/heads"];
  // Among several remotes with no origin, the checked-out branch chooses.
  const head =
    remote.name === "origin" ? [] : [relative(repository.commonDirectory, `${repository.gitDirectory}/HEAD`)];
  return [ref, trackedLedger(ledger, remote).tracking, tipRef(remote, ""), ...head];
}

/** Undefined if any may have changed. A key can end or reopen a relay, and a plain `git pull` can bring events. */
async function changedBeans(
  ledger: Ledger,
  last: RecordsCache,
  tip: string | undefined,
): Promise<string[] | undefined> {
  const recorded = await subjectsChanged(ledger, RELAY_STREAM.kind, { from: last.ledger, to: tip });
  if (recorded === undefined || last.trust.blobs !== (await trustBlobs(ledger, last.trust.branches))) return undefined;
  const [before, now] = [new Map(last.tips), await tipsOf(ledger, last.relays)];
  const hasMoved = (branch = ""): boolean => before.get(branch) !== now.get(branch);
  const moved = last.relays.filter(({ branch }) => hasMoved(branch));
  const mayHaveLanded = last.relays.flatMap(({ id, followsTarget, branch, target }) =>
    followsTarget && (hasMoved(target) || hasMoved(branch)) ? id : [],
  );
  const byBranch = Map.groupBy(moved, ({ branch }) => branch);
  const carried = [];
  for (const [branch, relays] of byBranch) {
    const ends = await resolveAll(ledger.repository, [before.get(branch) ?? [], now.get(branch) ?? []].flat());
    if (ends.filter(Boolean).length < 2 || byBranch.size > MAX_SEARCHES) carried.push(...relays.map(({ id }) => id));
    else
      for (const { subject } of await eventsInCommits(ledger.repository, "", [ends.join("...")]))
        carried.push(RELAY_STREAM.nameIn(subject));
  }
  return [...recorded, ...carried, ...mayHaveLanded, ...last.provisional];
}

async function activeBeans(ledger: Ledger, last: RecordsCache | undefined, tip: string | undefined): Promise<string[]> {
  const { handoffs, revisions, runs } = SUBJECT_KINDS;
  const found = [handoffs, revisions, runs].map(
    async (kind) =>
      (await subjectsChanged(ledger, kind, { from: last?.ledger, to: tip })) ?? listSubjects(ledger, kind),
  );
  return [...new Set([last?.active ?? [], ...(await Promise.all(found))].flat())];
}

async function replayRecords(ledger: Ledger, beans: EventsByBean): Promise<RelayRecord[]> {
  const trusts = await readTrusts(ledger, allTrustBranches(beans));
  const recorded = [...beans].map(([id, events], index): LocalRelay => {
    ledger.context.progress.doing(index + 1 < beans.size ? `Reading relay ${index + 1} of ${beans.size}` : undefined);
    return { ledger, id, events, unrecorded: [], published: [], trusts, ...replay(id, events, trusts) };
  });
  const open = recorded.flatMap(({ id, events, relay }) =>
    relay && isOpen(relay) ? { id, events, assignment: relay.assignment } : [],
  );
  const { relays: withCarried } = await loadByBranch(ledger, open);
  const records = [];
  for (const each of recorded) {
    const local = withJournal(withCarried.get(each.id) ?? each);
    if (local.relay === undefined) continue;
    const { relay } = await withLanding({ ledger, relay: local.relay });
    records.push({ ...recordOf(local, relay), followsTarget: awaitsLanding(local.relay) });
  }
  return records;
}

function recordOf(
  local: LocalRelay,
  { id, state, claim, handoff, contract, assignment }: Relay,
): Omit<RelayRecord, "followsTarget"> {
  const { title, branch, store, links, epic } = assignment.payload;
  const amended = amendedTerms({ contract, assignment });
  return {
    id,
    title,
    state,
    holder: claim?.actor ?? null,
    claim: claim?.payload.claim,
    handoff,
    amended: amended.length > 0 ? amended : undefined,
    branch,
    target: contract.into,
    store,
    isForAnyone: contract.executor === ANY,
    links: state === "closed" ? undefined : links,
    ancestors: links?.ancestors ?? [],
    epic: epic && { parents: epic.parents, assignment: assignment.id },
    closing: state === "closed" ? closingOf(local) : undefined,
    verdicts:
      state === "closed"
        ? []
        : local.history.flatMap(({ event }) => (event.type === "relay.verify" ? [markOf(event), event.at] : [])),
  };
}

function closingOf(local: LocalRelay): RelayClosing | undefined {
  const events = counted(local);
  const verdict = events.findLast((event) => event.type === "relay.verify");
  if (verdict === undefined) return undefined;
  const { at } = events.findLast(({ type }) => type === "relay.land" || type === "relay.verify") ?? verdict;
  const mark = local.relay?.contract.into === undefined ? verdict.at : markOf(verdict);
  return {
    at,
    verifiedAt: verdict.at,
    claim: verdict.payload.claim,
    mark,
    cancelMark: endedClaimText(verdict.payload.claim),
  };
}

async function tipsOf({ repository, remote }: Ledger, relays: readonly RelayRecord[]): Promise<Map<string, string>> {
  const named = relays.flatMap((relay) =>
    relay.target ? [relay.branch, relay.target] : hasEnded(relay) ? [] : relay.branch,
  );
  const branches = [...new Set(named)];
  const tips = await resolveAll(
    repository,
    branches.map((branch) => tipRef(remote, branch)),
  );
  return new Map(branches.flatMap((branch, index): [string, string][] => (tips[index] ? [[branch, tips[index]]] : [])));
}
