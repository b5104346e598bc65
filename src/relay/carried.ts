// The events of one relay that commits carry. Searching a branch takes time in its length, so each search is remembered.
import { resolveAll } from "../git/objects.ts";
import { cacheIn } from "../git/repository.ts";
import { isShallow } from "../git/shallow.ts";
import { carriedEntries } from "../ledger/carried.ts";
import type { Entry } from "../ledger/event.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { sha256 } from "../system/token.ts";
import { subjectOf } from "./events.ts";

export interface Carried {
  /** Those that add to `recorded`. */
  unrecorded: Entry[];
  /** The ids of all. */
  published: string[];
}

interface Searched {
  base: string | undefined;
  commits: string[];
  /** What was found there, with how many signatures. */
  found: [id: string, signatures: number][];
}

export async function carriedFor(
  { repository }: Ledger,
  id: string,
  { recorded, tips, base }: { recorded: readonly Entry[]; tips: readonly string[]; base: string | undefined },
): Promise<Carried> {
  const commits = (await resolveAll(repository, tips)).filter((commit) => commit !== undefined);
  if (commits.length === 0) return { unrecorded: [], published: [] };
  const cache = cacheIn<Searched>(repository, `carried/${sha256(id).slice(0, 24)}`);
  const last = cache.read()?.data;
  const isRecorded = ([event, signatures]: Searched["found"][number]): boolean =>
    recorded.some((entry) => entry.id === event && entry.signatures.length >= signatures);
  const earlier =
    last !== undefined && last.base === base && last.found.every(isRecorded) ? last : { commits: [], found: [] };
  const revisions = [...commits, ...[...earlier.commits, ...(base ? [base] : [])].map((commit) => `^${commit}`)];
  const isSame = Bun.deepEquals(earlier.commits, commits);
  const carried = isSame
    ? []
    : (await carriedEntries(repository, subjectOf(id), revisions)).filter(({ subject }) => subject === subjectOf(id));
  const found = [
    ...earlier.found,
    ...carried.map((entry): Searched["found"][number] => [entry.id, entry.signatures.length]),
  ];
  // Deepening a clone adds commits behind those that were searched.
  if (!isSame && !isShallow(repository)) cache.write({ base, commits, found });
  return { ...carriedIn(carried, recorded), published: found.map(([event]) => event) };
}

/** For a caller that has searched the branch itself. */
export function carriedIn(found: readonly Entry[], recorded: readonly Entry[]): Carried {
  return { unrecorded: found.filter((entry) => addsTo(recorded, entry)), published: found.map(({ id }) => id) };
}

function addsTo(recorded: readonly Entry[], { id, signatures }: Entry): boolean {
  const known = recorded.find((entry) => entry.id === id);
  return known === undefined || signatures.some((signature) => !known.signatures.includes(signature));
}
