// The repository's trust branch, for handoffs, reviews, runs and keys. A relay uses the one that its assignment names.
import { gitSetting, isRefName, listRemote, resolve, symbolicRef, tipRef } from "#git";
import { NO_TRUST, readTrust, type Trust } from "#identity";
import type { Ledger } from "./ledger.ts";
import { fetchLedger, ifReachable } from "./sync/exchange.ts";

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

/** Fetches the trust branch and the ledger, where the remote answers, and then reads the branch. */
export async function currentTrust(ledger: Ledger, named?: string): Promise<TrustBranch> {
  const { repository, remote } = ledger;
  let branch = named ?? configuredBranch(ledger);
  await ifReachable(ledger, async (lock) => {
    branch ??=
      (remote && (await listRemote(repository, remote, ["HEAD"])).defaultBranch) ?? (await knownDefaultBranch(ledger));
    await fetchLedger(lock, branch ? [branch] : []);
  });
  return knownTrust(ledger, branch);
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

function configuredBranch({ repository }: Ledger): string | undefined {
  const { assign } = repository.config;
  const branch = assign["trust-branch"] ?? assign.trust_branch;
  return typeof branch === "string" && isRefName(branch) ? branch : undefined;
}
