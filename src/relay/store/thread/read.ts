// Reading a relay's channel where it is an issue or a pull request.

import type { Comment, Forge, Thread } from "#forge";
import { importEvents, type Ledger } from "#ledger";
import type { Relay } from "#relay/rules";
import { ignoreUnreachable, isKind } from "#system";
import type { LocalRelay } from "../load.ts";
import { saveRemarks, threadOf } from "./remarks.ts";

/** Most relays have no thread, and should not pay for loading a forge's client. */
export async function forgeOf({ context }: Ledger, thread: Thread): Promise<Forge> {
  return (await import("../../../forge/forge.ts")).openForge(context, thread.base);
}

/**
 * Imports the thread's events into the ledger, saves its other comments, and returns whether anything was new. `asked`
 * lets many relays share one request for a thread.
 */
export async function readThread(local: LocalRelay, asked = new Map<string, Promise<Comment[]>>()): Promise<boolean> {
  const { ledger, relay } = local;
  const thread = relay && threadOf(relay);
  if (!relay || !thread) return false;
  const comments = asked.get(thread.url) ?? forgeOf(ledger, thread).then((forge) => forge.readComments(thread));
  asked.set(thread.url, comments);
  const [{ classifyComments }, all] = await Promise.all([import("./classify.ts"), comments]);
  const { events, remarks } = classifyComments({ ...local, relay }, all);
  const fresh = events.filter(({ id }) => !local.events.some((event) => event.id === id));
  await importEvents(ledger, fresh);
  return saveRemarks(ledger.repository, relay, remarks) || fresh.length > 0;
}

/** Fails if the thread does not exist, which is probably a typo. Other failures may be temporary, and are ignored. */
export async function requireThread(ledger: Ledger, relay: Pick<Relay, "contract">): Promise<void> {
  const thread = threadOf(relay);
  try {
    if (thread) await (await forgeOf(ledger, thread)).readComments(thread);
  } catch (error) {
    if (!isKind(error, "unreachable") || error.facts.status === 404) throw error;
  }
}

/** The user's account on the forge. A publication records it, so that later comments from it can be trusted. */
export async function accountFor(ledger: Ledger, relay: Pick<Relay, "contract">): Promise<string | undefined> {
  const thread = threadOf(relay);
  // A failure is reported later, when posting the line fails in the same way.
  const whoami = thread && forgeOf(ledger, thread).then((forge) => forge.whoami());
  return whoami?.catch(ignoreUnreachable);
}
