// `verify` and `land` of one bean, with its review.

import type { Ledger } from "#ledger";
import { type LandOptions, type LandResult, land, type VerifyOptions, type VerifyResult, verify } from "#relay/acts";
import { explainWaitingDelivery } from "./deliveries.ts";
import { recordLandings } from "./landing.ts";
import { findObjections } from "./objections.ts";

export async function verifyBean(ledger: Ledger, input: string, options: VerifyOptions): Promise<VerifyResult> {
  const result = await verify(ledger, input, { ...options, findObjections }).catch((error: unknown) =>
    explainWaitingDelivery(error, ledger, input),
  );
  await recordLandings(ledger, [result.id]);
  return result;
}

export async function landBean(ledger: Ledger, input: string, options: LandOptions): Promise<LandResult> {
  const result = await land(ledger, input, { ...options, findObjections }).catch((error: unknown) =>
    explainWaitingDelivery(error, ledger, input),
  );
  await recordLandings(ledger, [result.id]);
  return result;
}
