import primeText from "../../../templates/prime.md" with { type: "text" };
import { PRIORITIES, STATUSES, TYPES } from "../../beans/fields.ts";
import { findStore } from "../../beans/store.ts";
import { topOrHere } from "../../git/locate.ts";
import { fillTemplate } from "../../system/template.ts";
import { oneLine } from "../../system/text.ts";
import { command } from "../command.ts";

export default command({
  summary: "Print a short guide for an agent",
  description: "Where there is no store it prints nothing, so a start-up hook can run it anywhere.",
  args: {},
  examples: ["baton prime"],
  run(_args, context) {
    const store = findStore(context);
    if (store === undefined) return { guide: "" };
    const values = {
      store: oneLine(`${store.shownRoot || "."}/`),
      statuses: STATUSES.join(", "),
      types: TYPES.join(", "),
      priorities: PRIORITIES.join(", "),
      requireIfMatch: store.requireIfMatch,
    };
    return { guide: fillTemplate({ name: "prime.md", text: primeText }, values, topOrHere(context.directory)) };
  },
  render: ({ guide }) => guide,
});
