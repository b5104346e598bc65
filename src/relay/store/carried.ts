// Finding a relay's events in commit messages. The search takes time in the branch's length, so its result is cached.
import { resolveAll } from "../../git/objects.ts";
import { isShallow } from "../../git/remote/shallow.ts";
import { cacheIn } from "../../git/repository.ts";
import type { StoredEvent } from "../../ledger/event.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { eventsInCommits } from "../../ledger/sync/trailers.ts";
import { sha256 } from "../../system/token.ts";
import { RELAY_STREAM } from "../rules/events.ts";

export interface CarriedEvents {
  /** The events that the ledger lacks, or has with fewer signatures. */
  unrecorded: StoredEvent[];
  /** The ids of all the events found. */
  published: string[];
}

interface SearchCache {
  base: string | undefined;
  commits: string[];
  /** The events found up to those commits, each with its number of signatures. */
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
    recorded.some((each) => each.id === event && each.signatures.length >= signatures);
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
    ...carried.map((event): SearchCache["found"][number] => [event.id, event.signatures.length]),
  ];
  // Deepening a clone adds commits behind those that were searched.
  if (!isSame && !isShallow(repository)) cache.write({ base, commits, found });
  return { ...sortCarriedEvents(carried, recorded), published: found.map(([event]) => event) };
}

/** For a caller that has searched the branch itself. */
export function sortCarriedEvents(found: readonly StoredEvent[], recorded: readonly StoredEvent[]): CarriedEvents {
  return {
    unrecorded: found.filter((event) => isNewOrBetterSigned(recorded, event)),
    published: found.map(({ id }) => id),
  };
}

function isNewOrBetterSigned(recorded: readonly StoredEvent[], { id, signatures }: StoredEvent): boolean {
  const known = recorded.find((event) => event.id === id);
  return known === undefined || signatures.some((signature) => !known.signatures.includes(signature));
}
