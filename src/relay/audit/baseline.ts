// Where every branch and tag stood at the claim. Git keeps no record of a push, so an audit needs one to compare with.

import * as v from "valibot";
import { currentListing, listRemote } from "#git";
import { defineStream, eventOf, type Ledger, nextEvent, ObjectId, type StoredEvent } from "#ledger";
import { localUrl, namedUrls } from "#relay/inputs";
import { BASELINE_TYPE, RELAY_STREAM, type RelayEventOf } from "#relay/rules";
import type { SyncedRelay } from "#relay/store";
import { ignoreUnreachable } from "#system";

const RefsSchema = v.record(v.string(), ObjectId);
const RemotesSchema = v.array(v.object({ url: v.string(), refs: RefsSchema }));
const BASELINE_STREAM = defineStream(RELAY_STREAM.kind, [
  eventOf(BASELINE_TYPE, { claim: v.string(), remotes: RemotesSchema }),
]);

export type RefListing = v.InferOutput<typeof RefsSchema>;
export type Baseline = v.InferOutput<typeof RemotesSchema>;

export interface ListingOptions {
  /** Set if the relay was refreshed a moment ago, so that the listing which came with that fetch will do. */
  justFetched?: boolean;
}

/** A remote that does not answer is left out, and an audit says so. */
export async function listBaselineRefs({ ledger, relay }: SyncedRelay, options?: ListingOptions): Promise<Baseline> {
  const listings = namedUrls(relay).map(async (url) => {
    const refs = await refsAt(ledger, url, options).catch(ignoreUnreachable);
    return refs === undefined ? [] : { url, refs };
  });
  return (await Promise.all(listings)).flat();
}

/** Lists a repository's branches and tags, without Baton's own. `written` is its URL as the contract has it. */
export async function refsAt(
  ledger: Ledger,
  written: string,
  { justFetched }: ListingOptions = {},
): Promise<RefListing> {
  const url = localUrl(ledger, written);
  const remote = (written === "" && ledger.remote) || { name: url, url };
  const { refs } =
    (justFetched && currentListing(remote)) ||
    (await listRemote(ledger.repository, remote, ["refs/heads/*", "refs/tags/*"]));
  const isUsersRef = (ref: string): boolean =>
    /^refs\/(heads|tags)\/[^^]+$/.test(ref) && !ref.startsWith(ledger.prefix);
  return Object.fromEntries([...refs].filter(([ref]) => isUsersRef(ref)));
}

/** `actor` is whoever publishes the claim, which for one from a bundle is not its holder. */
export async function baselineEvent(
  { ledger, id }: SyncedRelay,
  claim: RelayEventOf<"relay.claim">,
  { actor, remotes }: { actor: string; remotes: Baseline },
): Promise<StoredEvent> {
  const payload = { claim: claim.payload.claim, remotes };
  const options = { name: id, type: BASELINE_TYPE, actor, seen: [claim], payload, verbatim: payload };
  return (await nextEvent(ledger.context, BASELINE_STREAM, options)).event;
}

export function baselineOf({ events }: SyncedRelay, claim: RelayEventOf<"relay.claim">): Baseline {
  const baselines = events.flatMap((event) => BASELINE_STREAM.parse(event).event ?? []);
  const baseline = baselines.find(
    ({ actor, payload }) => payload.claim === claim.payload.claim && (actor === claim.actor || claim.payload.offline),
  );
  return baseline?.payload.remotes ?? [];
}
