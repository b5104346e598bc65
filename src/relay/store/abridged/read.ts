// Reading a long relay without its old progress lines. The cache says only which of the ledger's files are left, so
// every event that can decide something is still read from the ledger, and has its signatures checked.

import { cacheIn } from "#git";
import {
  causalOrder,
  describeFile,
  type Ledger,
  readSubject,
  readSubjectPart,
  type StoredEvent,
  type SubjectPart,
} from "#ledger";
import { RELAY_STREAM, replay, type Trusts } from "#relay/rules";
import { sha256 } from "#system";
import { threadOf } from "../thread/remarks.ts";
import { foldProgress, KEPT_PROGRESS } from "./fold.ts";

interface FoldCache extends SubjectPart {
  /** A digest of the trust files by which the lines that are left out counted. */
  trust: string;
  /** What `foldProgress` changed in the line that ends each run, by that line's id. */
  runs: Record<string, Pick<StoredEvent, "parents" | "omitted">>;
}

/** For a caller that shows no progress line, and sends no events but new ones. */
export function withoutOldProgress(ledger: Ledger): Ledger {
  return { ...ledger, abridged: true };
}

export async function readAbridged(
  ledger: Ledger,
  id: string,
  trustsOf: (events: readonly StoredEvent[]) => Promise<Trusts>,
): Promise<StoredEvent[]> {
  const subject = RELAY_STREAM.subject(id);
  const cache = cacheIn<FoldCache>(ledger.repository, `folds/${sha256(subject).slice(0, 24)}`);
  /** Undefined if what was cached no longer holds, or if the relay has to be read whole. */
  async function readSince(last: FoldCache | undefined): Promise<StoredEvent[] | undefined> {
    const part = await readSubjectPart(ledger, subject, last);
    if (part === undefined) return undefined;
    const events = causalOrder(part.events.map((event) => ({ ...event, ...last?.runs[event.id] })));
    if (last === undefined && events.filter(({ type }) => type === "relay.progress").length <= KEPT_PROGRESS)
      return events;
    // A signature without its event may be for a line that was left out, or for one that is yet to come.
    if (filesOfEvents(part, events).length < part.files.length) return last === undefined ? events : undefined;
    const trusts = await trustsOf(events);
    const trust = sha256(JSON.stringify([...trusts]));
    if (last !== undefined && last.trust !== trust) return undefined;
    if (last?.files.length === part.files.length) {
      if (last.tip !== part.tip) cache.write({ ...last, tip: part.tip });
      return events;
    }
    const replayed = replay(id, events, trusts);
    // The comments on a thread are matched with all of the events.
    const kept = replayed.relay && !threadOf(replayed.relay) ? foldProgress(events, replayed) : undefined;
    if (kept === undefined) return last === undefined ? events : undefined;
    const runs = kept.flatMap(({ id, parents, omitted }) => (omitted ? [[id, { parents, omitted }] as const] : []));
    cache.write({ tip: part.tip, files: filesOfEvents(part, kept), trust, runs: Object.fromEntries(runs) });
    return kept;
  }
  const last = cache.read()?.data;
  return (last && (await readSince(last))) ?? (await readSince(undefined)) ?? readSubject(ledger, subject);
}

function filesOfEvents({ files }: SubjectPart, events: readonly StoredEvent[]): SubjectPart["files"] {
  const ids = new Set(events.map(({ id }) => id));
  return files.filter(({ path }) => ids.has(describeFile(path)?.event ?? ""));
}
