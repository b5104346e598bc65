import type { Revision } from "../../../review/catalogue.ts";
import { filterByRef } from "../../../review/landing.ts";
import { usageError } from "../../../system/error.ts";
import type { ArgumentValues } from "../command.ts";
import type { ReviewSession } from "./command.ts";
import type { REF_ARGS } from "./flags.ts";

export async function narrowByRef(
  { ledger }: ReviewSession,
  revisions: readonly Revision[],
  { ref, by }: ArgumentValues<typeof REF_ARGS>,
): Promise<readonly Revision[]> {
  if (ref !== undefined) return filterByRef(ledger, revisions, { ref, by });
  if (by !== undefined) throw usageError("--by needs --ref", "name the branch");
  return revisions;
}
