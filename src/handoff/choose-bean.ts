// Choosing the bean to attach a handoff to, which the payload calls its seam.

import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { type Bean, beanTimes, isClosed, splitFileName, withoutPrefix } from "#beans";
import { currentSharedBranch, gitList, isRefName, type Repository } from "#git";
import { findProgram, redact, runProgram } from "#system";

export interface SeamClues {
  /** The beans whose claims this working tree holds. */
  claimed: readonly string[];
  /** The branch, or the jj bookmarks. */
  names: readonly string[];
  beans: readonly Bean[];
  prefix: string;
}

export interface DetectedSeam {
  /** Undefined if a new bean has to be created. */
  anchor: string | undefined;
  /** The beans that the claims or the branch names point to. */
  candidates: string[];
  /** Why that bean was chosen, or none, in words. */
  reason: string;
}

export function detectSeam({ claimed, names, beans, prefix }: SeamClues): DetectedSeam {
  const open = beans.filter(({ document }) => !isClosed(document.fields.status));
  const named = open.filter((bean) => names.some((name) => isNamedBy(name, bean, prefix))).map(({ id }) => id);
  const candidates = [...new Set([...claimed, ...named])];
  const clues = [
    claimed.length > 0 && `this working tree holds the claim on ${claimed.join(", ")}`,
    named.length > 0 && `${names.join(", ")} names ${named.join(", ")}`,
  ].filter(Boolean);
  if (candidates.length > 0) {
    const [anchor, another] = candidates.filter((id) =>
      [claimed, named].every((ids) => ids.length === 0 || ids.includes(id)),
    );
    const agreed = anchor !== undefined && another === undefined;
    return {
      anchor: agreed ? anchor : undefined,
      candidates,
      reason: `${agreed ? "" : "no single bean fits: "}${clues.join(", and ")}`,
    };
  }
  const touched = (bean: Bean): number => Date.parse(beanTimes(bean).updated ?? "") || 0;
  const [latest] = open.toSorted((a, b) => touched(b) - touched(a) || Number(b.modified) - Number(a.modified));
  return {
    anchor: latest?.id,
    candidates,
    reason: latest ? "it is the open bean that was touched last" : "no bean is open",
  };
}

/** The checked-out branch. Under jj git's HEAD is detached, and the nearest bookmarks stand for it. */
export async function currentBranchNames(repository: Repository): Promise<string[]> {
  const { context, top } = repository;
  const branch = await currentSharedBranch(repository);
  const fromGit = branch === undefined ? [] : [branch];
  if (!existsSync(join(top, ".jj"))) return fromGit;
  if (findProgram("jj", context.childEnvironment) !== undefined) {
    const template = 'local_bookmarks.map(|each| each.name() ++ "\\n").join("")';
    const log = ["log", "--no-graph", "-r", "heads(::@ & bookmarks())", "-T", template];
    const argv = ["jj", "--ignore-working-copy", "--color=never", ...log];
    const { exitCode, stdout } = await runProgram(argv, {
      directory: top,
      environment: context.childEnvironment,
      timeout: 10_000,
    });
    const bookmarks = stdout
      .toString()
      .split("\n")
      .map((name) => name.replace(/^"(.*)"$/, "$1"))
      .filter(isRefName);
    if (exitCode === 0 && bookmarks.length > 0) return bookmarks;
  }
  // A colocated repository has each bookmark as a branch too.
  return branch
    ? fromGit
    : gitList(repository, ["for-each-ref", "--points-at=HEAD", "--format=%(refname:lstrip=2)", "refs/heads/"]);
}

/** The branch's name without any secret. Git allows no bracket in a name, so those of `[redacted]` are dropped. */
export function redactedBranchName(branch: string): string {
  return redact(branch).text.replaceAll("[redacted]", "redacted");
}

function isNamedBy(name: string, { id, path }: Bean, prefix: string): boolean {
  const words = (text: string): string => `-${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}-`;
  const { slug } = splitFileName(posix.basename(path));
  const short = withoutPrefix(id, prefix);
  return (
    words(name).includes(words(id)) ||
    (short.length >= 3 && words(name).includes(words(short))) ||
    words(posix.basename(name)) === words(slug)
  );
}
