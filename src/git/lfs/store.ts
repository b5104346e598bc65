// An LFS store is the folder in which git-lfs keeps a repository's objects, each under its SHA-256.
import { copyFileSync, linkSync, mkdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { randomToken, removePath, renamePath, unlessMissing, unlessSystemError } from "#system";
import { type GitPlace, git, gitOrUndefined } from "../run.ts";
import { type LfsPointer, parseLfsPointer } from "./pointers.ts";

const PIECE_BYTES = 8 * 1024 * 1024;

export async function lfsStoreOf(place: GitPlace): Promise<string> {
  const [common, configured] = await Promise.all([
    git(place, ["rev-parse", "--git-common-dir"]),
    gitOrUndefined(place, ["config", "lfs.storage"]),
  ]);
  return resolve(place.top, common, configured || "lfs");
}

export function lfsObjectPath(store: string, oid: string): string {
  return join(store, "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
}

export function hasLfsObject(store: string, { oid, size }: LfsPointer): boolean {
  return unlessMissing(() => statSync(lfsObjectPath(store, oid)))?.size === size;
}

export function lackingIn(store: string, pointers: readonly LfsPointer[]): LfsPointer[] {
  return pointers.filter((pointer) => !hasLfsObject(store, pointer));
}

/** `write` makes a temporary file, so that the store never has half of an object. */
export async function addLfsObject(store: string, oid: string, write: (file: string) => unknown): Promise<void> {
  const path = lfsObjectPath(store, oid);
  const temporary = join(store, "tmp", `baton-${randomToken(6)}`);
  for (const file of [path, temporary]) mkdirSync(dirname(file), { recursive: true });
  try {
    await write(temporary);
    renamePath(temporary, path);
  } finally {
    removePath(temporary, { force: true });
  }
}

/** Copies the objects that `from` has and `to` lacks. They never change, so a hard link does where one can be made. */
export async function copyLfsObjects(
  pointers: readonly LfsPointer[],
  { from, to }: Record<"from" | "to", string>,
): Promise<void> {
  for (const { oid } of lackingIn(to, pointers).filter((pointer) => hasLfsObject(from, pointer))) {
    const source = lfsObjectPath(from, oid);
    await addLfsObject(
      to,
      oid,
      (file) => unlessSystemError(() => linkSync(source, file) ?? true) ?? copyFileSync(source, file),
    );
  }
}

/** The file with the content that `blob` stands for. Undefined if `blob` is no pointer, or its object is not here. */
export async function lfsContentOf(place: GitPlace, blob: Buffer | undefined): Promise<string | undefined> {
  const pointer = parseLfsPointer(blob, "");
  if (pointer === undefined) return undefined;
  const store = await lfsStoreOf(place);
  return hasLfsObject(store, pointer) ? lfsObjectPath(store, pointer.oid) : undefined;
}

/** Reads a file that may be too large for memory. Each piece repeats the last `overlap` bytes of the one before. */
export async function* piecesOf(path: string, overlap = 0): AsyncGenerator<Buffer> {
  const file = Bun.file(path);
  for (let start = 0; start < file.size; start += PIECE_BYTES)
    yield Buffer.from(await file.slice(Math.max(0, start - overlap), start + PIECE_BYTES).arrayBuffer());
}

/** Whether the working file at `path` holds all or the beginning of the content that `blob` points to. */
export async function beginsLfsContent(place: GitPlace, path: string, blob: Buffer | undefined): Promise<boolean> {
  const content = await lfsContentOf(place, blob);
  const file = join(place.top, path);
  if (content === undefined || !unlessMissing(() => statSync(file))?.isFile()) return false;
  const whole = piecesOf(content);
  for await (const have of piecesOf(file))
    if (!(await whole.next()).value?.subarray(0, have.length).equals(have)) return false;
  return true;
}
