import type { Revision } from "../../review/catalogue.ts";
import { onRef } from "../../review/landing.ts";
import { usageError } from "../../system/error.ts";
import type { Values } from "../command.ts";
import type { REF_ARGS } from "./args.ts";
import type { Session } from "./command.ts";

export async function narrowByRef(
  { ledger }: Session,
  revisions: readonly Revision[],
  { ref, by }: Values<typeof REF_ARGS>,
): Promise<readonly Revision[]> {
  if (ref !== undefined) return onRef(ledger, revisions, { ref, by });
  if (by !== undefined) throw usageError("--by needs --ref", "name the branch");
  return revisions;
}
