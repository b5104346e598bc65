// What a claim does for a bean that has blockers or a target.
import type { CommittedBean } from "#beans";
import { installHook } from "#relay/inputs";
import { openRelay, readBlockers, type SyncedRelay, worksHere } from "#relay/store";
import { keepOwnError, stop } from "#system";
import { findLinks, loadBeanGraph } from "./assign/links.ts";
import { mergeTargetIn } from "./landing/commit.ts";
import { readTarget } from "./landing/target.ts";

export async function requireUnblocked(synced: SyncedRelay): Promise<void> {
  const { ledger, id, relay } = synced;
  let { open } = await readBlockers(synced);
  // One of them may have been merged on the forge, and nobody has looked since.
  const verified = open.filter(({ state }) => state === "verified" && synced.stale === undefined);
  for (const blocker of verified) await openRelay(ledger, blocker.id);
  if (verified.length > 0) ({ open } = await readBlockers(synced));
  if (open.length === 0) return;
  const blockers = open.map((blocker) => blocker.id);
  throw stop("BLOCKED", `${id} waits for ${blockers.join(", ")}, which must land on ${relay.contract.into} first`, {
    details: open.map((blocker) => `${blocker.id} is ${blocker.state ?? "not assigned"}`),
    hint: "claim it once they have; `baton status` shows how they stand",
    facts: { id, blockers },
  });
}

/** A bean with no target may be started whatever blocks it. Call this with its branch checked out. */
export async function warnOfBlockers(
  { ledger, id, relay }: SyncedRelay,
  { document: { fields } }: CommittedBean,
): Promise<void> {
  if (relay.contract.into !== undefined || (fields.blocked_by.length === 0 && fields.parent === "")) return;
  const graph = await loadBeanGraph(ledger, { store: relay.assignment.payload.store, into: undefined });
  const { blockers } = await findLinks(graph, { id, fields });
  if (blockers.length > 0)
    ledger.context.progress.warn(`${id} is blocked by ${blockers.join(", ")}, which is not closed`);
}

/** The bean on a commit that has the target too, so that the work starts from what its blockers brought. */
export async function withTargetMerged(synced: SyncedRelay, bean: CommittedBean): Promise<CommittedBean> {
  if (synced.relay.contract.into === undefined) return bean;
  const target = await readTarget(synced);
  const commit = await mergeTargetIn(synced, target, bean.commit);
  if (commit !== undefined) return { ...bean, commit };
  synced.ledger.context.progress.warn(
    `the earlier work on ${synced.branch} conflicts with ${target.branch}; merge that before you go on`,
  );
  return bean;
}

/** The claim stands without the hook, so a failure is only a warning. */
export async function guardPushes(synced: SyncedRelay): Promise<void> {
  const { repository, context, remote } = synced.ledger;
  if (synced.relay.contract.into === undefined || remote === undefined || worksHere(synced)) return;
  await installHook(repository).catch((error: unknown) => {
    const { message, hint } = keepOwnError(error);
    context.progress.warn(`the push hook is not installed: ${message}; ${hint}`);
  });
}
