// The full histories behind the view's summaries, for the board. They are slow to load, and only diffs are cached.
import type { Trust } from "#identity";
import { eventsLacking, knownTrust, type Ledger, ledgerTip, remoteLedgerTip } from "#ledger";
import { isOpen } from "#relay/rules";
import { loadAllRelays, withLanding } from "#relay/store";
import { fetchRevisionTrees, loadCatalogue, loadReview, type Review, type Revision, revisionState } from "#review";
import { loadRuns, loadUncertifiedChange, measureRunDrift, type Run, runDocument } from "#runs";
import { keepOwnError } from "#system";
import { MAX_DIFFS, type ScreenedDiff, screenedDiff } from "./diff.ts";
import { loadRelayTask, loadRelayWork, type RelayWithHistory, type RelayWork } from "./relay.ts";

export interface RelayDetails extends RelayWithHistory {
  /** Markdown. Undefined for one that ended long ago, or whose file this clone lacks. */
  task: string | undefined;
  work: RelayWork | undefined;
}

export interface TaskDetails {
  /** Every relay, ended or not, and the last to move first. */
  relays: RelayDetails[];
  /** The current revisions first, and otherwise the newest first. */
  reviews: (Review & { diff: ScreenedDiff })[];
  /** Newest first, each with the markdown of `run show`. */
  runs: { run: Run; document: string }[];
  trust: Trust;
  /** The ids of the events that the remote lacked when it was last read. */
  undelivered: ReadonlySet<string>;
}

export async function loadDetails(ledger: Ledger): Promise<TaskDetails> {
  const { trust } = await knownTrust(ledger);
  const [relays, undelivered] = [await loadRelays(ledger), await findUndelivered(ledger)];
  const details: TaskDetails = { relays, reviews: [], runs: [], trust, undelivered };
  const rank = (revision: Revision): number => Number(revisionState(revision) !== "current");
  for (const revision of (await loadCatalogue(ledger)).toReversed().sort((a, b) => rank(a) - rank(b))) {
    const diff =
      details.reviews.length < MAX_DIFFS
        ? await loadRevisionDiff(ledger, revision)
        : { files: [], omitted: "The diffs of older revisions are left out" };
    details.reviews.push({ ...(await loadReview(ledger, revision)), diff });
  }
  for (const run of (await loadRuns(ledger)).toReversed()) {
    const drift = await measureRunDrift({ ledger, run, events: [] });
    const change = run.stop?.decision ? undefined : await loadUncertifiedChange({ ledger, run, events: [] });
    details.runs.push({
      run,
      document: runDocument(run, { drift, change, trust, full: false, top: ledger.repository.top }),
    });
  }
  return details;
}

/** Every open relay gets its task. The diffs go to the open ones first. */
async function loadRelays(ledger: Ledger): Promise<RelayDetails[]> {
  const all: RelayDetails[] = [];
  for (const local of await loadAllRelays(ledger))
    all.push({ ...(await withLanding(local)), task: undefined, work: undefined });
  const lastMove = ({ history }: RelayDetails): string => history.at(-1)?.event.at ?? "";
  all.sort((a, b) => lastMove(b).localeCompare(lastMove(a)) || a.id.localeCompare(b.id));
  const ended = all.filter(({ relay }) => !isOpen(relay)).slice(0, MAX_DIFFS);
  let diffs = 0;
  for (const each of [...all.filter(({ relay }) => isOpen(relay)), ...ended]) {
    each.task = await loadRelayTask(each);
    each.work = diffs < MAX_DIFFS ? await loadRelayWork(each) : undefined;
    if (each.work) diffs++;
  }
  return all;
}

function loadRevisionDiff(ledger: Ledger, revision: Revision): Promise<ScreenedDiff> {
  return fetchRevisionTrees(ledger, revision)
    .then((trees) => screenedDiff(ledger.repository, trees))
    .catch((error: unknown) => ({ files: [], omitted: keepOwnError(error).message }));
}

async function findUndelivered(ledger: Ledger): Promise<Set<string>> {
  if (ledger.remote === undefined) return new Set();
  const sides = { from: await ledgerTip(ledger), in: await remoteLedgerTip(ledger) };
  return new Set((await eventsLacking(ledger.repository, sides)).map(({ event }) => event));
}
