import { filesOfBean } from "../../beans/committed.ts";
import type { Bean } from "../../beans/store.ts";
import { findLedger } from "../../ledger/ledger.ts";
import type { Context } from "../../system/context.ts";
import { handedBean } from "./assigned-bean.ts";
import { findRelay, tipOf } from "./load.ts";

/** An assigned bean that this working tree lacks, as its branch had it when last fetched. */
export async function assignedElsewhere(context: Context, input: string): Promise<Bean | undefined> {
  const ledger = await findLedger(context);
  if (ledger === undefined) return undefined;
  const relay = (await findRelay(ledger, input))?.relay;
  if (relay === undefined) return undefined;
  const { branch, store } = relay.assignment.payload;
  const tip = await tipOf(ledger, branch);
  if (tip === undefined || (await filesOfBean(ledger.repository, tip, { id: relay.id, store })).length === 0)
    return undefined;
  context.progress.say(`${relay.id} is not in this working tree, so this is the bean on ${branch}.`);
  return handedBean({ ledger, id: relay.id, relay, branch, tip });
}
