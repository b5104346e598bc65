// Updating remote-tracking branches from a bundle. Nobody signs that list, so branches only move forward, and the
// trusted keys change only if a person agrees.

import { git, gitList, isAncestor, openRepository, resolve, resolveEach, tipRef } from "#git";
import { TRUST_PATHS } from "#identity";
import { eventsInCommits, knownDefaultBranch, type Ledger, ledgerOf, readAll } from "#ledger";
import { RELAY_STREAM } from "#relay/rules";
import { assignmentsIn } from "#relay/store";
import { isFile } from "#system";
import type { Manifest } from "./manifest.ts";

/** A placeholder URL for a remote that this machine never reaches. A URL from a bundle could not be trusted. */
const PLACEHOLDER_URL = "/reached-by-bundle";

/** Sets up an empty repository, or a clone of a bundle file, to work by bundles. Returns undefined for any other. */
export async function setUpBundleClone(
  ledger: Ledger,
  { repo, default_branch }: Manifest,
): Promise<Ledger | undefined> {
  const { repository, remote, context } = ledger;
  const isNew = remote
    ? isFile(remote.url)
    : (await gitList(repository, ["for-each-ref", "--count=1", "refs/heads/"])).length === 0;
  if (!isNew) return undefined;
  const name = remote?.name ?? "origin";
  await git(repository, ["config", "baton.offline", "true"]);
  const url = `${PLACEHOLDER_URL}/${repo.replace(/\.\.|\p{Cc}/gu, "")}`;
  await git(repository, ["remote", remote ? "set-url" : "add", "--", name, url]);
  if (default_branch)
    await git(repository, ["symbolic-ref", `refs/remotes/${name}/HEAD`, `refs/remotes/${name}/${default_branch}`]);
  context.progress.say(
    `This is now a clone of ${repo} that works by bundles, and needs no --offline (git config baton.offline).`,
  );
  return ledgerOf(await openRepository(context));
}

/** Returns the names of the branches that moved. */
export async function updateBranches(
  ledger: Ledger,
  { branches }: Manifest,
  { trusting }: { trusting: boolean },
): Promise<string[]> {
  const { repository, remote, context } = ledger;
  const moved = [];
  let trusted: Promise<string[]> | undefined;
  for (const { name, commit } of branches) {
    const ref = tipRef(remote, name);
    const tip = await resolve(repository, ref);
    if (tip !== undefined && (await isAncestor(repository, commit, tip))) continue;
    if (remote === undefined || (tip !== undefined && !(await isAncestor(repository, tip, commit)))) {
      context.progress.warn(
        `the bundle has other commits on ${name} than this clone, and they are not taken; it is at ${commit} there`,
      );
      continue;
    }
    const before = await resolveEach(repository, TRUST_PATHS, (path) => `${ref}:${path}`);
    const after = await resolveEach(repository, TRUST_PATHS, (path) => `${commit}:${path}`);
    if (!trusting && !Bun.deepEquals(before, after)) {
      trusted ??= trustBranches(ledger, branches);
      if ((await trusted).includes(name)) {
        context.progress.warn(
          `${name} is not taken, because the bundle changes its keys or delegations; if you trust whoever made it, add --accept-trust`,
        );
        continue;
      }
    }
    await git(repository, ["update-ref", "-m", "baton: bundle", ref, commit]);
    moved.push(name);
  }
  return moved;
}

async function trustBranches(ledger: Ledger, branches: Manifest["branches"]): Promise<string[]> {
  const carried = await eventsInCommits(ledger.repository, "", ["--remotes", ...branches.map(({ commit }) => commit)]);
  const assignments = assignmentsIn([...(await readAll(ledger, RELAY_STREAM.kind)), ...carried]);
  const named = assignments.map(({ payload }) => payload.contract.trust_branch);
  return [...named, await knownDefaultBranch(ledger), "main", "master"].filter((name) => name !== undefined);
}
