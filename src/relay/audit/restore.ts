// A remote's refs as they were at the claim, where the baseline has only a sketch of them.

import { fetchObjects, gitList, resolveEach } from "#git";
import { plural } from "#system";
import type { Baseline, RefListing } from "./baseline.ts";
import { type AuditScope, commitsIn, publishedCommits } from "./finding.ts";
import { restoreRefs } from "./sketch.ts";

/** A clone that lacks more tips than this is a partial copy, and fetching them would download the repository. */
const MOST_FETCHED = 300;

/** `unknown` says what the result cannot show. */
export async function refsAtClaim(
  scope: AuditScope,
  { url, refs: listed, sketch }: Baseline[number],
  now: RefListing,
): Promise<{ refs: RefListing; unknown?: string }> {
  if (sketch === undefined) return { refs: listed };
  const restored = restoreRefs(sketch, now);
  if (restored === undefined) {
    const withWork = url === "" ? await refsWithClaim(scope, now) : new Set();
    const others = Object.entries(now).filter(([ref]) => !withWork.has(ref));
    const unknown = `those that ${url === "" ? "do not have this claim's commits" : "the limits do not name"}, since too many have changed since the claim`;
    return { refs: { ...Object.fromEntries(others), ...listed }, unknown };
  }
  const refs = { ...restored.refs, ...listed };
  const nameless = restored.deleted - Object.keys(listed).filter((ref) => now[ref] === undefined).length;
  return nameless > 0
    ? { refs, unknown: `${plural(nameless, "deleted one")}, since the claim records only a hash of each name` }
    : { refs };
}

/** A ref that has the claim's commit must have moved after the claim, and no other ref can count against the relay. */
async function refsWithClaim(scope: AuditScope, now: RefListing): Promise<Set<string>> {
  const { ledger, relay, claim, tip } = scope;
  const { repository, remote } = ledger;
  if (claim === undefined || tip === undefined) return new Set();
  const onBranch = await commitsIn(repository, [tip, `^${claim.payload.tip}`], [relay.assignment.payload.path]);
  const first = publishedCommits(scope, onBranch).at(-1)?.id;
  if (first === undefined) return new Set();
  const refs = Object.keys(now);
  const findCommits = (): Promise<(string | undefined)[]> =>
    resolveEach(repository, refs, (ref) => `${now[ref]}^{commit}`);
  let commits = await findCommits();
  const missing = refs.filter((_, index) => commits[index] === undefined);
  if (remote && missing.length > 0 && missing.length <= MOST_FETCHED) {
    await fetchObjects(repository, remote, missing);
    commits = await findCommits();
  }
  const input = [...new Set(commits.filter(Boolean)), `^${first}`, ""].join("\n");
  const later = new Set([first, ...(await gitList(repository, ["rev-list", "--ancestry-path", "--stdin"], { input }))]);
  return new Set(refs.filter((_, index) => later.has(commits[index] ?? "")));
}
