import type { ComponentChildren } from "preact";
import type { ReviewNote } from "../../model.ts";
import { Badge, Byline } from "./labels.tsx";
import { Prose } from "./markdown.tsx";

export function Notes({ notes }: { notes: readonly ReviewNote[] }): ComponentChildren {
  return notes.map((note) => (
    <div key={note.id} class="note">
      <b>{note.title}</b>{" "}
      <span class="aside">
        {note.kind}
        {note.anchor && ` on ${anchorText(note.anchor)}`}
      </span>{" "}
      {note.isUndelivered && <Badge of="not delivered" />}
      <Byline {...note} />
      {note.body && <Prose {...note.body} />}
      <Notes notes={note.replies} />
    </div>
  ));
}

function anchorText({ path, first, last }: NonNullable<ReviewNote["anchor"]>): string {
  return `${path}${first ? `:${first}` : ""}${last === first ? "" : `–${last}`}`;
}
