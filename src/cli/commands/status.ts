import { candidateIds } from "../../beans/file/name.ts";
import { findStore } from "../../beans/store.ts";
import { openLedger } from "../../ledger/ledger.ts";
import { readStatus } from "../../relay/status/status.ts";
import { loadRunSummaries } from "../../runs/log.ts";
import { needsSomeone } from "../../runs/view.ts";
import { BatonError, hasCode, isKind } from "../../system/error.ts";
import { oneLine } from "../../system/text.ts";
import { command, optionalOperand } from "../args/command.ts";
import { beanId } from "../args/values.ts";
import { reviewLines, reviewsOfBeans } from "../review/of-beans.ts";
import { runCard } from "../text/run-state.ts";
import { statusText } from "../text/status.ts";

export default command({
  meta: {
    description:
      "Show every open relay, with who acts next and how, the runs that wait, and the revisions under review",
  },
  details: "Those that need someone come first. Without the remote, it shows what is known here.",
  args: { id: optionalOperand("Only this bean, open or not, with its items and exceptions", beanId) },
  tool: { readOnly: true },
  examples: ["baton status", "baton status k3x9"],
  async run({ id }, context) {
    const ledger = await openLedger(context);
    // A bean that was never assigned may still be under review.
    const status = await readStatus(ledger, id).catch((error: unknown) => {
      if (isKind(error, "unreachable") || hasCode(error, "NOT_ASSIGNED")) return error;
      throw error;
    });
    const ids =
      id === undefined
        ? undefined
        : [
            ...candidateIds(id, findStore(context)?.prefix ?? ""),
            ...(status instanceof BatonError ? [] : status.handoffs.map((each) => each.id)),
          ];
    const reviews = (await reviewsOfBeans(ledger)).filter(({ bean, state, openRequests }) =>
      ids ? ids.includes(bean) : state === "current" || (state === "landed" && openRequests.length > 0),
    );
    const runs = (await loadRunSummaries(ledger)).filter(
      (run) => needsSomeone(run, context.now()) && (!ids || ids.includes(run.bean ?? "")),
    );
    if (!(status instanceof BatonError)) return { ...status, runs, reviews };
    if (reviews.length + runs.length === 0) throw status;
    return { stale: status.kind === "unreachable", fetched_at: null, handoffs: [], runs, reviews };
  },
  render({ handoffs, runs, reviews }, terminal, args) {
    const sections = Object.entries({
      "STOPPED RUNS": runs.map((run) => runCard(run, terminal)),
      "UNDER REVIEW": reviews.map(
        (review) => `${terminal.paint("bold", oneLine(review.bean))}  ${reviewLines(review).join("\n")}`,
      ),
    }).flatMap(([heading, cards]) =>
      cards.length > 0 ? [terminal.paint("bold", `${heading} (${cards.length})`), ...cards] : [],
    );
    const relays =
      handoffs.length > 0 || sections.length === 0
        ? [statusText(handoffs, terminal, { detailed: args.id !== undefined })]
        : [];
    return [...relays, ...sections].join("\n\n");
  },
});
