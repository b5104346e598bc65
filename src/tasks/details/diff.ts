// A diff that is fit for a page: bounded, and with likely secrets hidden.
import QuickLRU from "quick-lru";
import { type DiffRange, type FileChange, filePatches, type Repository } from "#git";
import { redactPatch } from "#system";

export interface ScreenedFile extends FileChange {
  /** Undefined where it is too long. */
  patch: string | undefined;
  /** The kinds of secret that are hidden, and the indexes of the patch's lines that had them. */
  hidden: { kinds: string[]; lines: number[] };
}

export interface ScreenedDiff {
  files: ScreenedFile[];
  /** Why some or all of the diff is missing. */
  omitted: string | undefined;
}

export const MAX_DIFFS = 30;
const MAX_DIFF_CHARACTERS = 300_000;

/** A served board is loaded again and again, and the diff between two objects never changes. */
const known = new QuickLRU<string, ScreenedDiff>({ maxSize: 2 * MAX_DIFFS });

export async function screenedDiff(
  repository: Repository,
  range: DiffRange,
  isLeftOut: (path: string) => boolean = () => false,
): Promise<ScreenedDiff> {
  const key = `${range.from} ${range.to}`;
  const diff = known.get(key) ?? screen((await filePatches(repository, range)).filter(({ path }) => !isLeftOut(path)));
  known.set(key, diff);
  return diff;
}

function screen(changes: readonly (FileChange & { patch: string })[]): ScreenedDiff {
  let room = MAX_DIFF_CHARACTERS;
  const files = changes.map((change): ScreenedFile => {
    if (change.patch.length > room) return { ...change, patch: undefined, hidden: { kinds: [], lines: [] } };
    room -= change.patch.length;
    // The page may be passed around, so it must not show a secret that kept the snapshot off the remote.
    const { text, kinds, hiddenLines } = redactPatch(change);
    return { ...change, patch: text, hidden: { kinds, lines: hiddenLines } };
  });
  const isCut = files.some(({ patch }) => patch === undefined);
  return { files, omitted: isCut ? "Some of this diff is too long for the page" : undefined };
}
