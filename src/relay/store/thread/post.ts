// Posting a relay's lines to its issue or pull request.
import { eventMarker, formatEventComment } from "#forge";
import { type GitLocation, statePath } from "#git";
import {
  findEvent,
  isLedgerRefused,
  type Ledger,
  pushLedger,
  type RemoteLock,
  readOutbox,
  rememberRefusal,
  type StoredEvent,
  withLocalLock,
} from "#ledger";
import { BASELINE_TYPE, lineOf, RELAY_STREAM, type Relay, type RelayEvent } from "#relay/rules";
import {
  BatonError,
  ignoreOwnError,
  namesIn,
  onUnreachable,
  readIfPresent,
  removePath,
  shellWord,
  writeAtomically,
} from "#system";
import { loadRelay } from "../load.ts";
import { forgeOf } from "./read.ts";
import { threadOf } from "./remarks.ts";

/** Call this before recording the event, so that if the command is killed the next one still posts the line. */
export function queueComment({ ledger, relay }: { ledger: Ledger; relay: Relay }, { id }: StoredEvent): void {
  if (threadOf(relay)) writeAtomically(statePath(ledger.repository, "unposted", id), relay.id);
}

/** The events whose lines are not yet on their beans' threads. */
export function queuedComments(location: GitLocation): { event: string; bean: string }[] {
  const events = namesIn(statePath(location, "unposted")).filter((name) => !name.startsWith("."));
  return events.map((event) => ({
    event,
    bean: readIfPresent(statePath(location, "unposted", event))?.toString() ?? "",
  }));
}

export function requireCommentFits({ relay }: { relay: Relay }, event: RelayEvent): void {
  if (!threadOf(relay) || formatEventComment(lineOf(relay.id, event), [event]).carried > 0) return;
  throw new BatonError("TOO_LONG", "this is too long for one comment on the bean's channel", {
    hint: "commit the long text as a file, and name that in the line",
  });
}

/** Posts what is queued for one bean, in order. Returns how many. */
export async function postQueued(
  { ledger }: RemoteLock,
  { id, branch }: { id: string; branch?: string },
): Promise<number> {
  const { repository } = ledger;
  const readQueue = (): string[] => queuedComments(repository).flatMap(({ event, bean }) => (bean === id ? event : []));
  if (readQueue().length === 0) return 0;
  // Under the lock, no line is queued whose event is still on its way into the ledger.
  const queued = new Set(await withLocalLock(ledger, readQueue));
  const { relay, history, events } = await loadRelay(ledger, id, branch ? [branch] : []);
  if (relay === undefined) await requireQueuedUnderOwnBean(ledger, id, queued);
  const thread = relay && threadOf(relay);
  const due = history.flatMap(({ event }) => (queued.has(event.id) ? event : []));
  for (const event of due) {
    const baselines = events.filter(({ type, parents }) => type === BASELINE_TYPE && parents.includes(event.id));
    const { body } = formatEventComment(lineOf(id, event), [event, ...baselines]);
    if (thread) await (await forgeOf(ledger, thread)).postComment(thread, { body, marker: eventMarker(event) });
    removePath(statePath(repository, "unposted", event.id), { force: true });
  }
  // The other queued events were never published. Drop them, unless the outbox says that their push may have worked.
  for (const waiting of readOutbox(repository))
    if (waiting.subject === RELAY_STREAM.subject(id)) queued.delete(waiting.id);
  for (const event of queued) removePath(statePath(repository, "unposted", event), { force: true });
  return due.length;
}

/** A line whose file no longer names its bean would otherwise be dropped as one that was never published. */
async function requireQueuedUnderOwnBean(ledger: Ledger, id: string, queued: ReadonlySet<string>): Promise<void> {
  for (const name of queued) {
    const event = await findEvent(ledger, name).catch(ignoreOwnError);
    if (event === undefined || event.subject === RELAY_STREAM.subject(id)) continue;
    const path = statePath(ledger.repository, "unposted", name);
    const bean = shellWord(RELAY_STREAM.nameIn(event.subject));
    throw new BatonError("DAMAGED_FILE", `${path} should hold the id of the bean whose line waits to be posted`, {
      hint: `run \`printf %s ${bean} > ${shellWord(path)}\`, and the command again`,
    });
  }
}

/** Pushes the ledger, and ignores failure. For a relay that reports to a thread, the remote's ledger is only a copy. */
export async function pushLedgerIfTaken(lock: RemoteLock): Promise<void> {
  const { ledger } = lock;
  if (isLedgerRefused(ledger) || ledger.context.settings.offline) return;
  await pushLedger(lock).catch(onUnreachable(({ code }) => code === "PUSH_REFUSED" && rememberRefusal(ledger)));
}
