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
import type { BeanRow, Records } from "./model.ts";

export type Part<T> = () => Promise<{ tag: string; value: T }>;

export function watchBeans(context: Context): Part<BeanRow[]> {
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
 * The remote is asked at most once in `every` milliseconds, and only while a page is open. No request waits for it,
 * so a remote that hangs does not hang the page.
 */
export function watchRecords(context: Context, every: number): Part<Records | undefined> {
  let asked = { at: Number.NEGATIVE_INFINITY, rounds: 0, warnings: [] as string[] };
  let busy = false;
  let last: Awaited<ReturnType<Part<Records | undefined>>> | undefined;
  const local = remembering(
    async () => {
      const repository = await findRepository(context);
      const refs = repository && (await git(repository, ["for-each-ref", "--format=%(objectname) %(refname)"]));
      return `${asked.rounds} ${refs}`;
    },
    async () => {
      const records = await gatherRecords(offline(context));
      const own = records?.warnings.filter((line) => !line.startsWith("offline;")) ?? [];
      return records && { ...records, warnings: [...new Set([...asked.warnings, ...own])] };
    },
  );
  async function askRemote(): Promise<void> {
    busy = true;
    const warnings = await gatherRecords(context).then(
      (records) => records?.warnings ?? [],
      (error: Error) => [error.message],
    );
    asked = { at: performance.now(), rounds: asked.rounds + 1, warnings };
    busy = false;
  }
  return async () => {
    if (busy && last !== undefined) return last;
    last = await local();
    if (!busy && performance.now() - asked.at >= every) void askRemote();
    return last;
  };
}

/** Requests that come together share one reading. */
function remembering<T>(stampOf: () => Promise<string>, read: () => Promise<T>): Part<T> {
  let known: { tag: string; value: Promise<T> } | undefined;
  return async () => {
    const tag = `"${sha256(await stampOf()).slice(0, 32)}"`;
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
