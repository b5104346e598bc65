// Code fences, for text that is read line by line because it is not valid markdown: a form, or a conflicted file.
const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})(.*)/;

/** The backticks or tildes of the fence that is open after `line`, given those of the fence open before it. */
export function fenceAfter(line: string, open: string | undefined): string | undefined {
  const [, marks, rest] = FENCE.exec(line) ?? [];
  if (open === undefined) return marks;
  return marks?.startsWith(open) && rest?.trim() === "" ? undefined : open;
}

/** For each line, whether it is part of a fenced block. The fences themselves count, at any indentation. */
export function markFencedLines(lines: readonly string[]): boolean[] {
  let open: string | undefined;
  return lines.map((line) => {
    const wasOpen = open !== undefined;
    // Agents sometimes write words after a closing fence, so only its marks are looked at.
    open = fenceAfter(wasOpen ? line.trimStart().replace(/[^`~].*/s, "") : line.trimStart(), open);
    return wasOpen || open !== undefined;
  });
}
