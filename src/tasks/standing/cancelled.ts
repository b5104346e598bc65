// A cancelled bean has no open relay, but its epic waits until someone assigns it again or scraps it.
import { findStore, isClosed, readListing, statusOf } from "#beans";
import { type Context, silent, unlessOwnError } from "#system";
import { loadRecords } from "./load-records.ts";
import { withStandings } from "./standing.ts";

export interface CancelledBean {
  id: string;
  title: string;
  /** The outermost open bean above it. */
  epic: string;
}

export async function loadCancelledInEpics(context: Context): Promise<CancelledBean[]> {
  const records = await loadRecords(silent(context));
  const cancelled = records.relays.filter(({ state, ancestors }) => state === "cancelled" && ancestors.length > 0);
  const store = cancelled.length > 0 && unlessOwnError(() => findStore(silent(context)));
  if (!store) return [];
  const { beans } = await withStandings(store, readListing(store), records);
  const open = new Map(beans.flatMap((bean) => (isClosed(statusOf(bean)) ? [] : [[bean.id, bean]])));
  return cancelled.flatMap(({ id, ancestors }) => {
    const [bean, epic] = [open.get(id), ancestors.findLast((each) => open.has(each))];
    return bean && epic ? { id, title: bean.document.fields.title, epic } : [];
  });
}
