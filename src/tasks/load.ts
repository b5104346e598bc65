// Loading the view. `list` and `show` start here, so the ledger's code is imported only once it is needed.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Bean, fileFaults, readListing, type Store, type StoreContents } from "#beans";
import { locateGit } from "#git";
import { hasAnySubject } from "#ledger";
import { type Context, oneLine, shellWord, slashPath } from "#system";
import { findBeanAnywhere } from "./store/find-bean.ts";
import { type ActivityPart, joinTasks, NO_ACTIVITY, type Task } from "./view.ts";

/** For each part, the kind of ledger subject `KIND:BEAN` that exists only if the bean has some of that part. */
const SUBJECT_KINDS = { relays: "bean", handoffs: "handoff", revisions: "reviewed", runs: "ran" };

/** Every bean of the store, with a warning for each file that is at fault. */
export function loadFiles(context: Context, store: Store, { bodies = false } = {}): StoreContents {
  warnIfNoFolder(context, store);
  const files = readListing(store, { bodies });
  for (const { message, hint } of fileFaults(store, files)) context.progress.warn(oneLine(`${message}; ${hint}`));
  return files;
}

/** The beans that `inputs` name, in that order. */
export async function loadTasks(
  context: Context,
  inputs: readonly string[],
  parts: readonly ActivityPart[],
): Promise<(Task & { bean: Bean })[]> {
  const beans = [];
  for (const input of inputs) beans.push(await findBeanAnywhere(context, input));
  const ids = [...new Set(beans.map(({ id }) => id))];
  const subjects = ids.flatMap((id) => parts.map((part) => `${SUBJECT_KINDS[part]}:${id}`));
  let activity = NO_ACTIVITY;
  if (subjects.length > 0 && (await hasAnySubject(context, subjects))) {
    const [{ openLedger }, { loadActivity }] = await Promise.all([
      import("../ledger/ledger.ts"),
      import("./activity.ts"),
    ]);
    activity = await loadActivity(await openLedger(context), parts, ids);
  }
  const { tasks } = joinTasks({ beans, unreadable: [] }, activity);
  return tasks.flatMap(({ bean, ...task }) => (bean ? { ...task, bean } : []));
}

/** Git stores no empty folder, so a missing one is not an error. But it may be a mistyped path. */
export function warnIfNoFolder({ progress }: Context, { root, displayRoot, configPath }: Store): void {
  if (existsSync(root)) return;
  const add = sparseCheckoutCommand(root);
  const remedy = add ? `add it to this sparse checkout with \`${add}\`` : `correct beans.path in ${configPath}`;
  progress.warn(`there is no folder ${displayRoot} yet; if the store has beans, ${remedy}`);
}

/** The command that checks a folder out, if the working tree that it belongs to may be sparse. It starts no process. */
export function sparseCheckoutCommand(folder: string): string | undefined {
  const location = locateGit(folder);
  if (location === undefined || !existsSync(join(location.gitDirectory, "info/sparse-checkout"))) return undefined;
  return `git -C ${shellWord(location.top)} sparse-checkout add ${shellWord(slashPath(location.top, folder))}`;
}
