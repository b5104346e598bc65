// What went well. It comes from the records that lists keep, so no closed relay is read again.
import { type Context, silent } from "#system";
import { loadRecords } from "./load-records.ts";

export interface LandedBean {
  id: string;
  title: string;
  branch: string;
  /** Null for a bean that was closed on its handed branch. */
  target: string | null;
  at: string;
}

/** Newest first. */
export async function loadLanded(context: Context, since: Date): Promise<LandedBean[]> {
  const { relays } = await loadRecords(silent(context));
  return relays
    .flatMap(({ id, title, branch, target = null, closing }) =>
      closing && Date.parse(closing.at) >= since.getTime() ? { id, title, branch, target, at: closing.at } : [],
    )
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at) || (a.id < b.id ? -1 : 1));
}
