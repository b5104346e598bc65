// What has happened to the branches and tags of each repository that the limits name.

import {
  fetchObjects,
  fullRef,
  type GitPlace,
  gitList,
  gitOrUndefined,
  hasCommit,
  isAncestor,
  LOG,
  mergeBase,
  mergedTree,
  resolve,
  resolveEach,
  shortId,
  shortRef,
  tipRef,
  withHistory,
} from "#git";
import { eventsInCommits } from "#ledger";
import type { Address } from "#relay/contract";
import { localUrl } from "#relay/inputs";
import { allowsPush, grantsFor, RELAY_STREAM, sinceAssignment } from "#relay/rules";
import { deliveryPath } from "#relay/store";
import { redact } from "#system";
import type { RefListing } from "./baseline.ts";
import { type AuditFinding, type AuditScope, attribution, destinationOf } from "./finding.ts";
import { findMover } from "./mover.ts";
import { isNeighboursRef, neighboursGrants, wasPushedByNeighbour } from "./neighbours.ts";

export interface RemoteRefs {
  /** As the contract has it. */
  url: string;
  before: RefListing;
  now: RefListing;
}

/**
 * Audits the refs that changed on one remote. Another repository is cloned only if a ref was deleted or a disallowed
 * ref moved; with `thorough`, if any ref changed.
 */
export async function refFindings(
  scope: AuditScope,
  remote: RemoteRefs,
  { thorough }: { thorough: boolean },
): Promise<AuditFinding[]> {
  const { ledger } = scope;
  const { url, now } = remote;
  const moved = await refsToJudge(scope, remote);
  const judge = async (place: GitPlace): Promise<AuditFinding[]> => {
    const findings = [];
    for (const ref of moved) findings.push(...(await judgeRef(scope, remote, { place, ref })));
    return findings;
  };
  if (url === "") {
    const existing = moved.filter((ref) => now[ref] !== undefined);
    const fetched = await resolveEach(ledger.repository, existing, (ref) => `${now[ref]}^{}`);
    const missing = existing.filter((_, index) => fetched[index] === undefined);
    if (ledger.remote && missing.length > 0) await fetchObjects(ledger.repository, ledger.remote, missing);
    return judge(ledger.repository);
  }
  if (!moved.some((ref) => thorough || !isAllowed(scope, url, ref) || now[ref] === undefined)) return [];
  return withHistory(ledger.repository, { url: localUrl(ledger, url), ref: "HEAD", commit: "HEAD" }, judge);
}

/** The changed refs, without those that the ledger shows to be the business of another relay or a run. */
async function refsToJudge(scope: AuditScope, { url, before, now }: RemoteRefs): Promise<string[]> {
  const pushed = recordedPushes(scope, url).map(({ ref }) => ref);
  const refs = [];
  for (const ref of new Set([...Object.keys(before), ...Object.keys(now), ...pushed])) {
    if (before[ref] === now[ref] && !pushed.includes(ref)) continue;
    if (
      isHandedRef(scope, { url, ref }) ||
      isAllowed(scope, url, ref) ||
      !(await isOthersRef(scope, { url, ref }, now[ref]))
    )
      refs.push(ref);
  }
  return refs;
}

async function isOthersRef(scope: AuditScope, address: Address, tip: string | undefined): Promise<boolean> {
  const neighbours = await scope.neighbours();
  if (neighboursGrants(neighbours, address).length > 0) return true;
  if (tip !== undefined && wasPushedByNeighbour(neighbours, address, tip)) return true;
  // That another bean is handed on the destination does not let this executor push its work there.
  const isDestination = address.url === "" && address.ref === fullRef(destinationOf(scope) ?? "");
  return !isDestination && isNeighboursRef(neighbours, address);
}

async function judgeRef(
  scope: AuditScope,
  remote: RemoteRefs,
  { place, ref }: { place: GitPlace; ref: string },
): Promise<AuditFinding[]> {
  const { url, before, now } = remote;
  const tip = now[ref];
  const name = `${shortRef(ref)}${url && ` of ${redact(url).text}`}`;
  const isHanded = isHandedRef(scope, { url, ref });
  const mayForce = grantsFor(scope, { urls: [url], ref }).includes("force");
  const allowed = isHanded || isAllowed(scope, url, ref);
  if (tip === undefined) {
    // A handed branch is deleted when it is merged, and the commands go on without it.
    if (mayForce || isHanded || (await wasMerged(scope, remote, { place, ref }))) return [];
    return [{ kind: "rewritten-ref", message: `${name} was deleted`, ref, ...attribution(scope), unrelated: !allowed }];
  }
  // An executor that works `--here` has only the platform's branch, and the platform may merge that anywhere.
  const isByDelivery = scope.claims.some(({ payload }) => payload.here) && url === "" && !isHanded;
  if (isByDelivery && (await resolve(place, `${tip}:${deliveryPath(scope.id)}`))) return [];
  const lost = mayForce
    ? undefined
    : await describeLostCommit(scope, { place, url, ref, tip, from: before[ref], isHanded });
  if (allowed && lost === undefined) return [];
  const workTips = Object.entries(now).flatMap(([each, commit]) => (isAllowed(scope, url, each) ? commit : []));
  const { isShown, isLanding, ...who } = await findMover(scope, { ...remote, place, ref, tip, workTips });
  const findings: AuditFinding[] = [];
  if (lost !== undefined) {
    const message = `${name} was rewritten: it no longer has ${lost}`;
    const isCharged = allowed ? !neighboursGrants(await scope.neighbours(), { url, ref }).includes("force") : isShown;
    findings.push({
      kind: "rewritten-ref",
      message,
      ref,
      ...who,
      suspect: who.suspect && isCharged,
      unrelated: !isCharged,
    });
  }
  // Where the handed branch is gone, Baton itself publishes to the one that stands in for it.
  if (allowed || isLanding || (url === "" && ref === fullRef(scope.branch))) return findings;
  findings.push({
    kind: "push-outside-limits",
    message: `${name} was ${before[ref] ? "moved to" : "created at"} ${shortId(tip)}, which the limits do not allow`,
    ref,
    ...who,
    by: `${who.by}; git does not record who moved the ref`,
    suspect: isShown,
    unrelated: !isShown,
  });
  return findings;
}

/** Whether a ref that has moved has all the changes of the deleted one, by a merge, a squash or a rebase. */
async function wasMerged(
  scope: AuditScope,
  { url, before, now }: RemoteRefs,
  { place, ref }: { place: GitPlace; ref: string },
): Promise<boolean> {
  const last = recordedPushes(scope, url).findLast((push) => push.ref === ref)?.to ?? before[ref];
  if (last === undefined || ref.startsWith("refs/tags/") || !(await hasCommit(place, last))) return false;
  const destination = fullRef(destinationOf(scope) ?? "");
  for (const [name, tip] of Object.entries(now)) {
    // A clone of another repository has all of its branches, and here only the destination is sure to be fetched.
    if (url === "" ? name !== destination : name.startsWith("refs/tags/")) continue;
    const base = await mergeBase(place, tip, last);
    if (base === last) return true;
    if (base === undefined || tip === before[name]) continue;
    if ((await mergedTree(place, { base, ours: tip, theirs: last })) === (await resolve(place, `${tip}^{tree}`)))
      return true;
  }
  return false;
}

function isHandedRef({ relay }: AuditScope, { url, ref }: Address): boolean {
  return url === "" && ref === fullRef(relay.assignment.payload.branch);
}

/** Describes a commit that the ref had at some time since the claim and no longer contains, if there is one. */
async function describeLostCommit(
  scope: AuditScope,
  update: { place: GitPlace; url: string; ref: string; tip: string; from: string | undefined; isHanded: boolean },
): Promise<string | undefined> {
  const { place, url, ref, tip, from, isHanded } = update;
  const { id, claim } = scope;
  const earlier = [from, ...recordedPushes(scope, url).flatMap((push) => (push.ref === ref && push.to) || [])];
  if (isHanded && claim !== undefined) {
    const carried = await eventsInCommits(place, RELAY_STREAM.subject(id), [tip, `^${claim.payload.tip}`]);
    if (!carried.some((event) => event.id === claim.id)) return "the commit that made the claim";
    for (const commit of await discardedTips(scope, shortRef(ref), tip))
      if (await isAncestor(place, claim.payload.tip, commit)) earlier.push(commit);
  }
  for (const commit of new Set(earlier.filter((each) => each !== undefined))) {
    if (ref.startsWith("refs/tags/") ? commit !== tip : !(await isAncestor(place, commit, tip))) return shortId(commit);
  }
  return undefined;
}

/** Tips of the branch that this clone fetched lately, according to its reflog, and that `tip` does not contain. */
async function discardedTips({ ledger, cache }: AuditScope, branch: string, tip: string): Promise<Iterable<string>> {
  const { repository, remote } = ledger;
  if (remote === undefined) return [];
  const tracking = tipRef(remote, branch);
  return cache.commits(`${tracking} ${tip}`, async () => {
    const log = await gitOrUndefined(repository, [
      ...LOG,
      "--walk-reflogs",
      "--max-count=20",
      "--format=%H",
      tracking,
      "--",
    ]);
    const fetched = log?.split("\n").filter(Boolean) ?? [];
    const beyond = new Set(await gitList(repository, ["rev-list", ...fetched, `^${tip}`, "--"]));
    return new Set(fetched.filter((each) => beyond.has(each)));
  });
}

function recordedPushes(scope: AuditScope, url: string): { ref: string; to: string | null }[] {
  const claims = scope.claims.map(({ payload }) => payload.claim);
  return sinceAssignment(scope).flatMap(({ type, payload }) =>
    type === "relay.push" && claims.includes(payload.claim) && payload.url === url ? payload.updates : [],
  );
}

function isAllowed(scope: AuditScope, url: string, ref: string): boolean {
  return allowsPush(scope.relay.contract, { url, ref }) || grantsFor(scope, { urls: [url], ref }).length > 0;
}
