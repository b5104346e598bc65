// The one place where commands get beans with their true state: the files, joined with what this clone knows of the ledger.

import { join } from "node:path";
import { type Bean, candidateIds, idsInStore, lookUpBean, readListing, type Store, type StoreContents } from "#beans";
import { locateGit } from "#git";
import { wasMadeHere } from "#ledger";
import { BatonError, type Context, hasCode, readIfPresent, shellWord } from "#system";
import { type BeanElsewhere, loadElsewhere } from "./elsewhere.ts";
import { epicsIn, judgeEpicBeans } from "./epics.ts";
import { judgeBeans } from "./judge.ts";
import { loadRecords } from "./load-records.ts";
import type { RelayRecords } from "./record.ts";

/** All of a store's files, and after them the assigned beans that are only on other branches. */
export async function withStandings(store: Store, files: StoreContents, known?: RelayRecords): Promise<StoreContents> {
  const records = known ?? (await loadRecords(store.context));
  if (records.relays.length === 0) return files;
  const missing = new Set([...records.relays.map(({ id }) => id), ...epicsIn(records.relays).keys()]);
  for (const list of [files.beans, files.unreadable]) for (const { id } of list) missing.delete(id);
  const elsewhere = await loadElsewhere(store, records, (id) => missing.has(id));
  const beans = files.beans.concat(elsewhere);
  applyRecords(store.context, beans, { records, elsewhere });
  judgeEpicBeans(beans, records.relays, {
    elsewhere: new Set(elsewhere),
    wasMadeHere(event) {
      const location = locateGit(store.context.directory);
      return location !== undefined && wasMadeHere(location, event);
    },
  });
  return { ...files, beans };
}

/** The bean that `list` would show under this id, with or without the prefix. */
export async function lookUpWithStanding(
  store: Store,
  input: string,
  records: RelayRecords,
): Promise<Bean | undefined> {
  const ids = candidateIds(input, store.prefix);
  const here = lookUpBean(store, ids);
  const elsewhere = here ? [] : await loadElsewhere(store, records, (id) => ids.includes(id));
  const bean = here ?? elsewhere[0];
  if (bean === undefined) return undefined;
  applyRecords(store.context, [bean], { records, elsewhere });
  await applyEpics(store, [bean], records);
  return bean;
}

/** Gives the epics among `beans` their standing, which takes the whole store. */
export async function applyEpics(store: Store, beans: readonly Bean[], records: RelayRecords): Promise<void> {
  const epics = epicsIn(records.relays);
  const named = beans.filter(({ id }) => epics.has(id));
  if (named.length === 0) return;
  const { beans: all } = await withStandings(store, readListing(store), records);
  for (const bean of named) {
    const standing = all.find(({ id }) => id === bean.id)?.standing;
    if (standing) bean.standing = standing;
  }
}

export function applyRecords(
  { directory }: Context,
  beans: readonly Bean[],
  { records, elsewhere }: { records: RelayRecords; elsewhere: readonly Bean[] },
): void {
  if (records.relays.length === 0) return;
  const location = locateGit(directory);
  const head = location && readIfPresent(join(location.gitDirectory, "HEAD"))?.toString();
  const branch = /^ref: refs\/heads\/(.+)/.exec(head ?? "")?.[1];
  judgeBeans(beans, records.relays, { elsewhere: new Set(elsewhere), branch });
}

/** The assigned beans that this working tree lacks, which another bean may still link to. No other file is parsed. */
export async function beansElsewhere(store: Store): Promise<BeanElsewhere[]> {
  const records = await loadRecords(store.context);
  if (records.relays.length === 0) return [];
  const here = idsInStore(store);
  return loadElsewhere(store, records, (id) => !here.has(id));
}

/** Runs what needs the files of `inputs` here. If one is missing although `list` shows it, the error says where it is. */
export async function withFilesHere<T>(store: Store, inputs: readonly string[], act: () => T | Promise<T>): Promise<T> {
  try {
    return await act();
  } catch (error) {
    if (!hasCode(error, "NOT_FOUND")) throw error;
    const ids = inputs.flatMap((input) => candidateIds(input, store.prefix));
    const bean = (await beansElsewhere(store)).find(({ id }) => ids.includes(id));
    if (bean === undefined) throw error;
    const { id, branch } = bean;
    const { relays } = await loadRecords(store.context);
    if (relays.some((relay) => relay.id === id && relay.state === "cancelled")) {
      throw new BatonError("NOT_FOUND", `${id} was cancelled, and its file is not in this working tree`, {
        hint: `\`baton update ${id} -s scrapped\` brings it here and drops the task; \`baton assign ${id}\` hands it over again`,
      });
    }
    const epic = epicsIn(relays).get(id);
    if (epic && branch !== epic.target) {
      throw new BatonError("NOT_FOUND", `the file of ${id} is on the branches of its beans, not in this working tree`, {
        hint: `\`baton show ${id}\` reads it from here; change it on ${epic.target} once the first of them has landed`,
      });
    }
    throw new BatonError(
      "NOT_FOUND",
      `the file of ${id} is on ${branch ?? "another branch"}, not in this working tree`,
      {
        hint: branch
          ? `\`baton show ${id}\` reads it from here; to change it, switch to ${shellWord(branch)} and pull`
          : `\`baton status ${id}\` fetches its branch`,
      },
    );
  }
}
