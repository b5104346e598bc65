// The copies of git inputs that the executor works from.

import { join, resolve as resolvePath } from "node:path";
import { locateGit } from "../../git/locate.ts";
import { hasCommit, mergeBase, resolve } from "../../git/objects.ts";
import { cloneAt, missingFrom } from "../../git/remote/clone.ts";
import { git } from "../../git/run.ts";
import { changedPaths, currentBranch } from "../../git/worktree/status.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { expandHome, namesIn, realPath } from "../../system/disk/files.ts";
import { BatonError } from "../../system/error.ts";
import { type Address, parseAddress, parseCommits } from "../contract/source.ts";
import type { Contract } from "../contract/terms.ts";
import { covers } from "../rules/limits.ts";
import type { InputCopy } from "../store/holding.ts";
import { locate, probeGit, reach } from "./probe.ts";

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
  const tip = pin?.contains === false ? { value: pin.commits[0] } : await probeGit(ledger, address);
  if (tip.value === undefined) {
    throw new BatonError(
      "CLONE_FAILED",
      `cannot clone the input "${name}": ${"problem" in tip ? tip.problem : expected}`,
      {
        hint: "check its source, and run the command again",
      },
    );
  }
  const source = reach(ledger, address);
  const clone = await cloneAt(ledger.repository, { ...source, commit: tip.value }, path);
  if (source.standsIn) await git(clone, ["remote", "set-url", "--", "origin", locate(ledger, address).url]);
  return { path, commit: (await resolve(clone, "HEAD")) ?? tip.value };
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
  const holdsPin = (await missingFrom(place, head, commits)).length === 0;
  if (copy.measured) {
    // Once work has begun, the copy may have commits on top of the pin, or be on a branch for the result.
    const branch = await currentBranch(place);
    const forResult = (glob: string): boolean =>
      covers(glob, { url: parseAddress(glob, "ref").url, ref: branch ?? "" });
    const base = await mergeBase(place, head, pin);
    const movedAside = base !== head && (base === undefined || terms.contract.push_to.some(forResult));
    return { head, fits: holdsPin || (movedAside && (await hasCommit(place, pin))) };
  }
  if (contains ? !holdsPin : !head.startsWith(pin)) return { head, fits: false };
  const changed = await changedPaths(place, { untracked: true });
  return changed.length === 0
    ? { head, fits: true }
    : { head, fits: false, problem: `the copy is not clean: ${changed.slice(0, 5).join(", ")}` };
}
