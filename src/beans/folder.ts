// The files under a store's directory, before any is parsed.
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { BatonError, messageOf, systemCode } from "../system/error.ts";
import { isInside, unlessMissing } from "../system/files.ts";
import { checkBeanSize } from "./document.ts";
import { idOfFileName } from "./name.ts";

export interface StoreFile {
  id: string;
  baseName: string;
  /** Relative to the store, with forward slashes. */
  path: string;
  linked: boolean;
}

/** Every markdown file at any depth. As in `beans`, dot-folders and links to folders are not entered. */
export function listFiles(root: string, isWanted: (baseName: string) => boolean = () => true): StoreFile[] {
  const files: StoreFile[] = [];
  const folders = [""];
  for (const folder of folders) {
    for (const entry of unlessMissing(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? []) {
      const { name } = entry;
      if (entry.isDirectory()) {
        if (!name.startsWith(".")) folders.push(`${folder}${name}/`);
        // Emacs keeps a lock, and macOS a resource fork, under such a name beside the file itself.
      } else if (isWanted(name) && name.endsWith(".md") && !name.startsWith(".#") && !name.startsWith("._")) {
        files.push({ id: idOfFileName(name), baseName: name, path: folder + name, linked: entry.isSymbolicLink() });
      }
    }
  }
  return files;
}

/** `name` is what messages call the file. */
export function readStoreFile(root: string, file: StoreFile, name: string): { bytes: Buffer; modified: Date } {
  try {
    const path = file.linked ? realpathSync(join(root, file.path)) : `${root}/${file.path}`;
    if (file.linked && !isInside(root, path)) throw notRead(name, "is a link that leads out of the store");
    const status = statSync(path);
    if (!status.isFile()) throw notRead(name, "is not a regular file");
    checkBeanSize(status.size, name);
    return { bytes: readFileSync(path), modified: status.mtime };
  } catch (error) {
    if (error instanceof BatonError || systemCode(error) === undefined) throw error;
    throw new BatonError("FILE_ERROR", `${name} cannot be read: ${messageOf(error)}`, {
      hint: "check the file's permissions, and where it leads if it is a link",
    });
  }
}

function notRead(name: string, reason: string): BatonError {
  return new BatonError("INVALID_BEAN", `${name} ${reason}`, { hint: "put the bean's own file in its place" });
}

/** Tells whether a file has an id, in any letter case. */
export function idsTakenIn(root: string): (id: string) => boolean {
  const names: string[] = [];
  listFiles(root, (name) => names.push(name) < 0);
  const all = `/${names.join("/")}`.toLowerCase();
  return (id) =>
    all.includes(`/${id.toLowerCase()}`) && names.some((name) => idOfFileName(name).toLowerCase() === id.toLowerCase());
}
