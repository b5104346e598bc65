// Each bean's own working tree. It is outside the user's checkout, and outside `.git`, where a sandbox lets no agent write.

import { existsSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import {
  changedPaths,
  describeCommits,
  type GitLocation,
  git,
  gitErrorLines,
  locateGit,
  lockPath,
  NO_HOOKS,
  tryGit,
  withLfsContent,
  withRepositoryLock,
} from "#git";
import { type Ledger, markMadeHere, openLedger, wasMadeHere } from "#ledger";
import type { Relay } from "#relay/rules";
import {
  type Context,
  decodeName,
  encodeName,
  isLockHeld,
  namesIn,
  readIfPresent,
  realPath,
  removePath,
  sha256,
  stop,
  vacateFolder,
  withLock,
} from "#system";
import { endMarkedProcesses, markProcesses } from "./agent/processes.ts";

/** The worktrees in which this process runs something now. */
const active = new Set<string>();

function worktreesFolder({ context, repository: { commonDirectory } }: Ledger): string {
  const name = basename(commonDirectory.replace(/\/?\.git$/, ""));
  return realPath(join(context.settings.dataHome, "work", `${name}-${sha256(commonDirectory).slice(0, 8)}`));
}

export function worktreePath(ledger: Ledger, id: string): string {
  return join(worktreesFolder(ledger), encodeName(id));
}

export function worktreeIds(ledger: Ledger): string[] {
  return namesIn(worktreesFolder(ledger)).map(decodeName);
}

export function findWorktree(ledger: Ledger, id: string): GitLocation | undefined {
  const path = worktreePath(ledger, id);
  const location = existsSync(path) ? locateGit(path) : undefined;
  return location?.top === path ? location : undefined;
}

/** Kept in the clone, since the worktree's own record of its claim goes when it is deleted. */
export function rememberClaim(ledger: Ledger, relay: Relay): void {
  markMadeHere(mainTree(ledger), claimMark(ledger, relay));
}

export function wasClaimedHere(ledger: Ledger, relay: Relay): boolean {
  return relay.claim !== undefined && wasMadeHere(mainTree(ledger), claimMark(ledger, relay));
}

/** A copy of the clone has its worktrees elsewhere, and so does not get the claim. */
function claimMark(ledger: Ledger, { id, claim }: Relay): string {
  return sha256(`${worktreePath(ledger, id)} ${claim?.payload.claim}`);
}

function mainTree({ repository }: Ledger): GitLocation {
  return { ...repository, gitDirectory: repository.commonDirectory };
}

/** Whether some loop of this clone has a job in the bean's worktree. */
export function isWorktreeBusy(ledger: Ledger, id: string): boolean {
  return isLockHeld(lockOf(ledger, worktreePath(ledger, id)));
}

/**
 * Runs `work` as the only user of the working tree at `path`, and throws `LOCKED` if another loop has it. What a killed loop
 * left running there is ended first, and what `work` starts is ended afterwards.
 */
export function withWorkingTree<T>(ledger: Ledger, path: string, work: () => Promise<T>): Promise<T> {
  async function alone(): Promise<T> {
    endMarkedProcesses(path);
    if (active.size === 0) process.once("exit", endActiveProcesses);
    active.add(path);
    try {
      return await work();
    } finally {
      endMarkedProcesses(path);
      active.delete(path);
      if (active.size === 0) process.off("exit", endActiveProcesses);
    }
  }
  // Another loop holds the lock for an instant when it only asks whether it is free.
  return withLock(lockOf(ledger, path), alone, 200);
}

function endActiveProcesses(): void {
  for (const path of active) endMarkedProcesses(path);
}

/** The ledger as a command that is run in the worktree would have it. */
export function openWorktree(ledger: Ledger, id: string, context: Context): Promise<Ledger> {
  const directory = worktreePath(ledger, id);
  // These name places in the user's checkout.
  const settings = { ...context.settings, beansPath: undefined, beansConfig: undefined };
  const childEnvironment = { ...context.childEnvironment, BEANS_PATH: undefined };
  return openLedger(markProcesses({ ...context, directory, settings, childEnvironment }, directory));
}

/** Makes the worktree at `commit`, on no branch, unless it is there. */
export async function addWorktree(ledger: Ledger, id: string, commit: string): Promise<void> {
  const { repository } = ledger;
  const path = worktreePath(ledger, id);
  const found = findWorktree(ledger, id);
  // Git leaves this mark until the last file is written, so nobody has worked there.
  const isHalfMade = found && readIfPresent(join(found.gitDirectory, "locked"))?.toString().trim() === "initializing";
  if (found && !isHalfMade) return;
  if (isHalfMade) removePath(path, { recursive: true });
  mkdirSync(path, { recursive: true });
  const args = [...NO_HOOKS, "worktree", "add", "--quiet", "--force", "--force", "--detach", "--", path, commit];
  // While one is half made, git fails to list the others.
  await withRepositoryLock(repository, "checkout", () => git(repository, args, withLfsContent()));
}

export interface RemovalOptions {
  /** Commits that have landed, although their branch may be gone. */
  merged?: readonly string[];
  /** The untracked files that the set-up made. */
  generated?: readonly string[];
}

/** A worktree that has anything which no branch of the remote has is kept, and the error says what. */
export async function removeWorktree(
  ledger: Ledger,
  id: string,
  { merged = [], generated = [] }: RemovalOptions = {},
): Promise<void> {
  const { repository, remote, context } = ledger;
  const place = { context, top: worktreePath(ledger, id) };
  const kept = [
    ...(await changedPaths(place, { untracked: true })).filter((path) => !generated.includes(path.replace(/\/$/, ""))),
    ...(await describeCommits(place, ["HEAD", "--not", remote ? "--remotes" : "--branches", ...merged])),
  ];
  await vacateFolder(place.top);
  const remove = () =>
    tryGit(repository, ["worktree", "remove", ...(generated.length > 0 ? ["--force"] : []), "--", place.top]);
  const removed = kept.length === 0 ? await withRepositoryLock(repository, "checkout", remove) : undefined;
  if (removed?.exitCode === 0) return;
  throw stop("LOCAL_WORK", `${place.top} is kept, since it has work that did not land`, {
    details: removed ? gitErrorLines(removed) : kept.slice(0, 10),
    hint: "take what you want from it, and remove it with `git worktree remove --force`",
  });
}

function lockOf({ repository }: Ledger, path: string): string {
  return lockPath(repository, `work/${sha256(path).slice(0, 16)}`);
}
