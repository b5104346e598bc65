// The events of one relay that commits carry. Searching a branch takes time in its length, so each search is remembered.
import { resolveAll } from "../../git/objects.ts";
import { isShallow } from "../../git/remote/shallow.ts";
import { cacheIn } from "../../git/repository.ts";
import type { StoredEvent } from "../../ledger/event.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { eventsInCommits } from "../../ledger/sync/trailers.ts";
import { sha256 } from "../../system/token.ts";
import { RELAY_STREAM } from "../rules/events.ts";

export interface CarriedEvents {
  /** Those that add to `recorded`. */
  unrecorded: StoredEvent[];
  /** The ids of all. */
  published: string[];
}

interface SearchCache {
  base: string | undefined;
  commits: string[];
  /** What was found there, with how many signatures. */
  found: [id: string, signatures: number][];
}

export async function findCarriedEvents(
  { repository }: Ledger,
  id: string,
  { recorded, tips, base }: { recorded: readonly StoredEvent[]; tips: readonly string[]; base: string | undefined },
): Promise<CarriedEvents> {
  const commits = (await resolveAll(repository, tips)).filter((commit) => commit !== undefined);
  if (commits.length === 0) return { unrecorded: [], published: [] };
  const cache = cacheIn<SearchCache>(repository, `carried/${sha256(id).slice(0, 24)}`);
  const last = cache.read()?.data;
  const isRecorded = ([event, signatures]: SearchCache["found"][number]): boolean =>
    recorded.some((entry) => entry.id === event && entry.signatures.length >= signatures);
  const earlier =
    last !== undefined && last.base === base && last.found.every(isRecorded) ? last : { commits: [], found: [] };
  const revisions = [...commits, ...[...earlier.commits, ...(base ? [base] : [])].map((commit) => `^${commit}`)];
  const isSame = Bun.deepEquals(earlier.commits, commits);
  const carried = isSame
    ? []
    : (await eventsInCommits(repository, RELAY_STREAM.subject(id), revisions)).filter(
        ({ subject }) => subject === RELAY_STREAM.subject(id),
      );
  const found = [
    ...earlier.found,
    ...carried.map((entry): SearchCache["found"][number] => [entry.id, entry.signatures.length]),
  ];
  // Deepening a clone adds commits behind those that were searched.
  if (!isSame && !isShallow(repository)) cache.write({ base, commits, found });
  return { ...sortCarriedEvents(carried, recorded), published: found.map(([event]) => event) };
}

/** For a caller that has searched the branch itself. */
export function sortCarriedEvents(found: readonly StoredEvent[], recorded: readonly StoredEvent[]): CarriedEvents {
  return { unrecorded: found.filter((entry) => addsTo(recorded, entry)), published: found.map(({ id }) => id) };
}

function addsTo(recorded: readonly StoredEvent[], { id, signatures }: StoredEvent): boolean {
  const known = recorded.find((entry) => entry.id === id);
  return known === undefined || signatures.some((signature) => !known.signatures.includes(signature));
}
