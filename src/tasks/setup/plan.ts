// What `setup` would do to each file. Nothing here writes.
import { lstatSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { structuredPatch } from "diff";
import { decodeWithLf, encodeLike } from "#beans";
import { BatonError, isInside, namesIn, readIfPresent, realPath, unlessMissing, unlessOwnError } from "#system";
import { AGENTS, type SetupAgent, setupFor } from "./agents.ts";
import type { EditResult, FileEdit } from "./edits.ts";

export interface SetupChange {
  path: string;
  action: "create" | "update" | "remove" | "unchanged" | "keep";
  /** The removed and added lines, each beginning with `-` or `+`. */
  diff: string[];
  /** Why a file is kept as it is. */
  reason?: string;
}

export interface PlannedEdit {
  change: SetupChange;
  /** The file, with links resolved. */
  target: string;
  bytes?: Uint8Array;
}

export function planAddition(top: string, path: string, edit: FileEdit): PlannedEdit {
  const target = targetOf(top, path);
  for (let folder = dirname(target); folder !== top && isInside(top, folder); folder = dirname(folder)) {
    if (unlessMissing(() => statSync(folder))?.isDirectory() === false)
      throw new BatonError("FILE_ERROR", `${folder} is a file, and ${path} needs a folder there`, {
        hint: "move it aside; nothing was written",
      });
  }
  return planEdit(path, target, (before) => edit.add(before, path));
}

export function planRemoval(top: string, path: string, edit: FileEdit): PlannedEdit {
  const planned = planEdit(path, targetOf(top, path), (before) => before && edit.remove(before, path));
  if (!planned.bytes || decodeWithLf(planned.bytes) !== "") return planned;
  const isLinked = (name: string): boolean =>
    lstatSync(join(top, name)).isSymbolicLink() && realPath(join(top, name)) === planned.target;
  if (![path, ...namesIn(top)].some(isLinked))
    return { target: planned.target, change: { ...planned.change, action: "remove" } };
  // Deleting the file would break the link.
  return /\.jsonc?$/.test(path) ? { ...planned, bytes: Buffer.from("{}\n") } : planned;
}

/** The agents whose own settings in this project have a hook or an MCP entry from `setup`. */
export function agentsSetUp(top: string): SetupAgent[] {
  return AGENTS.filter((agent) =>
    Object.entries(setupFor(agent, top).own).some(([path, edit]) => {
      const action = unlessOwnError(() => planRemoval(top, path, edit))?.change.action;
      return action !== undefined && action !== "unchanged";
    }),
  );
}

/** A link is followed, since these files are often shared between tools, but never out of the project. */
function targetOf(top: string, path: string): string {
  const target = realPath(join(top, path));
  if (isInside(top, target)) return target;
  throw new BatonError("FILE_ERROR", `${path} leads to ${target}, outside ${top}`, {
    hint: "replace the link with a file or folder of the project's own; nothing was written",
  });
}

function planEdit(
  path: string,
  target: string,
  edit: (before: string | undefined) => EditResult | undefined,
): PlannedEdit {
  const stored = readIfPresent(target);
  const before = stored && decodeWithLf(stored);
  const after = edit(before);
  if (after === undefined || after === before) return { target, change: { path, action: "unchanged", diff: [] } };
  if (typeof after !== "string")
    return { target, change: { path, action: "keep", diff: [], reason: after.keepBecause } };
  const { hunks } = structuredPatch(path, path, before ?? "", after, "", "", { context: 0 });
  const diff = hunks.flatMap(({ lines }) => lines).filter((line) => /^[+-]/.test(line));
  return {
    target,
    bytes: encodeLike(stored ?? new Uint8Array(), after),
    change: { path, action: stored ? "update" : "create", diff },
  };
}
