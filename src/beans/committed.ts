// Reads beans from a commit or a tree, instead of the working directory.
import { posix } from "node:path";
import { type GitPlace, isObjectId, listFiles, readBlob, type TreeEntry } from "#git";
import { readDocument } from "./file/document.ts";
import { hasIdInName, idOfFileName } from "./file/name.ts";
import type { Bean } from "./store.ts";

export interface CommittedBean extends Bean {
  /** Its path is relative to the top of the repository. */
  file: TreeEntry;
  commit: string;
}

/** A bean's place in a repository. */
export interface BeanLocation {
  id: string;
  store: string;
}

/**
 * The last listing is kept, because a command asks for the same one several times, and `status` once for each relay.
 */
let lastListing: { key: string; byId: Map<string, TreeEntry[]> } | undefined;

export async function filesOfBean(place: GitPlace, commit: string, { id, store }: BeanLocation): Promise<TreeEntry[]> {
  const key = `${place.top} ${commit} ${store}`;
  let byId = isObjectId(commit) && lastListing?.key === key ? lastListing.byId : undefined;
  byId ??= Map.groupBy(await listFiles(place, commit, store), ({ path }) =>
    idOfFileName(path.slice(path.lastIndexOf("/") + 1)),
  );
  lastListing = { key, byId };
  return byId.get(id)?.filter(({ mode, path }) => mode.startsWith("100") && isInStore(store, path)) ?? [];
}

/** Decides by the path alone, so that telling a bean from a README reads no file. */
export function isBeanFile({ store, prefix }: { store: string; prefix: string }, path: string): boolean {
  const name = posix.basename(path);
  return isInStore(store, path) && (hasIdInName(name, prefix) || (store !== "." && !/^[A-Z_]+\.md$/.test(name)));
}

function isInStore(store: string, path: string): boolean {
  // This excludes both hidden folders and `../`, which leads out of the store.
  return path.endsWith(".md") && !/(^|\/)\.[^/]*\//.test(posix.relative(`/${store}`, `/${path}`));
}

export async function readCommitted(
  place: GitPlace,
  file: TreeEntry,
  { id, store, commit }: BeanLocation & { commit: string },
): Promise<CommittedBean> {
  const bytes = (await readBlob(place, file.id)) ?? Buffer.alloc(0);
  const path = posix.relative(`/${store}`, `/${file.path}`);
  return { id, path, bytes, document: readDocument(bytes, file.path), file, commit };
}

/** The first file with the id, if there is one. */
export async function beanAt(place: GitPlace, commit: string, bean: BeanLocation): Promise<CommittedBean | undefined> {
  const [file] = await filesOfBean(place, commit, bean);
  return file && readCommitted(place, file, { ...bean, commit });
}
