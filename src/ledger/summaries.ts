// What a command makes of every subject of one kind, kept so that only the subjects with new events are read again.
import { cacheIn } from "../git/repository.ts";
import type { StoredEvent } from "./event.ts";
import { type Ledger, ledgerTip } from "./ledger.ts";
import { causalOrder } from "./order.ts";
import { readAll, readSubject, subjectsChanged } from "./read.ts";

export interface SummaryOptions<T> {
  kind: string;
  /** Of the cache. */
  name: string;
  /** It must depend on the events alone, and give what JSON can hold. Undefined leaves the subject out. */
  digest(name: string, entries: StoredEvent[]): T | undefined;
}

export async function summariseSubjects<T>(
  ledger: Ledger,
  { kind, name, digest }: SummaryOptions<T>,
): Promise<Map<string, T>> {
  const tip = await ledgerTip(ledger);
  if (tip === undefined) return new Map();
  const cache = cacheIn<{ tip: string; digests: [string, T][] }>(ledger.repository, name);
  const last = cache.read()?.data;
  const changed = await subjectsChanged(ledger, kind, { from: last?.tip, to: tip });
  const digests = new Map(changed && last?.digests);
  for (const [subject, entries] of await readSubjects(ledger, kind, changed)) {
    const made = digest(subject, entries);
    if (made === undefined) digests.delete(subject);
    else digests.set(subject, made);
  }
  if (last?.tip !== tip) cache.write({ tip, digests: [...digests] });
  return digests;
}

/** The events of each of `names`, in order. With no names, those of every subject of the kind. */
export async function readSubjects(
  ledger: Ledger,
  kind: string,
  names: Iterable<string> | undefined,
): Promise<Map<string, StoredEvent[]>> {
  const subjects = new Map<string, StoredEvent[]>();
  if (names !== undefined) {
    for (const name of names) subjects.set(name, await readSubject(ledger, `${kind}:${name}`));
    return subjects;
  }
  for (const [subject, entries] of Map.groupBy((await readAll(ledger, kind)).entries, (entry) => entry.subject))
    subjects.set(subject.slice(kind.length + 1), causalOrder(entries));
  return subjects;
}
