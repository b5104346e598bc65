// Publishing the beans that `assign EPIC --each` has prepared, and taking their files out of the checkout.
import type { Bean } from "#beans";
import type { Ledger } from "#ledger";
import { type BranchPublication, publish, publishTogether } from "#relay/store";
import { plural } from "#system";
import { removePublishedDraft, stageStoreConfig } from "../branch.ts";
import type { BeanGraph } from "../links.ts";
import type { PreparedAssignment } from "../prepare.ts";
import type { EpicLeaves } from "./leaves.ts";
import type { PlacedParent } from "./parents.ts";

export interface EpicCheckout {
  ledger: Ledger;
  target: { branch: string; tip: string };
  graph: BeanGraph;
  leaves: EpicLeaves;
  /** The working tree's files, by id. */
  files: ReadonlyMap<string, readonly Bean[]>;
}

export interface PreparedLeaf extends PreparedAssignment {
  id: string;
  branch: string;
  /** Undefined in a dry run. */
  publication: BranchPublication | undefined;
}

/** A push is kept short enough for a command line. */
const BEANS_PER_PUSH = 50;

export async function publishLeaves(ledger: Ledger, leaves: readonly PreparedLeaf[]): Promise<void> {
  let isTogether = true;
  for (let at = 0; at < leaves.length; at += BEANS_PER_PUSH) {
    const batch = leaves.slice(at, at + BEANS_PER_PUSH);
    ledger.context.progress.doing(`Publishing from bean ${at + 1} of ${leaves.length}`);
    isTogether &&= await publishTogether(
      ledger,
      batch.flatMap(({ publication }) => publication ?? []),
    );
    for (const { id, branch, decide } of isTogether ? [] : batch) await publish({ ledger, id, branch }, decide);
  }
  ledger.context.progress.doing();
}

/** Removes the published files that would stop a `git pull`, also those that an interrupted run left. */
export async function clearCheckout(
  { ledger, graph, leaves, files, target }: EpicCheckout,
  prepared: readonly PreparedLeaf[],
  parents: ReadonlyMap<string, PlacedParent>,
): Promise<void> {
  const left = leaves.assigned.flatMap((id) => {
    const { path = "", epic } = graph.assignments.get(id) ?? {};
    return epic?.absorbed && files.has(id) ? { path, id: epic.absorbed } : [];
  });
  const absorbed = [...left, ...[...prepared, ...parents.values()].flatMap((each) => each.absorbed)];
  const moved = await removePublishedDraft(ledger.repository, "", absorbed, { resets: true });
  if (moved.length > 0)
    ledger.context.progress.say(
      `${plural(moved.length, "file")} moved to the beans' branches; \`baton list\` still shows them from here.`,
    );
  await stageStoreConfig(ledger.repository, target.tip);
}
