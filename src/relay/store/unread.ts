// Which of a channel's lines one actor has been shown in this working tree.

import { join } from "node:path";
import * as v from "valibot";
import { encodeName } from "../../system/disk/files.ts";
import { readJsonFile, writeJsonFile } from "../../system/disk/json.ts";
import { sha256 } from "../../system/token.ts";
import type { JudgedEvent } from "../rules/replay.ts";
import type { OpenRelay } from "./refresh.ts";

const MarksSchema = v.object({ v: v.literal(1), read: v.array(v.string()) });

export function unread(opened: OpenRelay, actor: string): JudgedEvent[] {
  const read = new Set(readMarks(opened, actor));
  return opened.history.filter(({ event }) => !read.has(event.id));
}

/** The corrections to the present assignment that the actor has yet to see. */
export function unreadNotes(opened: OpenRelay, actor: string): JudgedEvent[] {
  return unread(opened, actor).filter(
    ({ event, objection }) =>
      event.type === "relay.note" && objection === undefined && event.payload.assignment === opened.relay.assignment.id,
  );
}

/** Two readers at once may lose a mark, which shows a line twice and never hides one. */
export function markRead(opened: OpenRelay, actor: string, lines: readonly JudgedEvent[]): void {
  const before = readMarks(opened, actor);
  const read = [...new Set([...before, ...lines.map(({ event }) => event.id)])];
  if (read.length > before.length) writeJsonFile(pathOf(opened, actor), { v: 1, read });
}

function readMarks(opened: OpenRelay, actor: string): string[] {
  return readJsonFile(pathOf(opened, actor), MarksSchema)?.read ?? [];
}

/** For an executor that begins, or says why it cannot: it has the bean, but a note is not in that. */
export function markAllButNotesRead(opened: OpenRelay, actor: string): void {
  markRead(
    opened,
    actor,
    opened.history.filter(({ event }) => event.type !== "relay.note"),
  );
}

function pathOf({ ledger, id }: OpenRelay, actor: string): string {
  return join(ledger.repository.gitDirectory, "baton/read", `${encodeName(id)}.${sha256(actor).slice(0, 12)}.json`);
}
