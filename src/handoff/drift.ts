// Whether the bean is still as the handoff found it.

import { beanAt } from "../beans/committed.ts";
import { isClosed } from "../beans/file/fields.ts";
import { mergeBase, resolveAll } from "../git/objects.ts";
import { tipRef } from "../git/remote/remote.ts";
import type { Snapshot } from "../git/worktree/snapshot.ts";
import { shortActor } from "../identity/actor-id.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { wasMadeHere } from "../ledger/made-here.ts";
import { knownDefaultBranch } from "../ledger/trust-branch.ts";
import type { Handoff } from "./load.ts";

/** What the relay knows of a bean, if it was ever assigned. */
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
  /** Where that was seen. */
  where: string;
  /** The closed copies of the bean that were found, as their blobs' ids, `gone` or `verified`. */
  copies: string[];
}

interface ChangedCopy {
  status: string | null;
  noted: string | undefined;
  where: string;
  copy: string;
}

export interface DriftOptions {
  now: Snapshot;
  onBranch: boolean;
  /** The handoff's own tree. */
  tree: string | undefined;
  /** Undefined for a bean that was never assigned. */
  relay: { closed: boolean; claim: KnownClaim | undefined } | undefined;
}

const VERIFIED = "verified";

export async function measureBeanDrift(ledger: Ledger, handoff: Handoff, looking: DriftOptions): Promise<BeanDrift> {
  const { assumed } = handoff.message.payload;
  const news = await findChangedCopies(ledger, handoff, looking);
  const closed = news.filter(({ status }) => status === null || isClosed(status));
  const copies = [...new Set(closed.map(({ copy }) => copy)), ...(looking.relay?.closed ? [VERIFIED] : [])];
  const overruled = await overruledCopies(ledger, handoff, looking);
  const latest = [...closed, ...news].find(({ copy }) => !overruled.includes(copy));
  const { status, noted, where } = latest ?? {
    status: assumed.status,
    noted: assumed.holder,
    where: "as the handoff left it",
  };
  if (status === null) return { kind: "gone", status, holder: null, where, copies };
  if (isClosed(status)) return { kind: "closed", status, holder: null, where, copies };
  const { relay } = looking;
  if (relay?.closed && assumed.holder !== undefined && !overruled.includes(VERIFIED))
    return { kind: "closed", status: "completed", holder: null, where: "by its verifier", copies };
  const holder = (relay ? relay.claim?.holder : noted) ?? null;
  // A holder who hands off is passing its own claim on, and that is no drift.
  const isTaken = relay
    ? relay.claim && !relay.claim.own && relay.claim.id !== assumed.own_claim
    : holder !== null && holder !== assumed.holder;
  return { kind: isTaken ? "held" : "open", status, holder, where, copies };
}

/** A reopening stands for as long as this working tree has the bean open, and nobody closes it anew. */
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

export function describeDrift({
  status,
  holder,
}: {
  status: string | null;
  holder?: string | null | undefined;
}): string {
  return status === null ? "gone" : `${status}, ${holder ? `held by ${shortActor(holder)}` : "held by nobody"}`;
}

/** The bean in each place where it has changed since the handoff's own history. An older copy is no news. */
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
  const isAuthors = wasMadeHere(ledger.repository, message.id) && now.head === head;
  if (onBranch)
    places.unshift({
      tip: now.tree,
      since: isAuthors ? (tree ?? now.headTree) : now.headTree,
      where: "in this working tree",
    });
  const news = [];
  for (const { tip, since, where } of places) {
    const [before, after] = await Promise.all(
      [since, tip].map((each) => (each ? beanAt(repository, each, { id, store: assumed.store }) : undefined)),
    );
    if (before?.file.id === after?.file.id) continue;
    const { fields, body = "" } = after?.document ?? {};
    news.push({
      status: fields?.status ?? null,
      noted: fields?.status === "in-progress" ? holderNamedInBody(body) : undefined,
      where,
      copy: after?.file.id ?? "gone",
    });
  }
  return news;
}

/** Other tools claim a bean by a note in its body. */
export function holderNamedInBody(body: string): string | undefined {
  return /Claimed by (\S+)/.exec(body)?.[1];
}
