// Events in the trailers of an ordinary commit's message, so that a plain `git pull` brings them.
import { type GitPlace, git, LOG } from "#git";
import { armour, unarmour } from "#identity";
import type { Parsed } from "#system";
import { decodeEvent, type StoredEvent } from "../event.ts";

export const SUBJECT_TRAILER = "Baton-Subject";
const EVENT_TRAILER = "Baton-Event";
/** Leading spaces are allowed, because a squash indents the messages that it gathers. */
const EVENT_LINE = new RegExp(`^ *${EVENT_TRAILER}: ([A-Za-z0-9+/= ]+)$`, "gm");

/** An event and its signatures in base64, so that no forge finds a mention or a `fixes #1` in it and no tool re-wraps it. */
export function packEvent(event: StoredEvent): string {
  const parts = [Buffer.from(event.bytes), ...event.signatures.flatMap((signature) => unarmour(signature) ?? [])];
  return parts.map((part) => part.toString("base64")).join(" ");
}

export function unpackEvent(packed: string): Parsed<StoredEvent> {
  const [bytes = Buffer.alloc(0), ...signatures] = packed
    .trim()
    .split(" ")
    .map((part) => Buffer.from(part, "base64"));
  return decodeEvent(bytes, signatures.map(armour));
}

export function trailersFor(subject: string, ...events: (StoredEvent | undefined)[]): string {
  const packed = events.flatMap((event) => (event ? `${EVENT_TRAILER}: ${packEvent(event)}` : []));
  return [`${SUBJECT_TRAILER}: ${subject}`, ...packed].join("\n");
}

/** The events in the commits that `revisions` select, of subjects that end in `ending`. */
export async function eventsInCommits(
  place: GitPlace,
  ending: string,
  revisions: readonly string[],
): Promise<StoredEvent[]> {
  const filter = ["--fixed-strings", "--all-match", `--grep=${SUBJECT_TRAILER}: `, `--grep=${ending}`];
  const messages = await git(place, [...LOG, "--format=%B", ...filter, ...revisions, "--"]);
  const events = new Map<string, StoredEvent>();
  for (const [, line = ""] of messages.matchAll(EVENT_LINE)) {
    const { value, problem } = unpackEvent(line);
    if (problem !== undefined) place.context.progress.warn(`set aside an event in a commit message: ${problem}`);
    else if (value.subject.endsWith(ending)) events.set(value.id, value);
  }
  return [...events.values()];
}
