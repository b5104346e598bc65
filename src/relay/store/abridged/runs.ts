// Finding the progress lines that a first read of the whole ledger can skip, with no cache and before any is judged.

import * as v from "valibot";
import type { EventRuns, UncheckedEvent } from "#ledger";
import { BASELINE_TYPE } from "#relay/rules";

const OutlineSchema = v.object({
  type: v.string(),
  parents: v.array(v.string()),
  payload: v.object({ handoff: v.optional(v.unknown()) }),
});

/**
 * In a relay with no concurrent events and no handoff, a progress line changes no state. It only shows that the executor
 * is alive, and so does the line right after it, provided that one counts. A caller that needs more than the state has to
 * check that.
 */
export function findProgressRuns(events: readonly UncheckedEvent[]): EventRuns {
  const runs: EventRuns = new Map();
  let previous: string | undefined;
  for (const { id, parents, isProgress } of asChain(events) ?? []) {
    if (isProgress && previous !== undefined) {
      const run = runs.get(previous) ?? { parents, omitted: [] };
      run.omitted.push(previous);
      runs.delete(previous);
      runs.set(id, run);
    } else if (isProgress) runs.set(id, { parents, omitted: [] });
    previous = isProgress ? id : undefined;
  }
  for (const [id, { omitted }] of runs) if (omitted.length === 0) runs.delete(id);
  return runs;
}

interface ChainLink {
  id: string;
  parents: string[];
  isProgress: boolean;
}

/** The events in order, less the baselines. Undefined unless each follows the one before it, and none is a handoff. */
function asChain(events: readonly UncheckedEvent[]): ChainLink[] | undefined {
  const byParent = new Map<string | undefined, ChainLink>();
  for (const { id, json } of events) {
    if (!v.is(OutlineSchema, json) || json.parents.length > 1 || json.payload.handoff !== undefined) return undefined;
    if (json.type === BASELINE_TYPE) continue;
    if (byParent.has(json.parents[0])) return undefined;
    byParent.set(json.parents[0], { id, parents: json.parents, isProgress: json.type === "relay.progress" });
  }
  const chain = [];
  for (let link = byParent.get(undefined); link !== undefined; link = byParent.get(link.id)) chain.push(link);
  return chain.length === byParent.size ? chain : undefined;
}
