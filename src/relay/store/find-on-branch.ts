import type { Bean } from "#beans";
import { findLedger } from "#ledger";
import type { Context } from "#system";
import { handedBean, handedFiles } from "./assigned-bean.ts";
import { findRelay, tipOf } from "./load.ts";

/** An assigned bean that this working tree lacks, as its branch had it when last fetched. */
export async function assignedElsewhere(context: Context, input: string): Promise<Bean | undefined> {
  const ledger = await findLedger(context);
  const relay = ledger && (await findRelay(ledger, input))?.relay;
  if (!ledger || !relay) return undefined;
  const { branch } = relay.assignment.payload;
  const atTip = { ledger, id: relay.id, relay, branch, tip: await tipOf(ledger, branch) };
  if ((await handedFiles(atTip)).length === 0) return undefined;
  context.progress.say(`${relay.id} is not in this working tree, so this is the bean on ${branch}.`);
  return handedBean(atTip);
}
