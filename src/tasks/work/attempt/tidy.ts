// Only an agent's files are its work. Whatever it did with git, and to the beans, is put right here.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isBeanFile } from "#beans";
import {
  changesBetween,
  currentBranch,
  git,
  isAncestor,
  literal,
  mergeBase,
  NO_HOOKS,
  resolve,
  resolveAll,
  tryGit,
} from "#git";
import { type Ledger, refsPrefix } from "#ledger";
import { isOwnBeanFile, type SyncedRelay, tipOf } from "#relay/store";
import { currentStep, isOnBranch, lastStepCommit, localBranch, type RunLog } from "#runs";
import { CONFIG_PATH, hasCode, keepOwnError, readConfig, removePath, silent } from "#system";

/** Puts HEAD back on the run's branch, and changes no file. A branch that the agent made stays. */
export async function returnToBranch(log: RunLog): Promise<void> {
  const { repository, context } = log.ledger;
  if (await isOnBranch(log)) return;
  const branch = await localBranch(log);
  context.progress.warn(
    `the agent left ${branch} for ${(await currentBranch(repository)) ?? "no branch"}; its files are kept`,
  );
  for (const operation of ["rebase", "cherry-pick"]) await tryGit(repository, [operation, "--quit"]);
  if (!(await resolve(repository, `refs/heads/${branch}`)))
    await git(repository, ["update-ref", `refs/heads/${branch}`, lastStepCommit(log.run)]);
  await git(repository, ["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  await git(repository, ["read-tree", "--reset", "-i", "HEAD"]);
  await tryGit(repository, ["update-index", "-q", "--refresh"]);
}

/** `tree` has the files as the agent left them. */
export async function tidyBeanWork(synced: SyncedRelay, log: RunLog, tree: string): Promise<void> {
  await restoreUnusableConfig(log);
  const merged = await keepMerge(log, tree);
  await restoreBeans(synced, log, { tree, merged });
}

/** With a config that does not parse, or that names another ledger, no next attempt could be made in this worktree. */
async function restoreUnusableConfig({ ledger, run }: RunLog): Promise<void> {
  const { repository, context, prefix } = ledger;
  const named = await readConfig(silent(context), repository.top)
    .then((config) => refsPrefix(context, config))
    .catch(keepOwnError);
  // What a link leads to is not the agent's file.
  if (named === prefix || hasCode(named, "OUTSIDE_TREE")) return;
  const from = lastStepCommit(run);
  if (await resolve(repository, `${from}:${CONFIG_PATH}`))
    await git(repository, [...NO_HOOKS, "checkout", "--quiet", from, "--", literal(CONFIG_PATH)]);
  else removePath(join(repository.top, CONFIG_PATH), { force: true });
  context.progress.warn(`the agent's edit of ${CONFIG_PATH} is undone`);
}

/** A stash makes git forget a merge whose changes the files still have. Returns the target's commit if they do. */
export async function keepMerge({ ledger: { repository }, run }: RunLog, tree: string): Promise<string | undefined> {
  const merged = currentStep(run)?.bean?.merged;
  if (merged === undefined) return undefined;
  if ((await resolve(repository, "MERGE_HEAD")) === merged || (await isAncestor(repository, merged, "HEAD")))
    return merged;
  const from = lastStepCommit(run);
  const base = (await mergeBase(repository, from, merged)) ?? from;
  const pathsBetween = async (one: string, other: string): Promise<Set<string>> =>
    new Set((await changesBetween(repository, one, other)).map(({ path }) => path));
  const onlyTheirs = (await pathsBetween(base, merged)).difference(await pathsBetween(base, from));
  // To call it a merge without one of the target's changes would undo that change there.
  if (!onlyTheirs.isSubsetOf(await pathsBetween(from, tree))) return undefined;
  writeFileSync(join(repository.gitDirectory, "MERGE_HEAD"), `${merged}\n`);
  return merged;
}

/** An agent likes to mark its own bean as done. No push would take that, and it could not undo it without git. */
async function restoreBeans(
  { ledger, relay, tip }: SyncedRelay,
  log: RunLog,
  { tree, merged }: { tree: string; merged: string | undefined },
): Promise<void> {
  const { repository, remote, context } = ledger;
  const from = lastStepCommit(log.run);
  // With no remote, the branch's tip may be the agent's own commit.
  const published = (remote || relay.ready) && tip ? tip : from;
  const changed = [
    ...(await changesBetween(repository, published, tree)),
    ...(merged ? await changesBetween(repository, merged, tree) : []),
  ];
  const target = merged ?? (await landedBase(ledger, relay.contract.into));
  const restored = [];
  for (const path of new Set(
    changed.map((each) => each.path).filter((each) => isBeanFile(relay.assignment.payload, each)),
  )) {
    const [now, theirs, ours] = await resolveAll(
      repository,
      [tree, target ?? published, published].map((at) => `${at}:${path}`),
    );
    const isTheirs = target !== undefined && theirs !== undefined && !isOwnBeanFile(relay, path);
    if (now === (isTheirs ? theirs : ours) || (now === ours && merged === undefined)) continue;
    restored.push(path);
    if (isTheirs || ours)
      await git(repository, [
        ...NO_HOOKS,
        "checkout",
        "--quiet",
        (isTheirs && target) || published,
        "--",
        literal(path),
      ]);
    else removePath(join(repository.top, path), { force: true });
  }
  if (restored.length > 0) context.progress.warn(`the agent's edits of ${restored.join(", ")} are undone`);
}

/** The last commit of the target that the work has, whether Baton or the agent merged it. */
async function landedBase(ledger: Ledger, into: string | undefined): Promise<string | undefined> {
  const target = into && (await tipOf(ledger, into));
  return target ? mergeBase(ledger.repository, target, "HEAD") : undefined;
}
