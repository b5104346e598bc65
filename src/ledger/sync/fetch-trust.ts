import type { Ledger } from "../ledger.ts";
import { configuredBranch, knownTrust, type TrustBranch, trustBranchOnRemote } from "../trust-branch.ts";
import { fetchLedger, ifReachable } from "./exchange.ts";

/** Fetches the trust branch and the ledger, where the remote answers, and then reads the branch. */
export async function currentTrust(ledger: Ledger, named?: string): Promise<TrustBranch> {
  const { remote } = ledger;
  let branch = named ?? configuredBranch(ledger);
  await ifReachable(ledger, async (lock) => {
    branch ??= remote && (await trustBranchOnRemote(ledger, remote)).branch;
    await fetchLedger(lock, branch ? [branch] : []);
  });
  return knownTrust(ledger, branch);
}
