// Choosing the bean, the branch and the commit for an assignment.

import { join } from "node:path";
import {
  type Bean,
  candidateIds,
  findStore,
  findStoreInRepository,
  lookUpBean,
  missingBeanError,
  openStore,
  type Store,
} from "#beans";
import {
  currentBranch,
  describeCommits,
  droppedFromBranch,
  type FileToCommit,
  git,
  isRefName,
  isTreePath,
  leaveDroppedHint,
  listRemote,
  literal,
  localBranchFor,
  NO_HOOKS,
  type PublishedDraft,
  pushTarget,
  type Repository,
  resolve,
  resolveAll,
  storeAsWorkingFile,
  tryGit,
  workingBlobId,
} from "#git";
import { knownDefaultBranch, type Ledger } from "#ledger";
import { openRelay, tipOf } from "#relay/store";
import {
  BatonError,
  hasCode,
  isInside,
  plural,
  readIfPresent,
  realPath,
  redact,
  removePath,
  shellWord,
  slashPath,
  stop,
} from "#system";
import type { NamedBean } from "./source.ts";

/** A bean that is not in this working tree may have been assigned on another branch. */
export async function findNamedBean(ledger: Ledger, input: string): Promise<NamedBean> {
  const { context, repository } = ledger;
  const store = await findStoreInRepository(context, input);
  const bean = store && lookUpBean(store, candidateIds(input, store.prefix));
  if (store === undefined || bean === undefined) {
    const { id, relay } = await openRelay(ledger, input).catch((error: unknown) => {
      if (!hasCode(error, "NOT_ASSIGNED")) throw error;
      openStore(context);
      throw missingBeanError(input);
    });
    const { store, prefix } = relay.assignment.payload;
    return { id, store, prefix, working: undefined };
  }
  return namedBean(repository, store, bean);
}

export function namedBean(repository: Repository, store: Store, bean: Bean): NamedBean {
  const file = join(store.root, bean.path);
  const path = slashPath(repository.top, file);
  if (!isInside(repository.top, store.root) || !isTreePath(path)) {
    throw new BatonError("STORE_OUTSIDE", `${file} cannot be committed to the repository at ${repository.top}`, {
      hint: "keep the store inside the repository: a bean is handed over on a branch",
    });
  }
  const folder = slashPath(repository.top, store.root) || ".";
  return { id: bean.id, store: folder, prefix: store.prefix, working: { path, bytes: bean.bytes } };
}

/** The flag, else the last assignment's branch, else the one that is checked out. */
export async function branchToHand(
  repository: Repository,
  choices: { flag: string | undefined; previous: string | undefined },
): Promise<string> {
  const branch = choices.flag ?? choices.previous ?? (await currentBranch(repository));
  if (branch !== undefined && isRefName(branch)) return branch;
  const message =
    branch === undefined
      ? "HEAD is detached, so there is no branch to hand over"
      : `"${branch}" is not a branch's name`;
  throw new BatonError("NO_BRANCH", message, { hint: "switch to a branch, or name one with --branch" });
}

/** The commit that the bean goes on: the remote's tip, or for a new branch, a commit that the remote already has. */
export async function assignmentBase(ledger: Ledger, branch: string, into?: string): Promise<string> {
  const { repository, remote } = ledger;
  const published = await tipOf(ledger, branch);
  const localName = await localBranchFor(repository, branch);
  const local = await resolve(repository, `refs/heads/${localName}`);
  const tip = published ?? local ?? (into && (await tipOf(ledger, into)));
  if (!tip) {
    const hint = `make it, with at least one commit${remote ? ", and push it" : ""}`;
    throw new BatonError("NO_BRANCH", `the branch ${branch} does not exist, or has no commit yet`, { hint });
  }
  if (remote === undefined || local === undefined) return tip;
  const unseen = await describeCommits(repository, [local, "--not", published ?? `--remotes=${remote.name}`]);
  if (unseen.length === 0) return tip;
  const dropped = published && (await droppedFromBranch(repository, local, { remote, branch }));
  if (dropped && !dropped.hasOwnCommits) return tip;
  if (dropped) {
    throw stop("DROPPED_HISTORY", `${localName} has commits of its own on top of some that a force push removed`, {
      hint: `${leaveDroppedHint(dropped, { local: localName, onto: `${remote.name}/${branch}` })}; then assign again`,
    });
  }
  const { divertedTo, url } = await pushTarget(repository, remote);
  const destination = divertedTo ? shellWord(redact(url).text) : `-u ${shellWord(remote.name)}`;
  const refspec = localName === branch ? branch : `${localName}:${branch}`;
  throw stop("UNPUSHED_WORK", `${branch} has ${plural(unseen.length, "commit")} that the executor could not see`, {
    details: unseen.slice(0, 10),
    hint: `\`git push ${destination} ${shellWord(refspec)}\`, and assign again`,
    facts: { unpushed: unseen },
  });
}

export async function defaultBranchOf(ledger: Ledger, handed: string): Promise<string | undefined> {
  const { repository, remote } = ledger;
  if (remote !== undefined) return (await listRemote(repository, remote, ["HEAD"])).defaultBranch;
  return (await knownDefaultBranch(ledger)) ?? handed;
}

/** The store's config, where the branch lacks it: without it the executor's clone would find no store. */
export async function missingConfig(repository: Repository, tip: string): Promise<(FileToCommit & PublishedDraft)[]> {
  const configPath = findStore(repository.context)?.configPath;
  const content = configPath === undefined ? undefined : readIfPresent(configPath);
  if (configPath === undefined || content === undefined) return [];
  const path = slashPath(repository.top, realPath(configPath));
  if (!isTreePath(path) || (await resolve(repository, `${tip}:${path}`)) !== undefined) return [];
  return [{ path, id: await storeAsWorkingFile(repository, path, content) }];
}

/**
 * Deletes the untracked draft of a bean that was published on another branch. It would block switching to that branch.
 * With `resets`, a tracked file loses the edits that were published too, since they would stop a later `git pull`.
 * Returns what has moved, in words.
 */
export async function removePublishedDraft(
  repository: Repository,
  branch: string,
  absorbed: readonly PublishedDraft[],
  { resets }: { resets: boolean },
): Promise<string[]> {
  if (absorbed.length === 0 || (await currentBranch(repository)) === branch) return [];
  const moved = [];
  for (const { path, id } of absorbed) {
    const [staged, committed] = await resolveAll(repository, [`:0:${path}`, `HEAD:${path}`]);
    const isSafe = resets ? [undefined, committed, id].includes(staged) : !staged && !committed;
    if (!isSafe || committed === id || (await workingBlobId(repository, path)) !== id) continue;
    if (staged || committed)
      await git(repository, [...NO_HOOKS, "restore", "--source=HEAD", "--staged", "--worktree", "--", literal(path)]);
    else removePath(join(repository.top, path));
    moved.push(committed ? `Your edit of ${path}` : path);
  }
  return moved;
}

/** The store's config reaches the target with the first bean. Untracked here, it would then stop a `git pull`. */
export async function stageStoreConfig(repository: Repository, base: string): Promise<void> {
  for (const { path } of await missingConfig(repository, base))
    if (!(await resolve(repository, `:0:${path}`))) await tryGit(repository, ["add", "--", literal(path)]);
}
