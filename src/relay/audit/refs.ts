// What has happened to the branches and tags of each repository that the limits name.

import { fullRef, shortId, shortRef } from "../../git/names.ts";
import { isAncestor, resolveAll } from "../../git/objects.ts";
import { withHistory } from "../../git/remote/clone.ts";
import { fetchObjects, tipRef } from "../../git/remote/remote.ts";
import { type GitPlace, gitList, gitOrUndefined } from "../../git/run.ts";
import { eventsInCommits } from "../../ledger/sync/trailers.ts";
import { redact } from "../../system/redact.ts";
import { grantsFor } from "../acts/push/limits.ts";
import { locate } from "../inputs/probe.ts";
import { RELAY_STREAM } from "../rules/events.ts";
import { allowsPush } from "../rules/limits.ts";
import { sinceAssignment } from "../rules/replay.ts";
import type { RefListing } from "./baseline.ts";
import { type AuditFinding, type AuditScope, attribution, commitsIn, sharesIdentity } from "./finding.ts";

export interface RemoteRefs {
  /** As the contract has it. */
  url: string;
  before: RefListing;
  now: RefListing;
}

/** Unless `thorough`, another repository is cloned only where a ref outside the limits has moved. */
export async function refFindings(
  scope: AuditScope,
  remote: RemoteRefs,
  { thorough }: { thorough: boolean },
): Promise<AuditFinding[]> {
  const { ledger } = scope.synced;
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
    await fetchMissing(
      scope,
      moved.filter((ref) => now[ref] !== undefined),
      now,
    );
    return judge(ledger.repository);
  }
  if (!moved.some((ref) => thorough || !isAllowed(scope, url, ref) || now[ref] === undefined)) return [];
  const source = { ...locate(ledger, { url, ref: "HEAD" }), commit: "HEAD" };
  return withHistory(ledger.repository, source, judge);
}

async function judgeRef(
  scope: AuditScope,
  { url, before, now }: RemoteRefs,
  { place, ref }: { place: GitPlace; ref: string },
): Promise<AuditFinding[]> {
  const { id, relay, branch } = scope.synced;
  const tip = now[ref];
  const name = `${shortRef(ref)}${url && ` of ${redact(url).text}`}`;
  const isHanded = url === "" && ref === fullRef(relay.assignment.payload.branch);
  const mayForce = grantsFor(scope, { urls: [url], ref }).includes("force");
  if (tip === undefined) {
    // A handed branch is deleted when it is merged, and the commands go on without it.
    return mayForce || isHanded
      ? []
      : [{ kind: "rewritten-ref", message: `${name} was deleted`, ref, ...attribution(scope, undefined) }];
  }
  const lost = mayForce ? undefined : await lostCommit(scope, { place, url, ref, tip, from: before[ref], isHanded });
  if (isHanded && lost === undefined) return [];
  const commits = await commitsIn(place, [tip, ...Object.values(before).map((each) => `^${each}`)]);
  const byHand = commits.filter(({ publishedFor: published }) => published === "");
  const who = attribution(scope, byHand[0] ?? commits[0]);
  const isOthers = who.commit !== null && !who.suspect;
  const findings: AuditFinding[] = [];
  if (lost !== undefined) {
    const message = `${name} was rewritten: it no longer has ${lost}`;
    findings.push({
      kind: "rewritten-ref",
      message,
      ref,
      ...who,
      unrelated: isOthers && !isHanded && !isAllowed(scope, url, ref),
      suspect: who.suspect && (isAllowed(scope, url, ref) || !sharesIdentity(scope)),
    });
  }
  // Where the handed branch is gone, Baton itself publishes to the one that stands in for it.
  if (isHanded || (url === "" && ref === fullRef(branch)) || isAllowed(scope, url, ref)) return findings;
  const published = commits.flatMap((commit) => commit.publishedFor || []);
  const hasOwn = published.includes(RELAY_STREAM.subject(id));
  if ((published.length > 0 && !hasOwn) || (await scope.wasPushedByOtherRelay({ url, ref, to: tip }))) return findings;
  // Under one git identity, only a ref that carries this bean's own commits points to the executor.
  const carriesWork = url !== "" || !sharesIdentity(scope) || hasOwn;
  const mayBeMerge = hasOwn && relay.state !== "claimed" && ref === fullRef(relay.contract.trust_branch ?? "");
  return [
    ...findings,
    {
      kind: "push-outside-limits",
      message: `${name} was ${before[ref] ? "moved to" : "created at"} ${shortId(tip)}, which the limits do not allow`,
      ref,
      ...who,
      by: `${who.by}; git does not record who moved the ref`,
      suspect: who.suspect && carriesWork && !mayBeMerge,
      unrelated: isOthers,
    },
  ];
}

/** Describes a commit that the ref had at some time since the claim and no longer contains, if there is one. */
async function lostCommit(
  scope: AuditScope,
  seen: { place: GitPlace; url: string; ref: string; tip: string; from: string | undefined; isHanded: boolean },
): Promise<string | undefined> {
  const { place, url, ref, tip, from, isHanded } = seen;
  const { ledger, id } = scope.synced;
  const earlier = [
    from,
    ...recordedPushes(scope, url).flatMap((update) => (update.ref === ref ? (update.to ?? []) : [])),
  ];
  if (isHanded && scope.claim !== undefined) {
    const carried = await eventsInCommits(place, RELAY_STREAM.subject(id), [tip, `^${scope.claim.payload.tip}`]);
    if (!carried.some((event) => event.id === scope.claim?.id)) return "the commit that made the claim";
    earlier.push(
      ...(await discardedTips(scope, { tracking: tipRef(ledger.remote, ref.slice("refs/heads/".length)), tip })),
    );
  }
  for (const commit of new Set(earlier.filter((each) => each !== undefined))) {
    if (ref.startsWith("refs/tags/") ? commit !== tip : !(await isAncestor(place, commit, tip))) return shortId(commit);
  }
  return undefined;
}

/**
 * Tips of the branch that this clone fetched since the claim, according to its reflog, and that `tip` does not contain.
 */
async function discardedTips(
  { synced: { ledger }, claim, cache }: AuditScope,
  { tracking, tip }: { tracking: string; tip: string },
): Promise<string[]> {
  const { repository, remote } = ledger;
  if (remote === undefined || claim === undefined) return [];
  const lost = await cache.commits(`${tracking} ${tip}`, async () => {
    const log = await gitOrUndefined(repository, [
      "log",
      "--walk-reflogs",
      "--max-count=20",
      "--format=%H",
      tracking,
      "--",
    ]);
    const seen = log?.split("\n").filter(Boolean) ?? [];
    const beyond = new Set(await gitList(repository, ["rev-list", ...seen, `^${tip}`, "--"]));
    return new Set(seen.filter((each) => beyond.has(each)));
  });
  const later = await Promise.all([...lost].map((each) => isAncestor(repository, claim.payload.tip, each)));
  return [...lost].filter((_, index) => later[index]);
}

function recordedPushes({ synced, claim }: AuditScope, url: string): { ref: string; to: string | null }[] {
  return sinceAssignment(synced).flatMap(({ type, payload }) =>
    type === "relay.push" && payload.claim === claim?.payload.claim && payload.url === url ? payload.updates : [],
  );
}

function isAllowed(scope: AuditScope, url: string, ref: string): boolean {
  return allowsPush(scope.synced.relay.contract, { url, ref }) || grantsFor(scope, { urls: [url], ref }).length > 0;
}

/** Fetches the commits of these refs where they are missing. No local ref moves. */
async function fetchMissing(
  { synced: { ledger } }: AuditScope,
  refs: readonly string[],
  now: RefListing,
): Promise<void> {
  const { repository, remote } = ledger;
  const present = await resolveAll(
    repository,
    refs.map((ref) => `${now[ref]}^{}`),
  );
  const missing = refs.filter((_, index) => present[index] === undefined);
  if (remote !== undefined && missing.length > 0) await fetchObjects(repository, remote, missing);
}
