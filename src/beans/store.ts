import { dirname, join, resolve } from "node:path";
import { locateGit, lockPath, statePath } from "#git";
import {
  askProgram,
  BatonError,
  type Context,
  keepOwnError,
  realPath,
  sha256,
  slashPath,
  withLock,
  writeAtomically,
} from "#system";
import { readStoreConfig, type StoreConfig } from "./config.ts";
import { type BeanDocument, readDocument } from "./file/document.ts";
import { decodeWithLf } from "./file/encoding.ts";
import { hasFrontMatter } from "./file/front-matter.ts";
import { candidateIds, hasIdInName } from "./file/name.ts";
import { listFiles, listFilesByPrefix, readStoreFile, type StoreFile } from "./folder.ts";
import { findConfigFile, findRoot } from "./location.ts";
import type { BeanStanding } from "./standing.ts";

/** With this many beans, the code that reads them is worth compiling early. */
const LARGE_STORE = 500;

export interface Store extends Omit<StoreConfig, "path"> {
  /** Absolute, with links resolved. It may not exist yet. */
  root: string;
  /** The `.beans.yml` in use. */
  configPath: string | undefined;
  /** `root` relative to where the command runs, for messages. */
  displayRoot: string;
  context: Context;
}

export interface Bean {
  id: string;
  /** Relative to the store's root, with forward slashes. */
  path: string;
  bytes: Uint8Array;
  document: BeanDocument;
  /** The file's mtime, for a bean that came from disk. It stands in for times that the front matter lacks. */
  modified?: Date;
  /** Set if the cache has it, which saves reading `bytes`. */
  etag?: string | undefined;
  /** Set for a bean that has a relay, by the commands that show state. */
  standing?: BeanStanding;
}

export interface UnreadableFile {
  id: string;
  path: string;
  error: BatonError;
}

export interface StoreContents {
  /** Includes conflicted beans, and every file of a duplicated id. */
  beans: Bean[];
  unreadable: UnreadableFile[];
}

export function findStore(context: Context): Store | undefined {
  const configPath = findConfigFile(context);
  const { path, ...config } = readStoreConfig(configPath, context.progress);
  const root = findRoot(context, configPath === undefined ? undefined : resolve(dirname(configPath), path));
  if (root === undefined) return undefined;
  const displayRoot = slashPath(realPath(context.directory), root);
  return { ...config, root, configPath, displayRoot, context };
}

export function openStore(context: Context): Store {
  const store = findStore(context);
  if (store !== undefined) return store;
  throw new BatonError("NO_BEANS_DIR", `there is no bean store in ${context.directory} or above it`, {
    hint: "`baton init` makes one",
  });
}

/** Every write to the store happens inside this. Not re-entrant. */
export function withStoreLock<T>(store: Store, work: () => T | Promise<T>): Promise<T> {
  return withLock(lockPathOf(store), work);
}

/** The path depends on the store and not on the current directory, so that every writer takes the same lock. */
export function lockPathOf(store: Store): string {
  return storeStatePath(store, "lock");
}

/** The path of a lock or a cache for this store, outside the working tree. */
export function storeStatePath(store: Store, kind: "lock" | "beans" | "bodies"): string {
  const location = locateGit(store.root);
  const name = `${kind === "lock" ? "store" : kind}-${sha256(store.root).slice(0, 16)}`;
  if (location !== undefined) return kind === "lock" ? lockPath(location, name) : statePath(location, "cache", name);
  return join(store.context.settings.cacheHome, kind === "lock" ? `${name}.lock` : `cache/${name}`);
}

/** Call it under the store's lock. */
export function saveBean(store: Store, { path, bytes }: Pick<Bean, "path" | "bytes">): void {
  // Renaming over a link would replace the link, and leave the bean behind it as it was.
  writeAtomically(realPath(join(store.root, path)), bytes, { locked: true });
}

/** The name that messages use for the file at `path` in the store. */
export function displayPath(store: Store, path: string): string {
  return store.displayRoot === "" ? path : `${store.displayRoot}/${path}`;
}

/** Absolute paths. More than one means that the id is duplicated. */
export function pathsWithId(store: Store, fullId: string): string[] {
  return filesWithId(store, listFilesByPrefix(store.root, [fullId]), fullId).map((file) => join(store.root, file.path));
}

/** `input` is an id, with or without the prefix. No other bean is parsed. */
export function findBean(store: Store, input: string): Bean {
  const bean = lookUpBean(store, candidateIds(input, store.prefix));
  if (bean !== undefined) return bean;
  throw missingBeanError(input);
}

export function missingBeanError(input: string, hint = "`baton list` shows the ids"): BatonError {
  return new BatonError("NOT_FOUND", `there is no bean "${input}"`, { hint });
}

/** The bean with the first of these full ids that the store has. */
export function lookUpBean(store: Store, fullIds: readonly string[]): Bean | undefined {
  const files = listFilesByPrefix(store.root, fullIds);
  for (const id of fullIds) {
    const found = filesWithId(store, files, id);
    if (found.length > 1) throw duplicateIdError(store, id, found);
    if (found[0] !== undefined) return readBean(store, found[0]);
  }
  return undefined;
}

/** The readable beans that have one of these full ids. */
export function lookUpBeans(store: Store, fullIds: ReadonlySet<string>): Bean[] {
  const files = listFiles(store.root).filter(({ id }) => fullIds.has(id));
  return readBeans(store, files, (file) => readBean(store, file)).beans;
}

/** From the files' names alone. */
export function idsInStore(store: Store): Set<string> {
  return new Set(listFiles(store.root).map(({ id }) => id));
}

export function readAllBeans(store: Store): StoreContents {
  return readBeans(store, listFiles(store.root).sort(byPath), (file) => readBean(store, file));
}

export function readBeans(store: Store, files: readonly StoreFile[], read: (file: StoreFile) => Bean): StoreContents {
  const contents: StoreContents = { beans: [], unreadable: [] };
  // A bytecode build starts with a JIT that is slow to step in (`scripts/build.ts`). A long loop needs the usual one.
  if (files.length >= LARGE_STORE) Bun.unsafe.setJITPolicy(1);
  let count = 0;
  for (const file of files) {
    if (++count % 4096 === 0) store.context.progress.doing(`Reading bean ${count} of ${files.length}`);
    try {
      if (isBean(store, file)) contents.beans.push(read(file));
    } catch (error) {
      contents.unreadable.push({ id: file.id, path: file.path, error: keepOwnError(error) });
    }
  }
  store.context.progress.doing();
  return contents;
}

export function duplicateIdError(store: Store, id: string, files: readonly { path: string }[]): BatonError {
  const paths = files.map((file) => displayPath(store, file.path));
  return new BatonError("DUPLICATE_ID", `${files.length} files have the id ${id}: ${paths.join(" and ")}`, {
    hint: "`baton reid PATH` gives the duplicate a new id and scraps it; to keep it open, rename its file instead",
  });
}

function filesWithId(store: Store, files: readonly StoreFile[], id: string): StoreFile[] {
  return files.filter((file) => file.id === id && isBean(store, file)).sort(byPath);
}

function isBean(store: Store, file: StoreFile): boolean {
  if (hasIdInName(file.baseName, store.prefix)) return true;
  return hasFrontMatter(decodeWithLf(readStoreFile(store.root, file, displayPath(store, file.path)).bytes));
}

export function readBean(store: Store, file: StoreFile): Bean {
  const name = displayPath(store, file.path);
  const { bytes, modified } = readStoreFile(store.root, file, name);
  const document = readDocument(bytes, name, () => mergeBaseText(store, file));
  document.conflictLine ??= fencedConflictLine(store, file, bytes);
  return { id: file.id, path: file.path, bytes, document, modified };
}

/** Conflict markers in a code fence may be an example, so this asks git whether the file is unmerged. */
function fencedConflictLine(store: Store, file: StoreFile, bytes: Buffer): number | undefined {
  const offset = bytes.indexOf("\n<<<<<<< ");
  if (offset === -1 || unmergedStages(store, file) === "") return undefined;
  return bytes.toString("latin1", 0, offset).split("\n").length + 1;
}

/** The version that both sides of a merge began from, while git has the file as unmerged. */
function mergeBaseText(store: Store, file: StoreFile): string | undefined {
  const id = /^\d+ (\w+) 1\t/m.exec(unmergedStages(store, file))?.[1];
  return id && decodeWithLf(askGit(store, ["cat-file", "blob", id]));
}

function unmergedStages(store: Store, { path }: StoreFile): string {
  return askGit(store, ["--literal-pathspecs", "ls-files", "--unmerged", "--", join(store.root, path)]).toString();
}

/** Git's output, which is empty outside a repository, and where git fails. */
function askGit(store: Store, args: readonly string[]): Buffer {
  // git runs at the top: inside the store, it could mistake committed files for a repository and obey their config.
  const top = locateGit(store.root)?.top;
  if (top === undefined) return Buffer.alloc(0);
  try {
    return askProgram(["git", ...args], { directory: top, environment: store.context.childEnvironment });
  } catch (error) {
    const { message } = keepOwnError(error);
    store.context.progress.warn(`a bean has conflict markers, and git did not say whether it is unmerged: ${message}`);
    return Buffer.alloc(0);
  }
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}
