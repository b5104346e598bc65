// A cancelled bean is an ordinary one again, although its file may be only on its branch.

import { join } from "node:path";
import { candidateIds, pathsWithId, type Store, saveBean, withStoreLock } from "#beans";
import { hasCode, removePath } from "#system";
import { loadElsewhere } from "./elsewhere.ts";
import { loadRecords } from "./load-records.ts";

/** Runs an edit of `input`, and first brings its file here if it is such a bean. A refused edit leaves no file. */
export async function withCancelledBean<T>(store: Store, input: string, edit: () => Promise<T>): Promise<T> {
  try {
    return await edit();
  } catch (error) {
    const path = hasCode(error, "NOT_FOUND") ? await takeBack(store, input) : undefined;
    if (path === undefined) throw error;
    const result = await edit().catch((refusal: unknown) => {
      removePath(join(store.root, path), { force: true });
      throw refusal;
    });
    store.context.progress.say(
      `${path} is in this working tree again. Other clones see the change once you commit and push it, or assign the bean.`,
    );
    return result;
  }
}

/** Returns the path that was written. */
async function takeBack(store: Store, input: string): Promise<string | undefined> {
  const records = await loadRecords(store.context);
  const ids = candidateIds(input, store.prefix);
  const relay = records.relays.find(({ id, state }) => state === "cancelled" && ids.includes(id));
  const [bean] = relay ? await loadElsewhere(store, records, (id) => id === relay.id) : [];
  if (bean === undefined) return undefined;
  return withStoreLock(store, () => {
    if (pathsWithId(store, bean.id).length > 0) return undefined;
    saveBean(store, bean);
    return bean.path;
  });
}
