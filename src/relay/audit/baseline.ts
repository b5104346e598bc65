// Where every branch and tag stood at the claim. Git keeps no record of a push, so an audit needs one to compare with.

import * as v from "valibot";
import { currentListing, fullRef, listRemote } from "#git";
import { defineStream, eventOf, type Ledger, nextEvent, ObjectId, type StoredEvent } from "#ledger";
import { localUrl, namedUrls } from "#relay/inputs";
import { allowsPush, BASELINE_TYPE, RELAY_STREAM, type Relay, type RelayEventOf } from "#relay/rules";
import type { SyncedRelay } from "#relay/store";
import { ignoreUnreachable } from "#system";
import { sketchRefs } from "./sketch.ts";

const RefsSchema = v.record(v.string(), ObjectId);
const ListedSchema = v.object({ url: v.string(), refs: RefsSchema });
const SketchedSchema = v.object({ ...ListedSchema.entries, sketch: v.string() });
const BASELINE_STREAM = defineStream(RELAY_STREAM.kind, [
  // The first release would take a sketched remote's few refs for all of them, so those are under a key of their own.
  eventOf(BASELINE_TYPE, {
    claim: v.string(),
    remotes: v.array(ListedSchema),
    sketched: v.optional(v.array(SketchedSchema)),
  }),
]);

/** A remote whose refs take more than this is sketched, and only `KEPT_BYTES` of them are listed too. */
const LISTED_BYTES = 7000;
const KEPT_BYTES = 1800;

export type RefListing = v.InferOutput<typeof RefsSchema>;
/** With `sketch`, `refs` has only some of the remote's refs. */
export type Baseline = { url: string; refs: RefListing; sketch?: string }[];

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
  { ledger, id, relay }: SyncedRelay,
  claim: RelayEventOf<"relay.claim">,
  { actor, remotes }: { actor: string; remotes: Baseline },
): Promise<StoredEvent> {
  const large = remotes.filter(({ refs }) => JSON.stringify(refs).length > LISTED_BYTES);
  const sketched = large.map((remote) => ({
    url: remote.url,
    refs: chiefRefs(relay, remote),
    sketch: sketchRefs(remote.refs),
  }));
  const payload = {
    claim: claim.payload.claim,
    remotes: remotes.filter((remote) => !large.includes(remote)),
    ...(sketched.length > 0 && { sketched }),
  };
  const options = { name: id, type: BASELINE_TYPE, actor, seen: [claim], payload, verbatim: payload };
  return (await nextEvent(ledger.context, BASELINE_STREAM, options)).event;
}

/** The refs that an audit needs most: those that the contract names, then those that it allows, then other branches. */
function chiefRefs({ assignment, contract }: Relay, { url, refs }: Baseline[number]): RefListing {
  const named = [assignment.payload.branch, contract.into, contract.trust_branch].flatMap((name) =>
    name ? fullRef(name) : [],
  );
  const branches = Object.keys(refs).filter((ref) => ref.startsWith("refs/heads/"));
  const kept: RefListing = {};
  for (const ref of [...named, ...branches.filter((ref) => allowsPush(contract, { url, ref })), ...branches]) {
    if (JSON.stringify(kept).length > KEPT_BYTES) break;
    if (refs[ref] !== undefined) kept[ref] = refs[ref];
  }
  return kept;
}

export function baselineOf({ events }: SyncedRelay, claim: RelayEventOf<"relay.claim">): Baseline {
  const baselines = events.flatMap((event) => BASELINE_STREAM.parse(event).event ?? []);
  const baseline = baselines.find(
    ({ actor, payload }) => payload.claim === claim.payload.claim && (actor === claim.actor || claim.payload.offline),
  );
  return [...(baseline?.payload.remotes ?? []), ...(baseline?.payload.sketched ?? [])];
}
