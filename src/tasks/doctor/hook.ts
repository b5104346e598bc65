import type { Ledger } from "#ledger";
import { findHookFaults, HOOK_REMEDY } from "#relay/acts";
import { wasHookInstalled } from "#relay/inputs";
import { heldRelays } from "#relay/store";
import { type Diagnosis, ok, warning } from "./diagnosis.ts";

/** Whether the push hook, where it was installed, still runs, and runs the user's hooks. */
export async function examineHook(ledger: Ledger): Promise<Diagnosis[]> {
  const faults = await findHookFaults(ledger, await heldRelays(ledger));
  if (faults.length > 0) return faults.map((fault) => warning("hook", fault, HOOK_REMEDY));
  return wasHookInstalled(ledger.repository) ? [ok("hook", "`git push` obeys the limits of a claim held here")] : [];
}
