// The trust branch, for what is not about one relay. A relay has its own, which its assignment records.
import { isRefName } from "../git/names.ts";
import { resolveAll } from "../git/objects.ts";
import { listRemote, tipRef } from "../git/remote/remote.ts";
import { gitSetting } from "../git/repository.ts";
import { symbolicRef } from "../git/worktree/status.ts";
import { NO_TRUST, readTrust, type Trust } from "../identity/trust.ts";
import type { Ledger } from "./ledger.ts";
import type { RemoteLock } from "./sync/exchange.ts";
import { fetchLedger, ifReachable } from "./sync/exchange.ts";

export interface TrustBranch {
  /** Undefined where there is none. */
  branch: string | undefined;
  trust: Trust;
}

/** As this clone knows it. `named` is a branch that the caller has chosen. */
export async function knownTrust(ledger: Ledger, named?: string): Promise<TrustBranch> {
  const branch = named ?? configuredBranch(ledger) ?? (await knownDefaultBranch(ledger));
  return { branch, trust: branch ? await readTrust(ledger.repository, tipRef(ledger.remote, branch)) : NO_TRUST };
}

/** The same after fetching it, and the ledger with it, where the remote answers. */
export async function currentTrust(ledger: Ledger, named?: string): Promise<TrustBranch> {
  const { repository, remote } = ledger;
  let branch = named ?? configuredBranch(ledger);
  async function fetchTrust(lock: RemoteLock): Promise<void> {
    branch ??=
      (remote && (await listRemote(repository, remote, ["HEAD"])).defaultBranch) ?? (await knownDefaultBranch(ledger));
    await fetchLedger(lock, branch ? [branch] : []);
  }
  await ifReachable(ledger, fetchTrust, "this is what this clone knew");
  return knownTrust(ledger, branch);
}

/** The branch that the remote's HEAD named when it was cloned, or else the first usual name that exists. */
export async function knownDefaultBranch({ repository, remote }: Ledger): Promise<string | undefined> {
  const head = remote && (await symbolicRef(repository, tipRef(remote, "HEAD")));
  const names = [
    head?.slice(tipRef(remote, "").length),
    gitSetting(repository, "init.defaultbranch"),
    "main",
    "master",
  ].filter((name) => name !== undefined);
  const tips = await resolveAll(
    repository,
    names.map((name) => tipRef(remote, name)),
  );
  return names.find((_, index) => tips[index] !== undefined);
}

function configuredBranch({ repository }: Ledger): string | undefined {
  const { assign } = repository.config;
  const branch = assign["trust-branch"] ?? assign.trust_branch;
  return typeof branch === "string" && isRefName(branch) ? branch : undefined;
}
