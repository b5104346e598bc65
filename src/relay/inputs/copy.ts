// The copies of git inputs that the executor works from.

import { join, resolve as resolvePath } from "node:path";
import {
  changedPaths,
  cloneAt,
  commitsMissingFrom,
  currentBranch,
  git,
  hasCommit,
  locateGit,
  mergeBase,
  resolve,
} from "#git";
import type { Ledger } from "#ledger";
import { type Address, type Contract, parseCommits } from "#relay/contract";
import { coversRef } from "#relay/rules";
import type { InputCopy } from "#relay/store";
import { BatonError, expandHome, namesIn, realPath } from "#system";
import { localUrl, probeGit, reachableSource } from "./probe.ts";

export interface PinnedRepository {
  name: string;
  address: Address;
  expected: string;
}

/** A path in a contract is from the top of the checkout. */
export function contractPath({ repository, context }: Ledger, path: string): string {
  return resolvePath(repository.top, expandHome(path, context.settings.userHome));
}

/** Clones an input at its pin, into a new folder of its name under `parent`. */
export async function cloneAtPin(
  ledger: Ledger,
  { name, address, expected }: PinnedRepository,
  parent: string,
): Promise<{ path: string; commit: string }> {
  const path = join(parent, name);
  if (namesIn(path).length > 0) {
    throw new BatonError("EXISTS", `cannot clone the input "${name}" into ${path}, which is not empty`, {
      hint: `name another folder, or measure that one with --copy ${name}=${path}`,
    });
  }
  const pin = parseCommits(expected);
  const { value: commit, problem } =
    pin?.contains === false ? { value: pin.commits[0], problem: expected } : await probeGit(ledger, address);
  if (commit === undefined) {
    throw new BatonError("CLONE_FAILED", `cannot clone the input "${name}": ${problem}`, {
      hint: "check its source, and run the command again",
    });
  }
  const source = reachableSource(ledger, address);
  const clone = await cloneAt(ledger.repository, { ...source, commit }, path);
  if (source.standsIn) await git(clone, ["remote", "set-url", "--", "origin", localUrl(ledger, address.url)]);
  return { path, commit: (await resolve(clone, "HEAD")) ?? commit };
}

/** Checks a copy against its pin. `head` is undefined if the copy is not a git checkout. */
export async function inspectCopy(
  ledger: Ledger,
  copy: InputCopy,
  terms: { expected: string; contract: Contract },
): Promise<{ head: string | undefined; fits: boolean; problem?: string }> {
  const place = { context: ledger.context, top: realPath(copy.path) };
  const head = locateGit(copy.path)?.top === place.top ? await resolve(place, "HEAD") : undefined;
  if (head === undefined) return { head, fits: false, problem: `${copy.path} is not the top of a git checkout` };
  const { contains = false, commits = [] } = parseCommits(terms.expected) ?? {};
  const [pin = ""] = commits;
  const holdsPin = (await commitsMissingFrom(place, head, commits)).length === 0;
  if (copy.measured) {
    // Once work has begun, the copy may have commits on top of the pin, or be on a branch for the result.
    const branch = (await currentBranch(place)) ?? "";
    const isOnResultBranch = terms.contract.push_to.some((glob) => coversRef(glob, branch));
    const base = await mergeBase(place, head, pin);
    const movedAside = base !== head && (base === undefined || isOnResultBranch);
    return { head, fits: holdsPin || (movedAside && (await hasCommit(place, pin))) };
  }
  if (contains ? !holdsPin : !head.startsWith(pin)) return { head, fits: false };
  const changed = await changedPaths(place, { untracked: true });
  return changed.length === 0
    ? { head, fits: true }
    : { head, fits: false, problem: `the copy is not clean: ${changed.slice(0, 5).join(", ")}` };
}
