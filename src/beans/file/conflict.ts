import { fenceAfter } from "#markdown";
import { BatonError } from "#system";

export interface Conflict {
  /** Where the first marker is. */
  offset: number;
  /** The whole text, with only the first side of each conflict. */
  ours: string;
  /** The same, with only the last side. */
  theirs: string;
  /** The lines inside each conflict, its markers included. */
  hunks: string[][];
}

/**
 * Finds merge-conflict markers. Those in a code fence are ignored, since they may be an example or a check's output.
 */
export function findConflict(text: string): Conflict | undefined {
  if (!text.includes("<<<<<<<")) return undefined;
  const lines = text.split("\n");
  const ours: string[] = [];
  const theirs: string[] = [];
  const hunks: string[][] = [];
  let offset: number | undefined;
  let fence: string | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (fence !== undefined || !/^<{7}(?: |$)/.test(line)) {
      fence = fenceAfter(line, fence);
      ours.push(line);
      theirs.push(line);
      continue;
    }
    const oursEnd = findLine(lines, index, /^(?:={7}$|\|{7}(?: |$))/);
    const end = findLine(lines, oursEnd, /^>{7}(?: |$)/);
    if (end === lines.length) {
      for (const side of [ours, theirs]) side.push(lines.slice(index).join("\n"));
      break;
    }
    offset ??= ours.reduce((length, above) => length + above.length + 1, 0);
    for (const kept of lines.slice(index + 1, oursEnd)) ours.push(kept);
    const hunk = lines.slice(index, end + 1);
    for (const kept of hunk.slice(findLine(hunk, 0, /^={7}$/) + 1, -1)) theirs.push(kept);
    hunks.push(hunk);
    index = end;
  }
  return offset === undefined ? undefined : { offset, ours: ours.join("\n"), theirs: theirs.join("\n"), hunks };
}

export function conflictError(document: {
  name: string;
  conflictLine: number | undefined;
  settledText?: string | undefined;
}): BatonError | undefined {
  const { name, conflictLine, settledText } = document;
  if (conflictLine === undefined) return undefined;
  return new BatonError("CONFLICTED", `${name}:${conflictLine}: the bean has merge-conflict markers`, {
    hint:
      settledText === undefined
        ? "settle the conflict in that file, and remove the markers"
        : "only updated_at conflicts, and `baton check --fix` keeps the later time",
  });
}

function findLine(lines: readonly string[], from: number, pattern: RegExp): number {
  let index = from;
  while (index < lines.length && !pattern.test(lines[index] ?? "")) index++;
  return index;
}
