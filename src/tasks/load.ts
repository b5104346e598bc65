// Loading the view. `list` and `show` start here, so the ledger's code is imported only once it is needed.

import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  type Bean,
  candidateIds,
  fileFaults,
  findStore,
  lookUpBean,
  readListing,
  type Store,
  type StoreContents,
  type StoreListingOptions,
} from "#beans";
import { locateGit } from "#git";
import { type Context, oneLine, shellWord, slashPath } from "#system";
import { loadElsewhere } from "./standing/elsewhere.ts";
import { loadRecords } from "./standing/load-records.ts";
import { applyEpics, applyRecords, withStandings } from "./standing/standing.ts";
import { findBeanAnywhere } from "./store/find-bean.ts";
import { joinTasks, NO_ACTIVITY, type Task } from "./view.ts";

/** Every bean of the store with its true state, and a warning for each file that is at fault. */
export async function loadBeans(
  context: Context,
  store: Store,
  options: StoreListingOptions = {},
): Promise<StoreContents> {
  const files = readListing(store, options);
  for (const { message, hint } of fileFaults(store, files)) context.progress.warn(oneLine(`${message}; ${hint}`));
  const joined = await withStandings(store, files);
  // Where every bean so far is on its own branch, only a sparse checkout has anything to mend.
  if (joined.beans.length === 0 || sparseCheckoutCommand(store.root)) warnIfNoFolder(context, store);
  return joined;
}

/** The beans that `inputs` name, in that order, each with its true state, handoffs, revisions and runs. */
export async function loadTasks(context: Context, inputs: readonly string[]): Promise<(Task & { bean: Bean })[]> {
  const store = findStore(context);
  const idsOf = (input: string): string[] => candidateIds(input, store?.prefix ?? "");
  const records = await loadRecords(context, inputs.flatMap(idsOf));
  const beans: Bean[] = [];
  const elsewhere: Bean[] = [];
  for (const input of inputs) {
    const candidates = idsOf(input);
    const here = store && lookUpBean(store, candidates);
    const [copy] = here || !store ? [] : await loadElsewhere(store, records, (id) => candidates.includes(id));
    if (copy?.branch) {
      context.progress.say(`${copy.id} is not in this working tree, so this is the bean on ${copy.branch}.`);
      elsewhere.push(copy);
    }
    beans.push(here ?? (copy?.branch ? copy : await findBeanAnywhere(context, input)));
  }
  applyRecords(context, beans, { records, elsewhere });
  if (store) await applyEpics(store, beans, records);
  const ids = [...new Set(beans.map(({ id }) => id))];
  let activity = NO_ACTIVITY;
  if (ids.some((id) => records.active.includes(id))) {
    const [{ openLedger }, { loadActivity }] = await Promise.all([
      import("../ledger/ledger.ts"),
      import("./activity.ts"),
    ]);
    activity = await loadActivity(await openLedger(context), ["handoffs", "revisions", "runs"], ids);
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
