import { existsSync } from "node:fs";
import { join } from "node:path";
import { BatonError, redact, withScratch } from "#system";
import { type FileToCommit, writeCommit } from "../commit.ts";
import { prepareLfsClone } from "../lfs/checkout.ts";
import { withLfsContent } from "../lfs/filter.ts";
import { isLocalPath, isObjectId, shortId, shortRef } from "../names.ts";
import { hasCommit, isAncestor, listFiles, resolveAll } from "../objects.ts";
import { bareAt } from "../place.ts";
import type { Repository } from "../repository.ts";
import { type GitOptions, type GitPlace, gitErrorLines, isPartialClone, tryGit } from "../run.ts";
import { SUBMODULE_MODE } from "../worktree/index-flags.ts";
import { accessEnvironment } from "./access.ts";
import { cloneFromListing } from "./borrowed-clone.ts";
import type { RemoteListing } from "./listing.ts";
import { fetchMissingFiles } from "./partial.ts";
import { listRemote, type Remote, requireNetwork, transferTimeout, unreachable } from "./remote.ts";
import { isShallow } from "./shallow.ts";

export interface CloneSource {
  url: string;
  /** A branch, a tag, a full ref, a commit id, or `HEAD`. */
  ref: string;
  /** Set if this is a local mirror or checkout, which may be used while offline. */
  standsIn?: boolean | undefined;
}

export interface CommitSource extends CloneSource {
  commit: string;
  /** Changes to lay over the commit. They become a commit that only the clone has. */
  overlay?: readonly FileToCommit[] | undefined;
  /** The commit that has the overlay's files, if that may be on no branch. */
  overlayFrom?: string | undefined;
  /** Lets the clone use this clone's objects, so that none is sent twice. It then shows nothing of what the source has. */
  borrows?: boolean;
  /** The source's branches and tags. With these, a clone that borrows makes no connection. */
  listing?: RemoteListing | undefined;
}

/** The commit that a source serves now, or undefined if it has no such ref. */
export async function servedCommit(
  repository: Repository,
  { url, ref, standsIn }: CloneSource,
): Promise<string | undefined> {
  const names = ref === "HEAD" || ref.startsWith("refs/") ? [ref] : [`refs/heads/${ref}`, `refs/tags/${ref}`];
  const candidates = names.flatMap((name) => [`${name}^{}`, name]);
  const { refs } = await listRemote(repository, { name: url, url, standsIn }, candidates);
  return candidates.map((name) => refs.get(name)).find((id) => id !== undefined);
}

/** Clones `url` into `folder` and checks out `commit` with its submodules and LFS files, on a branch if `ref` names one. */
export async function cloneAt(repository: Repository, given: CommitSource, folder: string): Promise<GitPlace> {
  if (given.url === repository.top) await fetchMissingFiles(repository, given.commit);
  const clone = await cloneHistory(repository, given, folder);
  const { overlay: files = [] } = given;
  const plan = { parents: [given.commit], files, message: "Swap files for a check" };
  const source = files.length > 0 ? { ...given, commit: await writeCommit({ ...clone, gitConfig: [] }, plan) } : given;
  await prepareLfsClone(repository, clone, { commit: source.commit, source: lfsSource(repository, source) });
  const options = withLfsContent(transferOptions(repository));
  const branch = shortRef(source.ref);
  const [tip, modules] = await resolveAll(clone, [`refs/remotes/origin/${branch}`, `${source.commit}:.gitmodules`]);
  const [isBranch, hasSubmodules] = [branch !== "HEAD" && tip !== undefined, modules !== undefined];
  const local = isLocalPath(source.url) || source.url.startsWith("file:");
  const steps = [
    ["checkout", "--quiet", ...(isBranch ? ["-B", branch] : ["--detach"]), source.commit, "--"],
    // Git refuses submodules at local paths by default. That protects nothing if the repository itself is local.
    [...(local ? ["-c", "protocol.file.allow=always"] : []), "submodule", "--quiet", "update", "--init", "--recursive"],
  ];
  if (!hasSubmodules || source.standsIn) steps.pop();
  for (const step of steps) {
    const result = await tryGit(clone, step, options);
    if (result.exitCode === 0) continue;
    throw new BatonError("CLONE_FAILED", `cannot check out ${shortId(source.commit)} of ${redact(source.url).text}`, {
      details: gitErrorLines(result),
      hint: "see that the commit and its submodules are pushed, and run the command again",
    });
  }
  if (hasSubmodules && source.standsIn) await cloneSubmodules(repository, source, clone);
  return clone;
}

/** With no network, a submodule can come only from the working tree that was cloned. */
async function cloneSubmodules(repository: Repository, source: CommitSource, clone: GitPlace): Promise<void> {
  for (const { id, path } of (await listFiles(clone, source.commit)).filter(({ mode }) => mode === SUBMODULE_MODE)) {
    const url = join(source.url, path);
    if (existsSync(join(url, ".git")))
      await cloneAt(repository, { url, ref: "HEAD", commit: id, standsIn: true }, join(clone.top, path));
    else
      repository.context.progress.warn(`the submodule ${path} is left empty, because this machine has no copy of it`);
  }
}

/** Runs `work` in a clone of the source's history, which is removed afterwards. */
export function withHistory<T>(
  repository: Repository,
  source: CommitSource,
  work: (clone: GitPlace) => Promise<T>,
): Promise<T> {
  return withScratch(repository.context, async (folder) =>
    work(await cloneHistory(repository, source, join(folder, "history"))),
  );
}

/** A clone with no files checked out, which has `commit` if the source still does. */
async function cloneHistory(repository: Repository, source: CommitSource, folder: string): Promise<GitPlace> {
  if (source.url !== repository.top && !source.standsIn) requireNetwork(repository, source.url);
  const { listing, commit: work, overlayFrom = work } = source;
  if (source.borrows && listing && !isPartialClone(repository))
    if ((await resolveAll(repository, [work, overlayFrom])).every(Boolean))
      return cloneFromListing(repository, { ...source, listing }, folder);
  const options = transferOptions(repository);
  const canBorrow = source.borrows === true && !isPartialClone(repository) && !isShallow(repository);
  const transport = chooseTransport(repository, { isOwn: source.url === repository.top, canBorrow });
  const args = ["clone", "--quiet", "--no-checkout", "--origin=origin", ...transport, "--", source.url, folder];
  const result = await tryGit(repository, args, options);
  if (result.exitCode !== 0) throw unreachable(source.url, result);
  const clone = { context: repository.context, top: folder };
  for (const commit of [source.commit, source.overlayFrom ?? []].flat()) {
    if ((canBorrow && (await hasCommit(repository, commit))) || (await hasCommit(clone, commit))) continue;
    // A clone brings only branches and tags. If this fetch fails too, the caller finds the commit missing.
    const wanted = isObjectId(commit) ? commit : source.ref;
    await tryGit(clone, ["-c", "protocol.version=2", "fetch", "--quiet", "origin", wanted], options);
  }
  return clone;
}

/** `--no-local` copies only what the refs reach, as a clone over the network would. */
function chooseTransport(
  repository: Repository,
  { isOwn, canBorrow }: Record<"isOwn" | "canBorrow", boolean>,
): string[] {
  if (canBorrow) return isOwn ? ["--shared"] : ["--no-local", `--reference=${repository.commonDirectory}`];
  return isOwn && isPartialClone(repository) ? fromPartialClone(repository) : ["--no-local"];
}

/** A partial clone cannot serve its whole history, so a clone of it borrows its objects. */
function fromPartialClone(repository: Repository): string[] {
  if (!isShallow(repository)) return ["--shared"];
  // Git does not borrow from a shallow repository. This clone is partial too, and gets files from it as needed.
  const serve = "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack";
  return ["--no-local", "--filter=blob:none", `--upload-pack=${serve}`, `--config=remote.origin.uploadpack=${serve}`];
}

/** Those of `commits` that are not in the history of `tip`. */
export async function commitsMissingFrom(place: GitPlace, tip: string, commits: readonly string[]): Promise<string[]> {
  const contained = await Promise.all(commits.map((commit) => isAncestor(place, commit, tip)));
  return commits.filter((_, index) => !contained[index]);
}

function transferOptions(repository: Repository): GitOptions {
  return { timeout: transferTimeout(repository), environment: accessEnvironment(repository) };
}

/** The repository on this machine whose LFS store has a source's objects, or else the remote whose server has them. */
function lfsSource(repository: Repository, { url, standsIn }: CloneSource): Remote | GitPlace {
  if (url !== repository.top && !standsIn) return { name: url, url };
  return existsSync(join(url, ".git")) ? { context: repository.context, top: url } : bareAt(repository.context, url);
}
