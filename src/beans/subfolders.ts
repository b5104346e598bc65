// Finding a store that is in another folder of the repository, as in a monorepo.

import { join, posix } from "node:path";
import { gitList, locateGit } from "#git";
import {
  BatonError,
  type Context,
  ignoreOwnError,
  isDirectory,
  realPath,
  shellWord,
  silent,
  slashPath,
  unlessOwnError,
} from "#system";
import { CONFIG_NAME } from "./config.ts";
import { candidateIds } from "./file/name.ts";
import { findStore, lookUpBean, type Store } from "./store.ts";

/**
 * The store that has the bean, or with no bean, the store to work with. That is the one here or above, and failing that,
 * the only such store in the repository.
 */
export async function findStoreInRepository(context: Context, bean?: string): Promise<Store | undefined> {
  const hasBean = (store: Store): boolean =>
    bean === undefined || lookUpBean(store, candidateIds(bean, store.prefix)) !== undefined;
  const here = findStore(context);
  const { beansConfig, beansPath } = context.settings;
  if ((here && hasBean(here)) || beansConfig !== undefined || beansPath !== undefined) return here;
  const found = (await storesInRepository(context)).filter(({ store }) => hasBean(store));
  if (found.length <= 1) return found[0]?.store ?? here;
  const folders = found.map(({ folder }) => slashPath(realPath(context.directory), folder) || ".");
  const problem =
    bean === undefined ? "there is no bean store here, and several" : `"${bean}" is a bean of several stores`;
  throw new BatonError("WHICH_STORE", `${problem} in this repository`, {
    details: folders.slice(0, 10),
    hint: `give a bean's whole id, or choose a store, as with \`-C ${shellWord(folders[0] ?? "")}\``,
  });
}

/** Each store that git sees, with the folder from which Baton finds it. One that cannot be read is skipped. */
export async function storesInRepository(context: Context): Promise<{ store: Store; folder: string }[]> {
  const top = locateGit(context.directory)?.top;
  if (top === undefined) return [];
  const patterns = [`:(glob)**/${CONFIG_NAME}`, ":(glob)**/.beans/*.md"];
  const args = ["ls-files", "--cached", "--others", "--exclude-standard", "-z", "--", ...patterns];
  const paths = await gitList({ context, top }, args);
  const folders = new Set(paths.map((path) => join(top, posix.dirname(path.replace(/(?<=\.beans)\/[^/]*$/, "")))));
  const stores = [...folders].filter(isDirectory).flatMap((folder) => {
    const store = unlessOwnError(() => findStore({ ...silent(context), directory: folder }));
    if (store === undefined) return [];
    return { store: { ...store, context, displayRoot: slashPath(realPath(context.directory), store.root) }, folder };
  });
  return stores.filter(({ store }, index) => stores.findIndex((each) => each.store.root === store.root) === index);
}

/** In a monorepo, the usual advice to make a store would make a second one. */
export async function pointToOtherStore(context: Context, error: BatonError): Promise<BatonError> {
  const folder = (await storesInRepository(context).catch(ignoreOwnError))?.[0]?.folder;
  if (folder === undefined) return error;
  const path = slashPath(realPath(context.directory), folder);
  return error.with({
    hint: `this repository has one in ${path}: run the command there, or add \`-C ${shellWord(path)}\``,
  });
}
