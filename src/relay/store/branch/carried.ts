// Finding a relay's events in commit messages. The search takes time in the branch's length, so its result is cached.
import { cacheIn, isShallow, resolveAll } from "#git";
import { eventsInCommits, type Ledger, type StoredEvent } from "#ledger";
import { RELAY_STREAM } from "#relay/rules";
import { sha256 } from "#system";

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
  events: { id: string; signatures: number }[];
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
  const isCacheUsable =
    last !== undefined &&
    last.base === base &&
    last.events.every(({ id, signatures }) =>
      recorded.some((each) => each.id === id && (each.purged || each.signatures.length >= signatures)),
    );
  const earlier = isCacheUsable ? last : { commits: [], events: [] };
  const revisions = [...commits, ...[...earlier.commits, ...(base ? [base] : [])].map((commit) => `^${commit}`)];
  const isSame = Bun.deepEquals(earlier.commits, commits);
  const subject = RELAY_STREAM.subject(id);
  const carried = isSame
    ? []
    : (await eventsInCommits(repository, subject, revisions)).filter((each) => each.subject === subject);
  const events = [...earlier.events, ...carried.map(({ id, signatures }) => ({ id, signatures: signatures.length }))];
  // Deepening a clone adds commits behind those that were searched.
  if (!isSame && !isShallow(repository)) cache.write({ base, commits, events });
  return { ...classifyCarriedEvents(carried, recorded), published: events.map(({ id }) => id) };
}

/** Compares events that were read from commit messages with the ledger's. */
export function classifyCarriedEvents(
  carried: readonly StoredEvent[],
  recorded: readonly StoredEvent[],
): CarriedEvents {
  const unrecorded = carried.filter(({ id, signatures }) => {
    const known = recorded.find((event) => event.id === id);
    return !known || (!known.purged && signatures.some((signature) => !known.signatures.includes(signature)));
  });
  return { unrecorded, published: carried.map(({ id }) => id) };
}
