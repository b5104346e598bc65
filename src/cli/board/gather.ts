// Reading all that the board shows.

import { fileFaults } from "../../beans/faults.ts";
import { readListing } from "../../beans/query/listing.ts";
import { sortBeans } from "../../beans/query/sort.ts";
import { findStore } from "../../beans/store.ts";
import { locateGit } from "../../git/locate.ts";
import { nameOfRepository } from "../../git/remote/remote.ts";
import type { Trust } from "../../identity/trust.ts";
import { type Ledger, openLedger } from "../../ledger/ledger.ts";
import { knownTrust } from "../../ledger/trust-branch.ts";
import { readStatus } from "../../relay/status/status.ts";
import { loadAllRelays } from "../../relay/store/load-all.ts";
import { loadCatalogue } from "../../review/catalogue.ts";
import { loadReviews } from "../../review/feedback.ts";
import { runDocument } from "../../runs/document/document.ts";
import { measureRunDrift } from "../../runs/document/drift.ts";
import { loadRuns } from "../../runs/log.ts";
import type { Run } from "../../runs/state.ts";
import { attemptView, runSummary } from "../../runs/view.ts";
import type { Context } from "../../system/context.ts";
import { formatTime } from "../../system/time.ts";
import { needsIn } from "../needs.ts";
import { runStateText } from "../text/run-state.ts";
import type { BeanTable, BoardRecords, RunCard } from "./model.ts";
import { relayCard } from "./relays.ts";
import { reviewCards } from "./reviews.ts";

export function gatherBeans(context: Context): BeanTable {
  const store = findStore(context);
  if (store === undefined) return { rows: [], faults: [] };
  const contents = readListing(store, { bodies: true });
  const rows = sortBeans(contents.beans).map(({ id, document: { fields, body } }) => {
    const { title, status, type, priority, tags } = fields;
    return { id, title, status, type, priority, tags, body };
  });
  return { rows, faults: fileFaults(store, contents).map(({ message }) => message) };
}

/** It asks the remote as `status` does, unless the context is offline. Warnings go onto the page. */
export async function gatherRecords(given: Context): Promise<BoardRecords | undefined> {
  if (locateGit(given.directory) === undefined) return undefined;
  const warnings = new Set<string>();
  const context = { ...given, progress: { ...given.progress, warn: (line: string) => void warnings.add(line) } };
  const ledger = await openLedger(context);
  const { handoffs, fetched_at } = await readStatus(ledger, undefined);
  const [relays, allRuns, catalogue, { trust }] = await Promise.all([
    loadAllRelays(ledger),
    loadRuns(ledger),
    loadCatalogue(ledger),
    knownTrust(ledger),
  ]);
  const reviews = await loadReviews(ledger, catalogue);
  const open = new Map(handoffs.map((handoff) => [handoff.id, handoff]));
  const runs = [];
  for (const run of allRuns.toReversed()) runs.push(await runCard(ledger, run, trust));
  return {
    repo: nameOfRepository(ledger.repository, ledger.remote),
    at: formatTime(context.now()),
    fetchedAt: fetched_at,
    needs: needsIn({ handoffs, runs: allRuns.map(runSummary), reviews }, context.now()),
    relays: relays
      .map((view) => relayCard(view, open.get(view.id)))
      .sort((a, b) => b.timeline.at(-1)?.at.localeCompare(a.timeline.at(-1)?.at ?? "") || a.id.localeCompare(b.id)),
    reviews: await reviewCards(ledger, reviews, trust),
    runs,
    warnings: [...warnings],
  };
}

async function runCard(ledger: Ledger, run: Run, trust: Trust): Promise<RunCard> {
  const summary = runSummary(run);
  const expiry = await measureRunDrift({ ledger, run, events: [] });
  return {
    id: run.id,
    title: summary.title,
    state: summary.state,
    standing: runStateText(summary),
    attempts: run.attempts.map(attemptView).map(({ attempt, step, outcome, failing_count, approach }) => ({
      number: attempt,
      step,
      approach,
      outcome: outcome ?? "no result",
      failing: outcome === "passed" || outcome === "failed" ? failing_count : null,
    })),
    document: runDocument(run, { drift: expiry, trust, full: false, top: ledger.repository.top }),
  };
}
