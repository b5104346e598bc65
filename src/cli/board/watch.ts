// The board's two parts, each read again only when what it is made from has changed.
import { statSync } from "node:fs";
import { join } from "node:path";
import { listFiles } from "../../beans/folder.ts";
import { findStore } from "../../beans/store.ts";
import { findRepository } from "../../git/repository.ts";
import { git } from "../../git/run.ts";
import { type Context, offline } from "../../system/context.ts";
import { sha256 } from "../../system/token.ts";
import { gatherBeans, gatherRecords } from "./gather.ts";
import type { BeanTable, BoardRecords } from "./model.ts";

export type BoardPart<T> = () => Promise<{ tag: string; value: T }>;

export function watchBeans(context: Context): BoardPart<BeanTable> {
  return remembering(
    async () => {
      const store = findStore(context);
      const stamps = (store ? listFiles(store.root) : []).map(({ path }) => {
        const status = statSync(join(store?.root ?? "", path), { throwIfNoEntry: false });
        return `${path} ${status?.ino} ${status?.size} ${status?.ctimeMs}`;
      });
      return stamps.join("\n");
    },
    async () => gatherBeans(context),
  );
}

/**
 * Read again when a ref has moved, and every `every` milliseconds, while a page is open. Only the first request waits,
 * and that is answered without the remote, so one that hangs does not hang the page.
 */
export function watchRecords(context: Context, every: number): BoardPart<BoardRecords | undefined> {
  let known: ReturnType<BoardPart<BoardRecords | undefined>> | undefined;
  let read = { at: Number.NEGATIVE_INFINITY, refs: "" };
  let busy = false;
  async function refsNow(): Promise<string> {
    const repository = await findRepository(context);
    return repository ? git(repository, ["for-each-ref", "--format=%(objectname) %(refname)"]) : "";
  }
  async function gather(given: Context): ReturnType<BoardPart<BoardRecords | undefined>> {
    const value = await gatherRecords(given);
    return { tag: tagOf(JSON.stringify(value ?? null)), value };
  }
  async function refresh(refs: string): Promise<void> {
    busy = true;
    const reading = gather(context);
    // A failure is kept too, for the next request to report.
    await Promise.allSettled([reading]);
    known = reading;
    read = { at: performance.now(), refs };
    busy = false;
  }
  return async () => {
    known ??= gather(offline(context));
    const [refs] = await Promise.all([refsNow(), Promise.allSettled([known])]);
    if (!busy && (refs !== read.refs || performance.now() - read.at >= every)) void refresh(refs);
    return known;
  };
}

function tagOf(text: string): string {
  return `"${sha256(text).slice(0, 32)}"`;
}

/** Requests that come together share one reading. */
function remembering<T>(stampOf: () => Promise<string>, read: () => Promise<T>): BoardPart<T> {
  let known: { tag: string; value: Promise<T> } | undefined;
  return async () => {
    const tag = tagOf(await stampOf());
    const reading = known?.tag === tag ? known : { tag, value: read() };
    known = reading;
    try {
      return { tag, value: await reading.value };
    } catch (error) {
      known = undefined;
      throw error;
    }
  };
}
