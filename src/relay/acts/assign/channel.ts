// Turning `owner/repo#12` into a URL, which is what a contract stores.

import { parseShortThread } from "#forge";
import type { Ledger } from "#ledger";
import { contractError, finding } from "#relay/contract";

/** A short form means a thread on the remote's own forge. Any other channel is returned as it is. */
export async function expandChannel({ context, remote }: Ledger, id: string, channel: string): Promise<string> {
  const short = parseShortThread(channel);
  if (short === undefined) return channel;
  const { forgeOfRemote } = await import("../../../forge/forge.ts");
  const found = remote && (await forgeOfRemote(context, remote.url));
  // Forges serve a pull request under `issues` too.
  if (found) return `${found.forge.base}/${short.repository ?? `${found.owner}/${found.repo}`}/issues/${short.number}`;
  const message = `${channel} names no host, and the remote is on no forge that this machine has a token for`;
  const example = `https://github.com/${short.repository ?? "OWNER/REPO"}/issues/${short.number}`;
  throw contractError(id, [finding("no-channel", message, `give its whole URL, as in --report-to ${example}`)]);
}
