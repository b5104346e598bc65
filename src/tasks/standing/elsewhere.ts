// The assigned beans, and their epics, that this working tree lacks, as their branches had them when last fetched.

import type { Bean, Store } from "#beans";
import { locateGit, statePath } from "#git";
import { cacheAt, ignoreOwnError, offline, silent, slashPath } from "#system";
import { epicsIn } from "./epics.ts";
import { type BranchCopy, type EpicRecord, hasEnded, type RelayRecord, type RelayRecords } from "./record.ts";

export interface BeanElsewhere extends Bean {
  branch: string | null;
}

/** `isWanted` chooses among the ids. A bean whose relay has ended without a target is the working tree's business alone. */
export async function loadElsewhere(
  store: Store,
  records: RelayRecords,
  isWanted: (id: string) => boolean,
): Promise<BeanElsewhere[]> {
  const { context } = store;
  const location = records.relays.length > 0 ? locateGit(context.directory) : undefined;
  if (location === undefined) return [];
  const folder = slashPath(location.top, store.root) || ".";
  const relays = records.relays.filter(
    (relay) => relay.store === folder && (relay.target !== undefined || !hasEnded(relay)) && isWanted(relay.id),
  );
  const epics = epicsIn(records.relays);
  for (const { id } of epics.size > 0 ? records.relays : []) epics.delete(id);
  const wanted = [...relays, ...epics.values().filter((epic) => epic.store === folder && isWanted(epic.id))];
  if (wanted.length === 0) return [];
  const tips = new Map(records.tips);
  function keyOf(record: RelayRecord | EpicRecord): string {
    const { id, branch, target = "" } = record;
    const [state, isOnTarget] = "state" in record ? [record.state, record.state === "closed"] : [record.landed, true];
    return `${id} ${state} ${branch} ${tips.get(branch)} ${isOnTarget && tips.get(target)}`;
  }
  const cache = cacheAt<[string, BranchCopy | null][]>(
    statePath(location, "cache", "beans-elsewhere"),
    context.settings.executable,
  );
  const copies = new Map(cache.read()?.data);
  const unknown = wanted.filter((relay) => !copies.has(keyOf(relay)));
  const unfetched = new Set<string>();
  if (unknown.length > 0) {
    const { copyReader } = await import("./read-copy.ts");
    const readCopy = await copyReader(silent(offline(context)), tips);
    for (const relay of unknown) {
      const found = await readCopy(relay).catch(ignoreOwnError);
      if (found) copies.set(keyOf(relay), found.copy);
      if (found?.isUnfetched) unfetched.add(keyOf(relay));
    }
    const current = new Set([...records.relays, ...epics.values()].map(keyOf)).difference(unfetched);
    cache.write([...copies].filter(([key]) => current.has(key) || (records.isPartial && !unfetched.has(key))));
  }
  return wanted.flatMap((relay) => {
    const copy = copies.get(keyOf(relay));
    if (!copy) return [];
    const bytes = Buffer.from(copy.base64, "base64");
    return { id: relay.id, path: copy.path, branch: copy.branch, bytes, document: { ...copy.document, bytes } };
  });
}
