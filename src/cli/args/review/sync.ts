// The exchange with the remote around a review command: `--sync`, and `review.sync` in the config.
import { fetchIfReachable, fetchLedger, type Ledger, withRemoteLock } from "#ledger";
import { loadCatalogue, mayNameBean, type Revision } from "#review";
import { type BatonError, keepOwnError } from "#system";
import { sendReviews } from "#tasks";
import { flag } from "../command.ts";

export const SYNC_ARGS = {
  sync: flag("Fetch the remote's reviews first, and send what this command records"),
};

export interface SyncRequest {
  /** Whether `--sync` was given. Only then is a remote that does not answer an error. */
  isAsked: boolean;
  writes: boolean;
  /** What the command was given in place of a revision's id. */
  named: unknown;
}

/**
 * The catalogue, fetched first where that is wanted. Which revision a bean has now is for the remote to say, so a read
 * of a bean always asks. A write goes on without the remote, and `unreachable` then says why it cannot be sent.
 */
export async function catalogueAfterFetch(
  ledger: Ledger,
  { isAsked, writes, named }: SyncRequest,
): Promise<{ catalogue: Revision[]; unreachable?: BatonError | undefined }> {
  const isWanted = wantsSync(ledger, isAsked);
  const fetch = (): Promise<undefined> => withRemoteLock(ledger, fetchLedger).then(() => undefined);
  if (isWanted && writes)
    return { unreachable: await fetch().catch(keepOwnError), catalogue: await loadCatalogue(ledger) };
  if (isWanted) {
    await (isAsked ? fetch() : fetchIfReachable(ledger));
    return { catalogue: await loadCatalogue(ledger) };
  }
  const known = await loadCatalogue(ledger);
  const readsBean = !writes && typeof named === "string" && mayNameBean(known, named);
  return { catalogue: readsBean && (await fetchIfReachable(ledger)) ? await loadCatalogue(ledger) : known };
}

/** Sends what was recorded, or says that it stays here. `name` is its short id. */
export async function sendIfWanted(
  ledger: Ledger,
  { name, isAsked, unreachable }: { name: string; isAsked: boolean; unreachable: BatonError | undefined },
): Promise<{ sent: boolean; failure?: BatonError }> {
  const { remote, context } = ledger;
  if (remote === undefined) return { sent: false };
  if (!wantsSync(ledger, isAsked)) {
    context.progress.say(`${name} is not sent: \`baton sync\` sends it, and so does the next write with --sync.`);
    return { sent: false };
  }
  const error = unreachable ?? (await sendReviews(ledger));
  if (error === undefined) {
    context.progress.say(`Sent ${name} to ${remote.name}.`);
    return { sent: true };
  }
  const failure = error.with({
    message: `${name} is recorded in this clone, but ${error.message}`,
    hint: error.code === "UNREACHABLE" ? "`baton sync` sends it once the remote answers" : error.hint,
  });
  if (isAsked) return { sent: false, failure };
  context.progress.warn(`${failure.message}; ${failure.hint}`);
  return { sent: false };
}

function wantsSync({ remote, repository, context }: Ledger, isAsked: boolean): boolean {
  return remote !== undefined && (isAsked || (repository.config["review.sync"] === true && !context.settings.offline));
}
