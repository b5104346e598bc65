// In a partial clone: fetching the files that relays are judged by, all at once.

import { fetchMissingObjects, gitList, isPartialClone, isTreeless, resolveAll, tipRef } from "#git";
import type { Ledger, StoredEvent } from "#ledger";
import type { RelayEventOf } from "#relay/rules";
import { assignmentsIn } from "../load.ts";

/** `relays` has the events of each. Their branches must have been fetched. */
export async function fetchBeanFiles(ledger: Ledger, relays: Iterable<readonly StoredEvent[]>): Promise<void> {
  const { repository, remote } = ledger;
  if (!isPartialClone(repository)) return;
  const assignments = [...relays].flatMap((events) => assignmentsIn(events).slice(-1));
  if (isTreeless(repository)) await fetchTrees(ledger, assignments);
  const folders = new Set<string>();
  for (const { payload } of assignments) {
    const { branch, store, contract } = payload;
    folders.add(`${tipRef(remote, branch)}:${store === "." ? "" : store}`);
    if (contract.trust_branch) folders.add(`${tipRef(remote, contract.trust_branch)}:.baton`);
  }
  const trees = await resolveAll(repository, [...folders]);
  await fetchMissingObjects(
    repository,
    remote,
    trees.filter((tree) => tree !== undefined),
  );
}

/** An audit reads each commit since the assignment, and git would fetch the trees of each over a connection of its own. */
async function fetchTrees(
  { repository, remote }: Ledger,
  assignments: readonly RelayEventOf<"relay.assign">[],
): Promise<void> {
  const ranges = assignments.flatMap(({ payload: { branch, base, contract, trust_commit } }) => [
    `${tipRef(remote, branch)} ${base}`,
    ...(contract.trust_branch && trust_commit ? [`${tipRef(remote, contract.trust_branch)} ${trust_commit}`] : []),
  ]);
  const commits = new Set<string>();
  for (const [tip = "", base = ""] of [...new Set(ranges)].map((range) => range.split(" "))) {
    const listed = await gitList(repository, ["rev-list", "--ignore-missing", "--boundary", tip, `^${base}`, "--"]);
    for (const commit of [base, ...listed]) commits.add(commit.replace(/^-/, ""));
  }
  await fetchMissingObjects(repository, remote, [...commits], ["--no-walk", "--filter=blob:none"]);
}
