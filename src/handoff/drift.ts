// Whether a handoff's bean has been closed, removed or claimed since the handoff was written.

import { beanAt, isClosed } from "#beans";
import { mergeBase, resolveAll, type Snapshot, tipRef } from "#git";
import { shortActor } from "#identity";
import { knownDefaultBranch, type Ledger, wasMadeHere } from "#ledger";
import type { Handoff } from "./load.ts";

/** The bean's live claim in the relay. */
export interface KnownClaim {
  holder: string;
  id: string;
  /** Whether whoever is resuming holds it. */
  own: boolean;
}

export interface BeanDrift {
  kind: "open" | "closed" | "gone" | "held";
  status: string | null;
  holder: string | null;
  /** Where that status was found, in words. */
  where: string;
  /** Each closed copy of the bean that was found: its blob's id, `gone`, or `verified` for a closed relay. */
  copies: string[];
}

interface ChangedCopy {
  status: string | null;
  /** The holder that the bean's body names. */
  namedHolder: string | undefined;
  where: string;
  copy: string;
}

export interface DriftOptions {
  /** The working tree as it is now. */
  now: Snapshot;
  /** Whether this working tree's copy of the bean counts. */
  onBranch: boolean;
  /** The handoff's own tree. */
  tree: string | undefined;
  /** Undefined for a bean that was never assigned. */
  relay: { closed: boolean; claim: KnownClaim | undefined } | undefined;
}

const VERIFIED = "verified";

export async function measureBeanDrift(ledger: Ledger, handoff: Handoff, options: DriftOptions): Promise<BeanDrift> {
  const { assumed } = handoff.message.payload;
  const changed = await findChangedCopies(ledger, handoff, options);
  const closed = changed.filter(({ status }) => status === null || isClosed(status));
  const copies = [...new Set(closed.map(({ copy }) => copy)), ...(options.relay?.closed ? [VERIFIED] : [])];
  const overruled = await overruledCopies(ledger, handoff, options);
  const latest = [...closed, ...changed].find(({ copy }) => !overruled.includes(copy));
  const { status, namedHolder, where } = latest ?? {
    status: assumed.status,
    namedHolder: assumed.holder,
    where: "as the handoff left it",
  };
  if (status === null) return { kind: "gone", status, holder: null, where, copies };
  if (isClosed(status)) return { kind: "closed", status, holder: null, where, copies };
  const { relay } = options;
  if (relay?.closed && assumed.holder !== undefined && !overruled.includes(VERIFIED))
    return { kind: "closed", status: "completed", holder: null, where: "by its verifier", copies };
  const holder = (relay ? relay.claim?.holder : namedHolder) ?? null;
  // The claim that the handoff's author held is expected, so only another claim counts as drift.
  const isTaken = relay
    ? relay.claim && !relay.claim.own && relay.claim.id !== assumed.own_claim
    : holder !== null && holder !== assumed.holder;
  return { kind: isTaken ? "held" : "open", status, holder, where, copies };
}

/** The closed copies that an earlier `--reopen` here overruled. They are ignored while the bean stays open here. */
async function overruledCopies(
  { repository }: Ledger,
  { bean: id, message, pickups }: Handoff,
  { now, onBranch }: DriftOptions,
): Promise<string[]> {
  const overruled = pickups.flatMap((pickup) => (wasMadeHere(repository, pickup.id) && pickup.payload.overruled) || []);
  if (!onBranch || overruled.length === 0) return [];
  const bean = await beanAt(repository, now.tree, { id, store: message.payload.assumed.store });
  return bean === undefined || isClosed(bean.document.fields.status) ? [] : overruled;
}

export function describeDrift({ status, holder }: Pick<BeanDrift, "status" | "holder">): string {
  return status === null ? "gone" : `${status}, ${holder ? `held by ${shortActor(holder)}` : "held by nobody"}`;
}

/** The bean's copy in each place where it has changed since the handoff. A copy that is merely older is skipped. */
async function findChangedCopies(
  ledger: Ledger,
  { bean: id, message }: Handoff,
  { now, onBranch, tree }: DriftOptions,
): Promise<ChangedCopy[]> {
  const { repository, remote } = ledger;
  const { head, assumed, handoff } = message.payload;
  const branch = handoff.state?.branch ?? "";
  const [published, local] = await resolveAll(repository, [tipRef(remote, branch), `refs/heads/${branch}`]);
  // A branch that is not on the remote may have been merged and deleted.
  const fallback = published === undefined ? await knownDefaultBranch(ledger) : undefined;
  const [merged] = fallback === undefined ? [] : await resolveAll(repository, [tipRef(remote, fallback)]);
  const places = [];
  for (const [tip, where] of [
    [published, `on ${branch}`],
    [local, `on ${branch} here`],
    [merged, `on ${fallback}`],
  ] as const) {
    if (tip !== undefined) places.push({ tip, since: head && (await mergeBase(repository, head, tip)), where });
  }
  const isAuthorsTree = wasMadeHere(ledger.repository, message.id) && now.head === head;
  if (onBranch)
    places.unshift({
      tip: now.tree,
      since: isAuthorsTree ? (tree ?? now.headTree) : now.headTree,
      where: "in this working tree",
    });
  const changed = [];
  for (const { tip, since, where } of places) {
    const [before, after] = await Promise.all(
      [since, tip].map((each) => (each ? beanAt(repository, each, { id, store: assumed.store }) : undefined)),
    );
    if (before?.file.id === after?.file.id) continue;
    const { fields, body = "" } = after?.document ?? {};
    changed.push({
      status: fields?.status ?? null,
      namedHolder: fields?.status === "in-progress" ? holderNamedInBody(body) : undefined,
      where,
      copy: after?.file.id ?? "gone",
    });
  }
  return changed;
}

/** Other tools claim a bean by a note in its body. */
export function holderNamedInBody(body: string): string | undefined {
  return /Claimed by (\S+)/.exec(body)?.[1];
}
