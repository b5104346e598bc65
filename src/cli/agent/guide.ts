import { findStore, PRIORITIES, STATUSES, TYPES } from "#beans";
import { topOrHere } from "#git";
import { shortActor } from "#identity";
import { type Context, fillTemplate, oneLine } from "#system";
import { loadBriefing } from "#tasks";
import primeText from "../../../templates/prime.md" with { type: "text" };
import { briefingLists } from "../text/briefing.ts";

/** What `prime` and the start hook give an agent. It is empty where there is no store. */
export async function writeGuide(context: Context): Promise<string> {
  const store = findStore(context);
  if (store === undefined) return "";
  const briefing = await loadBriefing(context, store);
  const lists = briefingLists(briefing);
  const values = {
    store: oneLine(`${store.displayRoot || "."}/`),
    statuses: STATUSES.join(", "),
    types: TYPES.join(", "),
    priorities: PRIORITIES.join(", "),
    requireIfMatch: store.requireIfMatch,
    actor: briefing.actor && shortActor(briefing.actor),
    lists,
    isQuiet: lists.length === 0,
  };
  return fillTemplate({ name: "prime.md", text: primeText }, values, topOrHere(context.directory));
}
