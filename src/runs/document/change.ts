// The uncertified change. It is read from the stop's snapshot and never stored in an event, so a purge removes it.
import { isTestFile } from "#checks";
import {
  type DiffRange,
  type FileChange,
  fileChanges,
  filePatches,
  type GitPlace,
  hasCommit,
  readBlobs,
  shortId,
} from "#git";
import { fetchSnapshotIfMissing, hasSnapshot } from "#ledger";
import { code, fenced } from "#markdown";
import { decodeText, ignoreOwnError, oneLine, redact, stripControls } from "#system";
import type { RunLog } from "../log.ts";
import { currentStep, lastStepCommit } from "../state.ts";
import type { Shortener } from "./brevity.ts";

export interface UncertifiedChange {
  /** Edits to tests come first, and new tests last. `diff` is redacted, and is left out for a file that is binary or too large. */
  files: (FileChange & { diff: string[] | undefined })[];
  /** The target's commit that the files are compared with, where that was merged into them. */
  merged: string | undefined;
}

const SHORT = { lines: 40, files: 8 };
/** What `--full` still leaves to git. */
const MAX_READ = { files: 200, lines: 2000, totalLines: 200_000 };

/** Undefined if there is no such work, or this clone cannot get it. */
export async function loadUncertifiedChange(
  { ledger, run }: RunLog,
  { mayFetch = false, full = false } = {},
): Promise<UncertifiedChange | undefined> {
  const { repository } = ledger;
  const { stop } = run;
  const to = stop?.uncertified?.snapshot;
  if (stop === undefined || to === undefined || stop.disposition === "discard") return undefined;
  const isHere = mayFetch
    ? await fetchSnapshotIfMissing(ledger, [{ commit: to, actor: stop.actor }]).catch(ignoreOwnError)
    : await hasSnapshot(ledger, to);
  const start = lastStepCommit(run);
  if (!isHere || !(await hasCommit(repository, start))) return undefined;
  // What a merge of the target brought is other people's work.
  const target = currentStep(run)?.bean?.merged;
  const merged = target && (await hasCommit(repository, target)) ? target : undefined;
  const range = { from: merged ?? start, to };
  const own = new Set(stop.uncertified?.paths);
  const changes = (await fileChanges(repository, range)).filter(({ path }) => !merged || own.has(path));
  const isSmall = changes.reduce((sum, { added, removed }) => sum + added + removed, 0) <= MAX_READ.totalLines;
  const patches = isSmall ? await readHunks(repository, range, { changes, full }) : undefined;
  const sorted = changes.toSorted((a, b) => rank(a) - rank(b));
  const limit = full ? MAX_READ : SHORT;
  const files = [];
  for (const [index, file] of sorted.entries()) {
    const lines = patches?.get(file.path) ?? [];
    const isShown = lines.length > 0 && index < limit.files && file.added + file.removed <= limit.lines;
    const versions = isShown
      ? await readBlobs(repository, [`${range.from}:${file.oldPath}`, `${to}:${file.path}`])
      : [];
    files.push({ ...file, diff: isShown ? screenDiff(file.path, lines, versions) : undefined });
  }
  return { files, merged };
}

/** The lines of each file's hunks. If they would not all fit on the page, they have less context. */
async function readHunks(
  place: GitPlace,
  range: DiffRange,
  { changes, full }: { changes: readonly FileChange[]; full: boolean },
): Promise<Map<string, string[]>> {
  const read = async (context: number): Promise<Map<string, string[]>> =>
    new Map(
      (await filePatches(place, range, { context })).map(({ path, patch }) => [
        path,
        /\n(@@ .*)/s.exec(patch)?.[1]?.split("\n") ?? [],
      ]),
    );
  const wide = await read(3);
  const short = changes.filter(({ added, removed }) => added + removed <= SHORT.lines);
  const length = short.reduce((sum, { path }) => sum + 1 + (wide.get(path)?.length ?? 0), 0);
  return full || length <= SHORT.lines ? wide : read(1);
}

function rank(file: FileChange): number {
  if (!changesTest(file)) return 1;
  return file.status === "added" ? 2 : 0;
}

/** Secrets are looked for in the whole file, since a hunk may begin in the middle of a key. */
function screenDiff(path: string, lines: readonly string[], versions: readonly (Buffer | undefined)[]): string[] {
  const secrets = versions
    .flatMap((blob) => (blob ? redact(stripControls(decodeText(blob)), { path }).removed : []))
    .flatMap(({ secret }) => secret.split("\n").map((part) => part.trim()))
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  return lines
    .filter((line) => line !== "" && !line.startsWith("\\"))
    .map((line) => {
      // After the numbers, git quotes the start of some earlier line, and may cut a secret there in two.
      if (line.startsWith("@@ ")) return line.slice(0, line.indexOf(" @@") + 3);
      return secrets.reduce((text, secret) => text.replaceAll(secret, "[redacted]"), stripControls(line));
    });
}

export function changeValues({ files, merged }: UncertifiedChange, cut: Shortener): object | undefined {
  const listed = cut.some(files, SHORT.files);
  let room = cut.isWhole ? Number.POSITIVE_INFINITY : SHORT.lines;
  const shown = listed.filter(({ diff }) => {
    if (diff === undefined || diff.length >= room) return false;
    room -= diff.length + 1;
    return true;
  });
  cut.hasCut ||= files.some((file) => file.added + file.removed > 0 && !shown.includes(file));
  const nameOf = (path: string): string => oneLine(redact(path).text);
  const lines = shown.flatMap(({ path, diff = [] }) => [`--- ${nameOf(path)}`, ...diff]);
  return files.length === 0
    ? undefined
    : {
        merged: merged && shortId(merged),
        list: listed.map((file) => ({
          path: code(cut.text(nameOf(file.path), 8)),
          size: file.binary ? "binary" : `+${file.added} −${file.removed}`,
          [file.status]: true,
          isTest: changesTest(file),
        })),
        more: files.length - listed.length,
        leavesTests: !files.some(changesTest),
        diff: shown.length > 0 && fenced(cut.quoted(lines.join("\n"), SHORT.lines), "diff"),
        isPart: shown.length < files.length,
      };
}

function changesTest({ path, oldPath }: FileChange): boolean {
  return isTestFile(path) || isTestFile(oldPath);
}
