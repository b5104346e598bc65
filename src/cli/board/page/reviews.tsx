import { type ComponentChildren, Fragment, type JSX } from "preact";
import type { ReviewCard, ReviewNote } from "../model.ts";
import { Badge, Byline, Cards, Checks, Copy, cardAnchor, Empty, Paged } from "./parts.tsx";

interface DiffLine {
  text: string;
  kind: "hunk" | "added" | "removed" | "context";
  old?: number;
  new?: number;
}

export function Reviews({ reviews }: { reviews: readonly ReviewCard[] }): JSX.Element {
  if (reviews.length === 0) return <Empty text="No change has been captured." command="baton review capture" />;
  return (
    <Cards
      of={reviews}
      section="review"
      page={10}
      title={(review) => review.summary}
      head={(review) => (
        <>
          <span class="aside">{review.verdict}</span>
          <Badge of={review.state} />
        </>
      )}
      body={(review) => <Body {...review} />}
    />
  );
}

function Body({ id, capture, beans, notes, checks, files, omitted }: ReviewCard): JSX.Element {
  const isOnFile = ({ anchor }: ReviewNote): boolean => files.some(({ path }) => path === anchor?.path);
  return (
    <>
      <Byline {...capture} />
      {beans.map((bean) => (
        <p key={bean}>
          For <a href={`#${cardAnchor("bean", bean)}`}>{bean}</a>
        </p>
      ))}
      <Notes notes={notes.filter((note) => !isOnFile(note))} />
      <Checks checks={checks} />
      {omitted && <Copy label={omitted} text={`baton review diff ${id}`} />}
      <Paged
        of={files}
        show={(file) => (
          <File key={file.path} file={file} notes={notes.filter(({ anchor }) => anchor?.path === file.path)} />
        )}
      />
    </>
  );
}

function Notes({ notes }: { notes: readonly ReviewNote[] }): ComponentChildren {
  return notes.map(({ kind, title, text, anchor, ...by }, index) => (
    <div key={index} class="note">
      <b>{title}</b>{" "}
      <span class="aside">
        {kind}
        {anchor &&
          ` on ${anchor.path}${anchor.first ? `:${anchor.first}` : ""}${anchor.last !== anchor.first ? `–${anchor.last}` : ""}`}
      </span>
      <Byline {...by} />
      {text && <p>{text}</p>}
    </div>
  ));
}

function File({ file, notes }: { file: ReviewCard["files"][number]; notes: readonly ReviewNote[] }): JSX.Element {
  const { path, status, added, removed, patch } = file;
  const lines = parsePatch(patch);
  const isAt = ({ anchor }: ReviewNote, line: DiffLine): boolean =>
    anchor?.side !== undefined && line[anchor.side] === anchor.last;
  return (
    <div class="file">
      <h4>
        <code>{path}</code>{" "}
        <span class="aside">
          {status}, +{added} −{removed}
        </span>
      </h4>
      <Notes notes={notes.filter((note) => !lines.some((line) => isAt(note, line)))} />
      {lines.map((line, index) => (
        <Fragment key={index}>
          <div class={`line ${line.kind}`}>
            <span>{line.old}</span>
            <span>{line.new}</span>
            <code>{showBidiControls(line.text)}</code>
          </div>
          <Notes notes={notes.filter((note) => isAt(note, line))} />
        </Fragment>
      ))}
    </div>
  );
}

function parsePatch(patch: string): DiffLine[] {
  let before = 0;
  let after = 0;
  let inHunk = false;
  return patch.split("\n").flatMap((text): DiffLine | [] => {
    const [, oldStart, newStart] = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(text) ?? [];
    if (oldStart !== undefined) {
      before = Number(oldStart);
      after = Number(newStart);
      inHunk = true;
    } else if (text.startsWith("diff --git ")) inHunk = false;
    if (!inHunk) return /^(Binary|old mode|new mode)/.test(text) ? { text, kind: "hunk" } : [];
    if (text.startsWith("+")) return { text, kind: "added", new: after++ };
    if (text.startsWith("-")) return { text, kind: "removed", old: before++ };
    return text.startsWith(" ") ? { text, kind: "context", old: before++, new: after++ } : { text, kind: "hunk" };
  });
}

/** Bidirectional control characters can make a line of code look like a different one. */
function showBidiControls(text: string): string {
  return text.replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (character) => `<U+${character.charCodeAt(0).toString(16).toUpperCase()}>`,
  );
}
