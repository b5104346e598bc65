import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { structuredPatch } from "diff";
import { decodeWithLf, encodeLike, findStore } from "#beans";
import { gitOrUndefined, locateGit, topOrHere } from "#git";
import {
  BatonError,
  type Context,
  findProgram,
  isInside,
  plural,
  readIfPresent,
  realPath,
  unlessMissing,
  writeAtomically,
} from "#system";
import { AGENTS, setupFor } from "./agents.ts";
import type { FileEdit } from "./edits.ts";
import { githubSetup } from "./github.ts";

export const SETUP_TARGETS = [...AGENTS, "github"] as const;

export interface SetupChange {
  path: string;
  action: "create" | "update" | "unchanged" | "keep";
  /** The removed and added lines, each beginning with `-` or `+`. */
  diff: string[];
  /** Why a file is kept as it is. */
  reason?: string;
}

export async function installSetup(
  context: Context,
  tool: (typeof SETUP_TARGETS)[number],
  { dryRun, install }: { dryRun: boolean; install: string | undefined },
): Promise<{ changes: SetupChange[]; next: string }> {
  const { progress, settings, childEnvironment } = context;
  const top = realPath(topOrHere(context.directory));
  const { edits, next } = tool === "github" ? await githubSetup(context, top, install) : setupFor(tool, top);
  // Every edit is planned before any is written, so a file that cannot be read leaves the others as they were.
  const planned = Object.entries(edits).map(([path, edit]) => planEdit(top, path, edit));
  for (const { target, bytes } of dryRun ? [] : planned) if (bytes) writeAtomically(target, bytes);
  if (tool !== "github" && findProgram("baton", childEnvironment) === undefined)
    progress.warn(`these files call \`baton\`, which is not on PATH; put ${settings.executable} there`);
  if (findStore(context) === undefined) progress.warn("there is no bean store here yet; `baton init` makes one");
  const output =
    locateGit(top) && (await gitOrUndefined({ context, top }, ["check-ignore", "--", ...Object.keys(edits)]));
  const ignored = output ? output.split("\n") : [];
  if (ignored.length > 0)
    progress.warn(
      `git ignores ${plural(ignored.length, "file")} of these, such as ${ignored[0]}, so other clones will lack them`,
    );
  return { changes: planned.map(({ change }) => change), next };
}

function planEdit(
  top: string,
  path: string,
  edit: FileEdit,
): { change: SetupChange; target: string; bytes?: Uint8Array } {
  // A link is followed, since these files are often shared between tools, but never out of the project.
  const target = realPath(join(top, path));
  if (!isInside(top, target)) {
    throw new BatonError("FILE_ERROR", `${path} leads to ${target}, outside ${top}`, {
      hint: "replace the link with a file or folder of the project's own; nothing was written",
    });
  }
  for (let folder = dirname(target); folder !== top && isInside(top, folder); folder = dirname(folder)) {
    if (unlessMissing(() => statSync(folder))?.isDirectory() === false)
      throw new BatonError("FILE_ERROR", `${folder} is a file, and ${path} needs a folder there`, {
        hint: "move it aside; nothing was written",
      });
  }
  const stored = readIfPresent(target);
  const before = stored && decodeWithLf(stored);
  const after = edit(before, path);
  if (typeof after !== "string")
    return { target, change: { path, action: "keep", diff: [], reason: after.keepBecause } };
  if (after === before) return { target, change: { path, action: "unchanged", diff: [] } };
  const { hunks } = structuredPatch(path, path, before ?? "", after, "", "", { context: 0 });
  const diff = hunks.flatMap(({ lines }) => lines).filter((line) => /^[+-]/.test(line));
  return {
    target,
    bytes: encodeLike(stored ?? new Uint8Array(), after),
    change: { path, action: stored ? "update" : "create", diff },
  };
}
