// Posting a relay's lines to its issue or pull request. Call these under the repository's lock.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eventMarker, formatEventComment } from "../../../forge/comment.ts";
import type { GitLocation } from "../../../git/locate.ts";
import type { StoredEvent } from "../../../ledger/event.ts";
import type { Ledger } from "../../../ledger/ledger.ts";
import { isLedgerRefused, pushLedger, rememberRefusal } from "../../../ledger/sync/exchange.ts";
import { readOutbox } from "../../../ledger/sync/outbox.ts";
import { namesIn, readIfPresent, writeAtomically } from "../../../system/disk/files.ts";
import { BatonError, isKind } from "../../../system/error.ts";
import { BASELINE_TYPE, type RelayEvent, subjectOf } from "../../rules/events.ts";
import { lineOf } from "../../rules/lines.ts";
import type { Relay } from "../../rules/state.ts";
import { loadRelay } from "../load.ts";
import { forgeOf } from "./read.ts";
import { threadOf } from "./remarks.ts";

interface Channel {
  ledger: Ledger;
  id: string;
  branch?: string;
}

/** Noted before the event is recorded, so that a command which is killed leaves its line for the next one to post. */
export function queueComments(
  { ledger, relay }: { ledger: Ledger; relay: Relay },
  entries: readonly StoredEvent[],
): void {
  if (threadOf(relay)) for (const { id } of entries) writeAtomically(join(folderOf(ledger.repository), id), relay.id);
}

export function isQueued(location: GitLocation, { id }: Pick<StoredEvent, "id">): boolean {
  return existsSync(join(folderOf(location), id));
}

/** The events whose lines are not yet on their beans' threads. */
export function queuedComments(location: GitLocation): { event: string; bean: string }[] {
  const names = namesIn(folderOf(location)).filter((name) => !name.startsWith("."));
  return names.map((event) => ({ event, bean: readIfPresent(join(folderOf(location), event))?.toString() ?? "" }));
}

export function requireCommentFits({ relay }: { relay: Relay }, event: RelayEvent): void {
  if (!threadOf(relay) || formatEventComment(lineOf(relay.id, event), [event]).carried > 0) return;
  throw new BatonError("TOO_LONG", "this is too long for one comment on the bean's channel", {
    hint: "commit the long text as a file, and name that in the line",
  });
}

/** Posts what is queued for one bean, in order. Returns how many. */
export async function postQueued({ ledger, id, branch }: Channel): Promise<number> {
  const { repository } = ledger;
  const queued = new Set(queuedComments(repository).flatMap(({ event, bean }) => (bean === id ? event : [])));
  if (queued.size === 0) return 0;
  const { relay, history, entries } = await loadRelay(ledger, id, branch ? [branch] : []);
  const thread = relay && threadOf(relay);
  const due = history.flatMap(({ event }) => (queued.has(event.id) ? event : []));
  for (const event of due) {
    const baselines = entries.filter(({ type, parents }) => type === BASELINE_TYPE && parents.includes(event.id));
    const { body } = formatEventComment(lineOf(id, event), [event, ...baselines]);
    if (thread) await (await forgeOf(ledger, thread)).postComment(thread, { body, marker: eventMarker(event) });
    rmSync(join(folderOf(repository), event.id), { force: true });
  }
  // What is left lost its race, unless its push may yet turn out to have been accepted.
  for (const waiting of readOutbox(repository)) if (waiting.subject === subjectOf(id)) queued.delete(waiting.id);
  for (const event of queued) rmSync(join(folderOf(repository), event), { force: true });
  return due.length;
}

export async function sendToThread(channel: Channel): Promise<void> {
  await pushBesideThread(channel.ledger);
  await postQueued(channel);
}

/** After a publication, which stands whether or not its line can be posted. */
export async function announce(channel: Channel): Promise<void> {
  try {
    await postQueued(channel);
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    channel.ledger.context.progress.warn(
      `the bean is published, but its line is not on the channel: ${error.message}; ${error.hint}, and then \`baton sync\` posts it`,
    );
  }
}

/** The thread is the channel, so the remote's ledger gets its copy only where it can. */
export async function pushBesideThread(ledger: Ledger): Promise<void> {
  try {
    if (!isLedgerRefused(ledger) && !ledger.context.settings.offline) await pushLedger(ledger);
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    if (error.code === "PUSH_REFUSED") rememberRefusal(ledger);
  }
}

function folderOf({ commonDirectory }: GitLocation): string {
  return join(commonDirectory, "baton/unposted");
}
