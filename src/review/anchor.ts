import { resolve } from "node:path";
import { isTreePath, readBlobs } from "#git";
import type { Ledger } from "#ledger";
import { BatonError, plural, realPath, slashPath, usageError } from "#system";
import { fetchRevisionTrees, type Revision } from "./catalogue.ts";
import type { ReviewTarget } from "./events.ts";
import { briefId } from "./ids.ts";

export interface Anchor {
  file: string | undefined;
  startLine: number | undefined;
  endLine: number | undefined;
  side: "old" | "new" | undefined;
}

/** The file or lines that the flags name, which must exist in the revision's snapshot. */
export async function resolveAnchor(
  ledger: Ledger,
  revision: Revision,
  { file, startLine, endLine, side }: Anchor,
): Promise<ReviewTarget> {
  if (endLine !== undefined && startLine === undefined) throw usageError("--end-line needs --start-line", "give both");
  if (file === undefined) {
    if (startLine === undefined && side === undefined) return { kind: "revision" };
    throw usageError(`--${startLine === undefined ? "side" : "start-line"} needs --file`, "name the file");
  }
  const { repository, context } = ledger;
  const { from, to } = await fetchRevisionTrees(ledger, revision);
  const wantedSide = side ?? (startLine === undefined ? "either" : "new");
  const sides = { old: [from], new: [to], either: [to, from] }[wantedSide];
  const fromHere = slashPath(repository.top, resolve(realPath(context.directory), file));
  const candidates = [file.replace(/^(\.\/)+/, ""), fromHere]
    .filter(isTreePath)
    .flatMap((path) => sides.map((tree) => ({ path, tree })));
  const names = candidates.map(({ path, tree }) => `${tree}:${path}`);
  const blobs = await readBlobs(repository, names);
  const index = blobs.findIndex((blob) => blob !== undefined);
  const filePath = candidates[index]?.path;
  const content = blobs[index];
  const name = briefId("rev", revision.id);
  if (filePath === undefined || content === undefined) {
    throw badAnchor(
      `${name} has no file ${file}${sides.length === 1 ? ` on its ${side ?? "new"} side` : ""}`,
      `give its path from the top, and --side old for what was removed; \`baton review diff ${name}\` shows the change`,
    );
  }
  if (startLine === undefined) return { kind: "file", filePath };
  if (content.subarray(0, 8000).includes(0))
    throw badAnchor(`${filePath} is binary, and has no lines`, "leave out --start-line");
  const last = endLine ?? startLine;
  if (last < startLine)
    throw badAnchor(`--end-line ${last} is before --start-line ${startLine}`, "give the lower line first");
  const lines = content.toString("latin1").match(/[^\n]*\n|[^\n]+/g)?.length ?? 0;
  if (last <= lines) return { kind: "range", filePath, side: side ?? "new", startLine, endLine: last };
  const problem = `${filePath} has ${plural(lines, "line")} in ${name}, so there is no line ${last}`;
  throw badAnchor(problem, "count the lines as they were captured");
}

function badAnchor(message: string, hint: string): BatonError {
  return new BatonError("INVALID_ANCHOR", message, { hint });
}
