// The repository's trust branch, for handoffs, reviews, runs and keys. A relay uses the one that its assignment names.
import type { Remote, RemoteListing } from "#git";
import { gitSetting, isRefName, listRemote, resolve, symbolicRef, tipRef } from "#git";
import { NO_TRUST, readTrust, type Trust } from "#identity";
import type { Ledger } from "./ledger.ts";

export interface TrustBranch {
  /** Undefined where there is none. */
  branch: string | undefined;
  trust: Trust;
}

/** Reads the trust branch as last fetched. `named` overrides the configured or default branch. */
export async function knownTrust(ledger: Ledger, named?: string): Promise<TrustBranch> {
  const branch = named ?? configuredBranch(ledger) ?? (await knownDefaultBranch(ledger));
  return { branch, trust: branch ? await readTrust(ledger.repository, tipRef(ledger.remote, branch)) : NO_TRUST };
}

/** The configured trust branch, or else the remote's default one. A `listing` that was just made saves a connection. */
export async function trustBranchOnRemote(
  ledger: Ledger,
  remote: Remote,
  listing?: RemoteListing,
): Promise<{ branch: string | undefined; isDefault: boolean }> {
  const configured = configuredBranch(ledger);
  const served = configured
    ? undefined
    : (listing ?? (await listRemote(ledger.repository, remote, ["HEAD"]))).defaultBranch;
  return { branch: configured ?? served ?? (await knownDefaultBranch(ledger)), isDefault: served !== undefined };
}

/** The branch that the remote's HEAD named when it was cloned, or else the first usual name that exists. */
export async function knownDefaultBranch({ repository, remote }: Ledger): Promise<string | undefined> {
  const head = remote && (await symbolicRef(repository, tipRef(remote, "HEAD")));
  const candidates = [
    head?.slice(tipRef(remote, "").length),
    gitSetting(repository, "init.defaultbranch"),
    "main",
    "master",
  ];
  for (const name of candidates)
    if (name !== undefined && (await resolve(repository, tipRef(remote, name)))) return name;
  return undefined;
}

export function configuredBranch({ repository }: Ledger): string | undefined {
  const { assign } = repository.config;
  const branch = assign["trust-branch"] ?? assign.trust_branch;
  return typeof branch === "string" && isRefName(branch) ? branch : undefined;
}
