// Lists and reads the files in a store's directory, without parsing them.
import { lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { BatonError, isInside, messageOf, systemCode, unlessMissing } from "#system";
import { checkBeanSize } from "./file/document.ts";
import { idOfFileName } from "./file/name.ts";

export interface StoreFile {
  id: string;
  baseName: string;
  /** Relative to the store, with forward slashes. */
  path: string;
  isSymlink: boolean;
}

/** Every markdown file at any depth. As in `beans`, dot-folders and links to folders are not entered. */
export function listFiles(root: string): StoreFile[] {
  const files: StoreFile[] = [];
  const folders = [""];
  for (const folder of folders) {
    for (const entry of unlessMissing(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? []) {
      const { name } = entry;
      if (!entry.isDirectory()) {
        if (isMarkdown(name)) files.push(toStoreFile(folder, name, entry));
      } else if (!name.startsWith(".")) folders.push(`${folder}${name}/`);
    }
  }
  return files;
}

/**
 * The markdown files whose names begin with one of `prefixes`. In a large store it takes half the time of `listFiles`.
 */
export function listFilesByPrefix(root: string, prefixes: readonly string[]): StoreFile[] {
  const found = listNames(root).flatMap(({ folder, names }) =>
    [...new Set(prefixes.flatMap((prefix) => names.filter((name) => name.startsWith(prefix))))]
      .filter(isMarkdown)
      .flatMap((name) => {
        const status = lstatSync(join(root, folder, name), { throwIfNoEntry: false });
        return status === undefined || status.isDirectory() ? [] : toStoreFile(folder, name, status);
      }),
  );
  // `listNames` skips a folder whose name ends in .md, so a miss needs the full walk.
  if (found.length > 0) return found;
  return listFiles(root).filter(({ baseName }) => prefixes.some((prefix) => baseName.startsWith(prefix)));
}

/** Returns a function that tells whether any file has an id, ignoring letter case. */
export function takenIdChecker(root: string): (id: string) => boolean {
  const names = listNames(root).flatMap((each) => each.names);
  return (id) => {
    const start = new RegExp(`^${RegExp.escape(id)}`, "i");
    return names.some((name) => start.test(name) && idOfFileName(name.toLowerCase()) === id.toLowerCase());
  };
}

function listNames(root: string, folder = ""): { folder: string; names: string[] }[] {
  const names = unlessMissing(() => readdirSync(join(root, folder))) ?? [];
  const inner = names.filter(
    (name) =>
      !name.endsWith(".md") &&
      !name.startsWith(".") &&
      lstatSync(join(root, folder, name), { throwIfNoEntry: false })?.isDirectory(),
  );
  return [{ folder, names }, ...inner.flatMap((name) => listNames(root, `${folder}${name}/`))];
}

/** Skips the lock files of Emacs (`.#a.md`) and the resource forks of macOS (`._a.md`). */
function isMarkdown(name: string): boolean {
  return name.endsWith(".md") && !name.startsWith(".#") && !name.startsWith("._");
}

function toStoreFile(folder: string, name: string, kind: { isSymbolicLink(): boolean }): StoreFile {
  return { id: idOfFileName(name), baseName: name, path: folder + name, isSymlink: kind.isSymbolicLink() };
}

/** `name` is the file's name in error messages. */
export function readStoreFile(root: string, file: StoreFile, name: string): { bytes: Buffer; modified: Date } {
  try {
    const path = file.isSymlink ? realpathSync(join(root, file.path)) : `${root}/${file.path}`;
    if (file.isSymlink && !isInside(root, path)) throw notABeanFileError(name, "is a link that leads out of the store");
    const status = statSync(path);
    if (!status.isFile()) throw notABeanFileError(name, "is not a regular file");
    checkBeanSize(status.size, name);
    return { bytes: readFileSync(path), modified: status.mtime };
  } catch (error) {
    if (error instanceof BatonError || systemCode(error) === undefined) throw error;
    throw new BatonError("FILE_ERROR", `${name} cannot be read: ${messageOf(error)}`, {
      hint: "check the file's permissions, and where it leads if it is a link",
    });
  }
}

function notABeanFileError(name: string, reason: string): BatonError {
  return new BatonError("INVALID_BEAN", `${name} ${reason}`, { hint: "put the bean's own file in its place" });
}
