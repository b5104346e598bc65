// The ids that a shell can offer. Nothing here asks the remote.
import { isClosed } from "../../beans/file/fields.ts";
import { readListing } from "../../beans/query/listing.ts";
import { openStore } from "../../beans/store.ts";
import type { Context } from "../../system/context.ts";
import { oneLine } from "../../system/text.ts";

export interface Candidate {
  value: string;
  description: string;
}

/** The open beans that match, or if there are none, the closed ones. An id typed without its prefix stays so. */
export function beanCandidates(context: Context, typed: string): Candidate[] {
  const store = openStore(context);
  const matching = readListing(store).beans.flatMap(({ id, document: { fields } }) => {
    const value = [id, id.replace(store.prefix, "")].find((each) => each.startsWith(typed));
    return value === undefined || value !== oneLine(value) ? [] : { value, fields };
  });
  const open = matching.filter(({ fields }) => !isClosed(fields.status));
  return (open.length > 0 ? open : matching).map(({ value, fields }) => ({ value, description: fields.title }));
}

export async function runCandidates(context: Context): Promise<Candidate[]> {
  const [{ openLedger }, { loadRunSummaries: readRunSummaries }] = await Promise.all([
    import("../../ledger/ledger.ts"),
    import("../../runs/log.ts"),
  ]);
  const runs = await readRunSummaries(await openLedger(context));
  return runs.flatMap(({ id, title }) => (id === oneLine(id) ? { value: id, description: title } : []));
}
