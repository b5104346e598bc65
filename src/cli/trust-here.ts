import { findRepository } from "../git/repository.ts";
import { NO_TRUST } from "../identity/trust.ts";
import { ledgerOf } from "../ledger/ledger.ts";
import { currentTrust, type TrustBranch } from "../ledger/trust-branch.ts";
import type { Context } from "../system/context.ts";

/** Outside a repository nothing is trusted, and a key can still be looked at. */
export async function trustHere(context: Context, named: string | undefined): Promise<TrustBranch> {
  const repository = await findRepository(context);
  return repository ? currentTrust(await ledgerOf(repository), named) : { branch: undefined, trust: NO_TRUST };
}
