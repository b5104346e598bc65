// What this working tree remembers of its ignored files. The names are private, so the record never leaves `.git`.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { parseJson, readIfPresent, unlessSystemError, writeAtomically } from "#system";
import type { GitLocation } from "../locate.ts";
import { isWritable, statePath } from "../state-files.ts";

export interface IgnoreRecord {
  /** Each file that was seen ignored, and each folder with a slash at its end, with its `fileIdentity`. */
  ignored: Map<string, string>;
  /** Files that are work although a rule may match them: a run made them, or a snapshot brought them. */
  admitted: Set<string>;
  /** The run that the record has been kept for since it came to this tree, and the repositories nested here then. */
  run?: { id: string; nested: string[] } | undefined;
}

const MAX_ADMITTED = 20_000;

export function readIgnoreRecord(tree: GitLocation): IgnoreRecord {
  const schema = v.object({
    ignored: v.array(v.tuple([v.string(), v.string()])),
    admitted: v.array(v.string()),
    run: v.optional(v.object({ id: v.string(), nested: v.array(v.string()) })),
  });
  const { value } = parseJson(readIfPresent(statePath(tree, "ignored"))?.toString() ?? "", schema);
  return { ignored: new Map(value?.ignored), admitted: new Set(value?.admitted), run: value?.run };
}

export function writeIgnoreRecord(tree: GitLocation, { ignored, admitted, run }: IgnoreRecord): void {
  const path = statePath(tree, "ignored");
  const text = JSON.stringify({ ignored: [...ignored], admitted: [...admitted].slice(-MAX_ADMITTED), run });
  const before = readIfPresent(path)?.toString() ?? JSON.stringify({ ignored: [], admitted: [] });
  if (text !== before && isWritable(tree)) writeAtomically(path, text);
}

/** Notes that a snapshot has brought these files, so they are work whatever the ignore rules here say. */
export function admitFiles(tree: GitLocation, paths: readonly string[]): void {
  const record = readIgnoreRecord(tree);
  writeIgnoreRecord(tree, { ...record, admitted: new Set([...record.admitted, ...paths]) });
}

/** Notes that a run's check made these repositories, so that they do not count as work which the commit lacks. */
export function allowNestedRepositories(tree: GitLocation, paths: readonly string[]): void {
  if (paths.length === 0) return;
  const { run, ...record } = readIgnoreRecord(tree);
  if (run) writeIgnoreRecord(tree, { ...record, run: { ...run, nested: [...run.nested, ...paths] } });
}

/** What a file or folder keeps when it is renamed, or "" if it is missing. The time tells it from an inode's next user. */
export function fileIdentity({ top }: GitLocation, path: string): string {
  const status = unlessSystemError(() => lstatSync(join(top, path.replace(/\/$/, "")), { bigint: true }));
  return status ? `${status.ino}:${status.birthtimeNs || status.mtimeNs}` : "";
}
