// A patch with the observations under the lines that they are about.

import type { FileChange } from "#git";
import type { Observation, ReviewTarget } from "#review";
import type { Style, Terminal } from "../terminal.ts";
import { feedbackText, type ReviewTextOptions } from "./events.ts";

export function patchText(
  files: readonly (FileChange & { patch: string })[],
  observations: readonly Observation[],
  { terminal, ...options }: ReviewTextOptions & { terminal: Terminal },
): string {
  const waiting = new Set(observations);
  /** The lines of the observations that fit, each of which is shown only once. */
  function take(fits: (target: ReviewTarget) => boolean): string[] {
    const taken = [...waiting].filter(({ payload }) => fits(payload.target));
    for (const each of taken) waiting.delete(each);
    return taken
      .flatMap((each) => feedbackText(each, options).split("\n"))
      .map((line) => terminal.paint("yellow", `>> ${line}`));
  }
  const lines = take((target) => !("filePath" in target));
  for (const { path, oldPath, patch } of files) {
    const isHere = (target: ReviewTarget): boolean => "filePath" in target && [path, oldPath].includes(target.filePath);
    let next: { old: number; new: number } | undefined;
    for (const line of patch.replaceAll("\r", "").split("\n")) {
      const [, old, added] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
      if (line.startsWith("diff ")) next = undefined;
      if (old !== undefined) next = { old: Number(old), new: Number(added) };
      const style = old === undefined ? lineStyle(line, next !== undefined) : "cyan";
      lines.push(style ? terminal.paint(style, line) : line);
      if (next === undefined || !/^[-+ ]/.test(line)) continue;
      const at = { old: line[0] === "+" ? 0 : next.old++, new: line[0] === "-" ? 0 : next.new++ };
      lines.push(...take((target) => isHere(target) && target.kind === "range" && target.endLine === at[target.side]));
    }
    lines.push(...take(isHere));
  }
  return [...lines, ...take(() => true)].join("\n");
}

function lineStyle(line: string, isInHunk: boolean): Style | undefined {
  if (!isInHunk) return "bold";
  if (line.startsWith("+")) return "green";
  return line.startsWith("-") ? "red" : undefined;
}
