// Making the commit that a delivery's evidence names, from the files that arrived with it.

import { commitTree, gitList, isAncestor, LOG, literal, mergeCommits } from "#git";
import type { CheckedContent, RelayEventOf } from "#relay/rules";
import {
  branchesOf,
  deliveryPath,
  type FoundDelivery,
  type SyncedRelay,
  startOfWork,
  tipOf,
  treeOfWork,
  writeWorkCommit,
} from "#relay/store";

/** How many commits a rebase may have made of one executor's work. */
const MAX_COMMITS = 30;

/** Returns whether one of the branches has exactly the files that were checked. This clone then has that commit. */
export async function rebuildWork(
  synced: SyncedRelay,
  { payload: { content, commits } }: RelayEventOf<"relay.ready">,
  branches: FoundDelivery["branches"],
): Promise<boolean> {
  const { ledger, relay } = synced;
  if (content === undefined || !(await arePublished(synced, content.parents))) return false;
  const start = await startOfWork(ledger.repository, content);
  for (const branch of branches) {
    for await (const source of candidates(synced, branch, start)) {
      if ((await treeOfWork(ledger.repository, relay, { start, source })).tree === content.tree)
        return (await writeWorkCommit(ledger.repository, relay, content)) === commits[0]?.commit;
    }
  }
  return false;
}

/** A parent from anywhere else would bring files that no limit was applied to. */
async function arePublished({ ledger, events }: SyncedRelay, parents: CheckedContent["parents"]): Promise<boolean> {
  const tips = await Promise.all(branchesOf(events).map((name) => tipOf(ledger, name)));
  for (const parent of parents) {
    const has = await Promise.all(tips.map((tip) => tip !== undefined && isAncestor(ledger.repository, parent, tip)));
    if (!has.includes(true)) return false;
  }
  return true;
}

/**
 * The files as they arrived. The platform may have laid them over newer commits, so after those come the changes of the
 * last commit, of the last two and so on, each laid over the commit on which the work began.
 */
async function* candidates(
  { ledger: { repository }, id, events }: SyncedRelay,
  { name, tip }: FoundDelivery["branches"][number],
  start: string,
): AsyncGenerator<string> {
  const line = [...LOG, "--first-parent", "--format=%H"];
  // A shared branch moves on after the merge that brought the delivery.
  const [arrival = tip] = branchesOf(events).includes(name)
    ? await gitList(repository, [...line, "-1", tip, "--", literal(deliveryPath(id))])
    : [];
  yield arrival;
  for (const base of await gitList(repository, [...line, "--skip=1", `--max-count=${MAX_COMMITS}`, arrival, "--"])) {
    const ours = await commitTree(repository, `${start}^{tree}`, { parents: [base], message: "The start of the work" });
    yield (await mergeCommits(repository, { base, ours, theirs: arrival })).tree;
    if (await isAncestor(repository, base, start)) return;
  }
}
