import { Fragment, type JSX } from "preact";
import type { DiffCard, DiffFile, ReviewNote } from "../../model.ts";
import { Paged } from "./cards.tsx";
import { Copy } from "./commands.tsx";
import { Notes } from "./notes.tsx";

interface DiffLine {
  text: string;
  kind: "hunk" | "added" | "removed" | "context";
  /** Its place in the patch. */
  index: number;
  old?: number;
  new?: number;
}

export function Diff({ diff, notes = [] }: { diff: DiffCard; notes?: readonly ReviewNote[] }): JSX.Element {
  const { files, omitted, command } = diff;
  const hasHidden = files.some(({ hidden }) => hidden.lines.length > 0);
  const lack = omitted ?? (hasHidden ? "Likely secrets are hidden here" : undefined);
  return (
    <div>
      {lack &&
        (command ? <Copy label={`${lack}. This prints all of it:`} text={command} /> : <p class="warn">{lack}.</p>)}
      <Paged
        groups={[{ items: files }]}
        isWanted={({ path }) => notes.some(({ anchor }) => anchor?.path === path)}
        show={(file) => (
          <File key={file.path} file={file} notes={notes.filter(({ anchor }) => anchor?.path === file.path)} />
        )}
      />
    </div>
  );
}

function File({ file, notes }: { file: DiffFile; notes: readonly ReviewNote[] }): JSX.Element {
  const { path, status, added, removed, patch, hidden } = file;
  const lines = parsePatch(patch ?? "");
  const hiddenLines = new Set(hidden.lines);
  const isAt = ({ anchor }: ReviewNote, line: DiffLine): boolean =>
    anchor?.side !== undefined && line[anchor.side] === anchor.last;
  return (
    <div class="file">
      <h4>
        <code>{showBidiControls(path)}</code>{" "}
        <span class="aside">
          {status}, +{added} −{removed}
        </span>{" "}
        {patch === undefined && <span class="badge warn">too long to show</span>}
        {hidden.kinds.length > 0 && <span class="badge warn">hidden: {hidden.kinds.join(", ")}</span>}
      </h4>
      <Notes notes={notes.filter((note) => !lines.some((line) => isAt(note, line)))} />
      {lines.map((line) => (
        <Fragment key={line.index}>
          <div class={`line ${line.kind}`}>
            <span>{line.old}</span>
            <span>{line.new}</span>
            <code>{hiddenLines.has(line.index) ? markHidden(line.text) : showBidiControls(line.text)}</code>
          </div>
          <Notes notes={notes.filter((note) => isAt(note, line))} />
        </Fragment>
      ))}
    </div>
  );
}

function markHidden(text: string): (string | JSX.Element)[] {
  return showBidiControls(text)
    .split(/(\[redacted\])/)
    .map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : (
        <mark key={index} title="Baton hid a likely secret here">
          {part}
        </mark>
      ),
    );
}

function parsePatch(patch: string): DiffLine[] {
  let before = 0;
  let after = 0;
  let inHunk = false;
  return patch.split("\n").flatMap((text, index): DiffLine | [] => {
    const [, oldStart, newStart] = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(text) ?? [];
    if (oldStart !== undefined) {
      before = Number(oldStart);
      after = Number(newStart);
      inHunk = true;
    } else if (text.startsWith("diff --git ")) inHunk = false;
    const line = { text, index, kind: "hunk" } as const;
    if (!inHunk) return /^(Binary|old mode|new mode)/.test(text) ? line : [];
    if (text.startsWith("+")) return { ...line, kind: "added", new: after++ };
    if (text.startsWith("-")) return { ...line, kind: "removed", old: before++ };
    return text.startsWith(" ") ? { ...line, kind: "context", old: before++, new: after++ } : line;
  });
}

/** Bidirectional control characters can make a line of code look like a different one. */
function showBidiControls(text: string): string {
  return text.replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (character) => `<U+${character.charCodeAt(0).toString(16).toUpperCase()}>`,
  );
}
