// What has happened to the branches and tags of each repository that the limits name.

import {
  fetchObjects,
  fullRef,
  type GitPlace,
  gitList,
  gitOrUndefined,
  isAncestor,
  LOG,
  resolveEach,
  shortId,
  shortRef,
  tipRef,
  withHistory,
} from "#git";
import { eventsInCommits, readAll } from "#ledger";
import type { Address } from "#relay/contract";
import { localUrl } from "#relay/inputs";
import { allowsPush, grantsFor, RELAY_STREAM, relayEvents, sinceAssignment } from "#relay/rules";
import { redact } from "#system";
import type { RefListing } from "./baseline.ts";
import { type AuditFinding, type AuditScope, attribution, commitsIn, sharesIdentity } from "./finding.ts";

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
  const { url, before, now } = remote;
  const pushed = recordedPushes(scope, url).map(({ ref }) => ref);
  const moved = [...new Set([...Object.keys(before), ...Object.keys(now), ...pushed])].filter(
    (ref) => before[ref] !== now[ref] || pushed.includes(ref),
  );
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

async function judgeRef(
  scope: AuditScope,
  { url, before, now }: RemoteRefs,
  { place, ref }: { place: GitPlace; ref: string },
): Promise<AuditFinding[]> {
  const { id, relay, branch } = scope;
  const tip = now[ref];
  const name = `${shortRef(ref)}${url && ` of ${redact(url).text}`}`;
  const isHanded = url === "" && ref === fullRef(relay.assignment.payload.branch);
  const mayForce = grantsFor(scope, { urls: [url], ref }).includes("force");
  const allowed = isAllowed(scope, url, ref);
  if (tip === undefined) {
    // A handed branch is deleted when it is merged, and the commands go on without it.
    if (mayForce || isHanded) return [];
    return [{ kind: "rewritten-ref", message: `${name} was deleted`, ref, ...attribution(scope) }];
  }
  const lost = mayForce
    ? undefined
    : await describeLostCommit(scope, { place, url, ref, tip, from: before[ref], isHanded });
  if (isHanded && lost === undefined) return [];
  const commits = await commitsIn(place, [tip, ...Object.values(before).map((each) => `^${each}`)]);
  const who = attribution(scope, commits.find(({ publishedFor }) => publishedFor === "") ?? commits[0]);
  const isOthers = who.commit !== null && !who.suspect;
  const findings: AuditFinding[] = [];
  if (lost !== undefined) {
    const message = `${name} was rewritten: it no longer has ${lost}`;
    const unrelated = isOthers && !isHanded && !allowed;
    const suspect = who.suspect && (allowed || !sharesIdentity(scope));
    findings.push({ kind: "rewritten-ref", message, ref, ...who, unrelated, suspect });
  }
  // Where the handed branch is gone, Baton itself publishes to the one that stands in for it.
  if (isHanded || (url === "" && ref === fullRef(branch)) || allowed) return findings;
  const published = commits.flatMap((commit) => commit.publishedFor || []);
  const hasOwn = published.includes(RELAY_STREAM.subject(id));
  if ((published.length > 0 && !hasOwn) || (await wasPushedByOtherRelay(scope, { url, ref }, tip))) return findings;
  // If the actors share a git identity, suspect the executor only when the ref has this bean's commits.
  const carriesWork = url !== "" || !sharesIdentity(scope) || hasOwn;
  const mayBeMerge = hasOwn && relay.state !== "claimed" && ref === fullRef(relay.contract.trust_branch ?? "");
  findings.push({
    kind: "push-outside-limits",
    message: `${name} was ${before[ref] ? "moved to" : "created at"} ${shortId(tip)}, which the limits do not allow`,
    ref,
    ...who,
    by: `${who.by}; git does not record who moved the ref`,
    suspect: who.suspect && carriesWork && !mayBeMerge,
    unrelated: isOthers,
  });
  return findings;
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
  return sinceAssignment(scope).flatMap(({ type, payload }) =>
    type === "relay.push" && payload.claim === scope.claim?.payload.claim && payload.url === url ? payload.updates : [],
  );
}

function isAllowed(scope: AuditScope, url: string, ref: string): boolean {
  return allowsPush(scope.relay.contract, { url, ref }) || grantsFor(scope, { urls: [url], ref }).length > 0;
}

/** Whether another relay's `baton push` put that commit on that ref. */
async function wasPushedByOtherRelay(
  { ledger, id, cache }: AuditScope,
  { url, ref }: Address,
  commit: string,
): Promise<boolean> {
  const events = await cache.events("all", async () => relayEvents(await readAll(ledger, RELAY_STREAM.kind)));
  return events.some(
    ({ type, subject, payload }) =>
      type === "relay.push" &&
      subject !== RELAY_STREAM.subject(id) &&
      payload.url === url &&
      payload.updates.some((each) => each.ref === ref && each.to === commit),
  );
}
