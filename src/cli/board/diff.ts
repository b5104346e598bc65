import { renderCommand, type StepCommand } from "#system";
import type { ScreenedDiff } from "#tasks";
import type { DiffCard } from "./model.ts";

/** `command` prints the same diff in a terminal. */
export function diffCard({ files, omitted }: ScreenedDiff, command: StepCommand | undefined): DiffCard {
  return {
    files: files.map(({ path, oldPath, status, added, removed, patch, hidden }) => {
      return { path, added, removed, status: status === "renamed" ? `renamed from ${oldPath}` : status, patch, hidden };
    }),
    omitted,
    command: command && renderCommand(command),
  };
}
