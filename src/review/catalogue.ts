// Every revision that the ledger has.

import { isFullyFetched } from "#git";
import { fetchSnapshotIfMissing, hasSnapshot, type Ledger, loadAllEvents } from "#ledger";
import { type Capture, REVISION_STREAM, type ReviewEventOf, type RevisionEvent } from "./events.ts";
import { contentId, findReviewId } from "./ids.ts";

export interface Association<Event> {
  id: string;
  event: Event;
  /** This is permanent: recording the same association again does not restore it. */
  withdrawn: boolean;
}

export interface Revision {
  id: string;
  /** The earliest of `captures`. */
  capture: Capture;
  captures: Capture[];
  events: RevisionEvent[];
  authors: string[];
  /** Those that it was captured for, or else those of the nearest predecessor that has any. */
  beans: string[];
  supersedes: string[];
  supersededBy: string[];
  /** The revisions that it has retired, itself or through others, nearest first. */
  predecessors: string[];
  commits: Association<ReviewEventOf<"commit">>[];
  refs: Association<ReviewEventOf<"ref">>[];
}

export function revisionId({ base, target, paths }: Pick<Capture["payload"], "base" | "target" | "paths">): string {
  return contentId({ base: base.commit ?? base.tree, tree: target.tree, paths });
}

export function associationId(revision: string, { payload }: Pick<ReviewEventOf<"commit" | "ref">, "payload">): string {
  return contentId(
    "commit" in payload ? { revision, commit: payload.commit } : { revision, ref: payload.ref, head: payload.head },
  );
}

/** Oldest first. */
export async function loadCatalogue(ledger: Ledger): Promise<Revision[]> {
  const revisions = (await loadAllEvents(ledger, REVISION_STREAM))
    .flatMap(([id, events]) => buildRevision(id, events) ?? [])
    .sort((a, b) => a.capture.payload.order - b.capture.payload.order || a.id.localeCompare(b.id));
  const byId = new Map(revisions.map((revision) => [revision.id, revision]));
  for (const { id, captures } of revisions) {
    for (const { supersedes, order } of captures.map(({ payload }) => payload)) {
      for (const earlier of supersedes.flatMap((each) => byId.get(each) ?? [])) {
        // Going back to an earlier revision's content captures that revision again, and it then supersedes its successor.
        const isRecaptured = earlier.captures.some(
          ({ payload }) => payload.order > order && payload.supersedes.length > 0,
        );
        if (!isRecaptured && !earlier.supersededBy.includes(id)) earlier.supersededBy.push(id);
      }
    }
  }
  addPredecessors(byId);
  return revisions;
}

function addPredecessors(byId: ReadonlyMap<string, Revision>): void {
  for (const revision of byId.values()) {
    const chain = new Set([revision]);
    for (const { id, supersedes } of chain)
      for (const earlier of supersedes.flatMap((each) => byId.get(each) ?? []))
        if (earlier.supersededBy.includes(id)) chain.add(earlier);
    revision.predecessors = [...chain].slice(1).map(({ id }) => id);
    revision.beans = [...chain].find(({ beans }) => beans.length > 0)?.beans ?? [];
  }
}

/** Capturing a range associates its target commit too, but with no track, and that is not a landing. */
function isLanded({ commits }: Revision): boolean {
  return commits.some(({ event, withdrawn }) => !withdrawn && event.payload.track !== undefined);
}

export function revisionState(revision: Revision): "current" | "superseded" | "landed" {
  if (revision.supersededBy.length > 0) return "superseded";
  return isLanded(revision) ? "landed" : "current";
}

export function findRevision(catalogue: readonly Revision[], input: string): Revision {
  return findReviewId("rev", input, {
    candidates: catalogue,
    hint: "`baton review revision list` shows those here; `baton sync` brings those of other clones",
  });
}

/** Returns the base and target trees, after fetching the snapshot if this clone lacks them. */
export async function fetchRevisionTrees(
  ledger: Ledger,
  { captures, capture }: Revision,
): Promise<{ from: string; to: string }> {
  const { base, target } = capture.payload;
  const snapshots = captures.map(({ actor, payload }) => ({ commit: payload.snapshot, actor }));
  const isHere =
    (await hasSnapshot(ledger, capture.payload.snapshot)) ||
    ((await isFullyFetched(ledger.repository, base.tree)) && (await isFullyFetched(ledger.repository, target.tree)));
  if (!isHere) await fetchSnapshotIfMissing(ledger, snapshots);
  return { from: base.tree, to: target.tree };
}

function buildRevision(id: string, events: RevisionEvent[]): Revision | undefined {
  // The id is a hash of the content. Checking it stops an event from putting other code under an accepted revision.
  const captures = events
    .filter((event) => event.type === "review.capture")
    .filter(({ payload }) => revisionId(payload) === id);
  const [capture] = captures.toSorted((a, b) => a.payload.order - b.payload.order);
  if (capture === undefined) return undefined;
  const withdrawn = new Set(
    events.flatMap(({ type, payload }) => (type === "review.withdraw" ? payload.association : [])),
  );
  function associations<Event extends ReviewEventOf<"commit" | "ref">>(all: readonly Event[]): Association<Event>[] {
    const byId = new Map(
      all
        .toSorted((a, b) => Number(Boolean(a.payload.track)) - Number(Boolean(b.payload.track)))
        .map((event) => [associationId(id, event), event]),
    );
    return [...byId].map(([each, event]) => ({ id: each, event, withdrawn: withdrawn.has(each) }));
  }
  const distinct = (read: (event: Capture) => string | string[]): string[] => [...new Set(captures.flatMap(read))];
  return {
    id,
    capture,
    captures,
    events,
    supersededBy: [],
    predecessors: [],
    authors: distinct(({ actor, payload }) => (payload.first ? (payload.author ?? actor) : [])),
    beans: distinct(({ payload }) => payload.bean ?? []),
    supersedes: distinct(({ payload }) => payload.supersedes),
    commits: associations(events.filter((event) => event.type === "review.commit")),
    refs: associations(events.filter((event) => event.type === "review.ref")),
  };
}
