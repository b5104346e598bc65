// The board's parts: the beans, the records and the loops of `work`. The first two are slow, and are loaded again only when needed.
import { statSync } from "node:fs";
import { join } from "node:path";
import { findStore, listFiles } from "#beans";
import { findRepository, git } from "#git";
import { type Context, offline, sha256, silent } from "#system";
import { loadRecords } from "#tasks";
import { loadBeanTable } from "./beans.ts";
import { loadBoardRecords, loadLoops } from "./data.ts";
import type { BeanTable, BoardRecords, LoopCard } from "./model.ts";

export type BoardPart<T> = () => Promise<{ tag: string; value: T }>;

export function watchBeans(context: Context): BoardPart<BeanTable> {
  return cachedByStamp(
    async () => {
      const store = findStore(context);
      const stamps = (store ? listFiles(store.root) : []).map(({ path }) => {
        const status = statSync(join(store?.root ?? "", path), { throwIfNoEntry: false });
        return `${path} ${status?.ino} ${status?.size} ${status?.ctimeMs}`;
      });
      return [...stamps, (await loadRecords(silent(context))).fingerprint].join("\n");
    },
    () => loadBeanTable(context),
  );
}

export function watchLoops(context: Context): BoardPart<LoopCard[]> {
  return async () => {
    const value = loadLoops(context);
    return { tag: etagFor(JSON.stringify(value)), value };
  };
}

/** Milliseconds without a request, after which no page counts as open. */
const IDLE_AFTER = 90_000;

/**
 * While a page is open, the records are loaded again when a ref has moved, and every `every` milliseconds. Only the first
 * request after a pause waits, and it is answered offline, so a remote that hangs does not hang the page.
 */
export function watchRecords(context: Context, every: number): BoardPart<BoardRecords | undefined> {
  // The times are by the wall clock, since `performance.now` stands still while a laptop sleeps.
  let latest: ReturnType<BoardPart<BoardRecords | undefined>> | undefined;
  let lastLoad = { at: Number.NEGATIVE_INFINITY, refs: "" };
  let lastRequest = Number.NEGATIVE_INFINITY;
  let busy = false;
  async function listRefs(): Promise<string> {
    const repository = await findRepository(context);
    return repository ? git(repository, ["for-each-ref", "--format=%(objectname) %(refname)"]) : "";
  }
  async function load(given: Context): ReturnType<BoardPart<BoardRecords | undefined>> {
    const value = await loadBoardRecords(given);
    if (value && given.settings.offline && !context.settings.offline)
      value.warnings = value.warnings.map((line) => line.replace(/^offline;/, "The remote has not answered yet;"));
    return { tag: etagFor(JSON.stringify(value ?? null)), value };
  }
  async function refresh(refs: string): Promise<void> {
    busy = true;
    const loading = load(context);
    // A failed load is stored too, so that the next request reports the error.
    await Promise.allSettled([loading]);
    latest = loading;
    lastLoad = { at: Date.now(), refs };
    busy = false;
  }
  return async () => {
    if (latest === undefined || Date.now() - lastRequest > IDLE_AFTER) {
      latest = load(offline(context));
      lastLoad.at = Number.NEGATIVE_INFINITY;
    }
    lastRequest = Date.now();
    const [refs] = await Promise.all([listRefs(), Promise.allSettled([latest])]);
    if (!busy && (refs !== lastLoad.refs || Date.now() - lastLoad.at >= every)) void refresh(refs);
    return latest;
  };
}

function etagFor(text: string): string {
  return `"${sha256(text).slice(0, 32)}"`;
}

/** Calls `read` again only when the stamp has changed. Requests that arrive together share one call. */
function cachedByStamp<T>(readStamp: () => Promise<string>, read: () => Promise<T>): BoardPart<T> {
  let latest: { tag: string; value: Promise<T> } | undefined;
  return async () => {
    const tag = etagFor(await readStamp());
    const loading = latest?.tag === tag ? latest : { tag, value: read() };
    latest = loading;
    try {
      return { tag, value: await loading.value };
    } catch (error) {
      latest = undefined;
      throw error;
    }
  };
}
