// Lists and reads the files in a store's directory, without parsing them.
import { lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join, sep } from "node:path";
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

/** The markdown files whose names begin with one of `prefixes`. */
export function listFilesByPrefix(root: string, prefixes: readonly string[]): StoreFile[] {
  const isWanted = ({ baseName }: StoreFile): boolean => prefixes.some((prefix) => baseName.startsWith(prefix));
  const found = listCandidates(root, prefixes.map(globFor)).filter(isWanted);
  // Bun's glob can skip a hidden file or a named pipe, so a miss needs the full walk.
  return found.length > 0 ? found : listFiles(root).filter(isWanted);
}

/** Returns a function that tells whether any file has an id, ignoring letter case. */
export function takenIdChecker(root: string): (id: string) => boolean {
  let allIds: Set<string> | undefined;
  return (id) => {
    const lower = id.toLowerCase();
    const anyCase = globFor(lower).replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
    // The first id is nearly always free. In a store so full that it is not, many more may be tried.
    if (allIds === undefined && listCandidates(root, [anyCase]).length === 0) return false;
    allIds ??= new Set(listFiles(root).map((file) => file.id.toLowerCase()));
    return allIds.has(lower);
  };
}

/** Matches every name that begins with `prefix`, and perhaps others. */
function globFor(prefix: string): string {
  return `${prefix}*`.replace(/[^\w.-]+/g, "*");
}

/** Like `listFiles`, for the names that match a glob. In a large store it takes half the time. */
function listCandidates(root: string, globs: readonly string[]): StoreFile[] {
  const pattern = `**/${globs.length === 1 ? globs[0] : `{${globs.join()}}`}.md`;
  const paths = unlessMissing(() => [...new Bun.Glob(pattern).scanSync({ cwd: root, onlyFiles: false })]) ?? [];
  return paths.flatMap((path) => {
    const name = basename(path);
    const status = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (status === undefined || status.isDirectory() || !isMarkdown(name)) return [];
    return toStoreFile(path.slice(0, -name.length).replaceAll(sep, "/"), name, status);
  });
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
