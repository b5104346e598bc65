// Where every branch and tag stood at the claim. Git keeps no record of a push, so an audit needs one to compare with.

import * as v from "valibot";
import { listRemote } from "../../git/remote/remote.ts";
import { createEvent } from "../../ledger/create.ts";
import { ObjectId, type StoredEvent } from "../../ledger/event.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { ignoreUnreachable } from "../../system/error.ts";
import { namedUrls } from "../inputs/addresses.ts";
import { locate } from "../inputs/probe.ts";
import { BASELINE_TYPE, type RelayEventOf } from "../rules/events.ts";
import type { OpenRelay } from "../store/refresh.ts";

const RefsSchema = v.record(v.string(), ObjectId);
const PayloadSchema = v.object({
  claim: v.string(),
  remotes: v.array(v.object({ url: v.string(), refs: RefsSchema })),
});

export type RefListing = v.InferOutput<typeof RefsSchema>;
export type Baseline = v.InferOutput<typeof PayloadSchema>["remotes"];

/** A remote that does not answer is left out, and an audit says so. */
export async function listBaselineRefs({ ledger, relay }: OpenRelay): Promise<Baseline> {
  const found = namedUrls(relay).map(async (url) => {
    const refs = await refsAt(ledger, url).catch(ignoreUnreachable);
    return refs === undefined ? [] : { url, refs };
  });
  return (await Promise.all(found)).flat();
}

/** `written` is as the contract has it. Baton's own refs are left out, where they are branches. */
export async function refsAt(ledger: Ledger, written: string): Promise<RefListing> {
  const { url } = locate(ledger, { url: written, ref: "HEAD" });
  const remote = (written === "" && ledger.remote) || { name: url, url };
  const { refs } = await listRemote(ledger.repository, remote, ["refs/heads/*", "refs/tags/*"]);
  const own = ledger.prefix;
  return Object.fromEntries(
    [...refs].filter(([ref]) => /^refs\/(heads|tags)\/[^^]+$/.test(ref) && !ref.startsWith(own)),
  );
}

/** `actor` is whoever publishes the claim, which for one from a bundle is not its holder. */
export function baselineEvent(
  { ledger }: OpenRelay,
  claim: RelayEventOf<"relay.claim">,
  { actor, remotes }: { actor: string; remotes: Baseline },
): Promise<StoredEvent> {
  const { subject } = claim;
  return createEvent(ledger.context, {
    type: BASELINE_TYPE,
    subject,
    actor,
    seen: [claim],
    payload: {},
    verbatim: { claim: claim.payload.claim, remotes },
  });
}

export function baselineOf({ entries }: OpenRelay, claim: RelayEventOf<"relay.claim">): Baseline {
  const payloads = entries.flatMap(({ type, actor, payload }) =>
    type === BASELINE_TYPE && (actor === claim.actor || claim.payload.offline) && v.is(PayloadSchema, payload)
      ? payload
      : [],
  );
  return payloads.find((payload) => payload.claim === claim.payload.claim)?.remotes ?? [];
}
