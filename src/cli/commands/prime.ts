import { findStore, PRIORITIES, STATUSES, TYPES } from "#beans";
import { topOrHere } from "#git";
import { shortActor } from "#identity";
import { fillTemplate, oneLine } from "#system";
import { loadBriefing } from "#tasks";
import primeText from "../../../templates/prime.md" with { type: "text" };
import { command } from "../args/command.ts";
import { briefingLists } from "../text/briefing.ts";

export default command({
  meta: { description: "Print a short guide for an agent, with what it holds and what awaits it here" },
  details: "It asks no remote, and where there is no store it prints nothing, so a start-up hook can run it anywhere.",
  args: {},
  tool: { readOnly: true },
  examples: ["baton prime", "baton prime --as laptop"],
  async run(_args, context) {
    const store = findStore(context);
    if (store === undefined) return { guide: "" };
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
    return { guide: fillTemplate({ name: "prime.md", text: primeText }, values, topOrHere(context.directory)) };
  },
  render: ({ guide }) => guide,
});
