// `resume`, which `handoff --resume` is too.
import { isClosed } from "../../beans/file/fields.ts";
import { openStore } from "../../beans/store.ts";
import { type ResumeResult, resumeHandoff } from "../../handoff/resume.ts";
import { openLedger } from "../../ledger/ledger.ts";
import { currentActor } from "../../relay/store/actor.ts";
import type { Context } from "../../system/context.ts";
import { stop } from "../../system/error.ts";
import { oneLine } from "../../system/text.ts";
import { findBeanAnywhere } from "../../tasks/find-bean.ts";
import { type ArgumentValues, flag, option } from "../args/command.ts";
import { atMostOne } from "../args/exclusive.ts";
import { beanId } from "../args/values.ts";
import type { Terminal } from "../text/terminal.ts";
import { factsOf, relayOf } from "./facts.ts";

export const WAYS_ON = {
  reopen: flag("Resume although the bean is closed or gone, and reopen it"),
  reanchor: option("Move the handoff to this open bean, and resume", { value: "ID", read: beanId }),
  abandon: flag("Drop the handoff, and restore nothing"),
};

export async function runResume(
  input: string | undefined,
  ways: ArgumentValues<typeof WAYS_ON>,
  context: Context,
): Promise<ResumeResult> {
  atMostOne(ways, ["reopen", "reanchor", "abandon"]);
  const ledger = await openLedger(context);
  const bean = ways.reanchor === undefined ? undefined : await findBeanAnywhere(context, ways.reanchor);
  const claim = bean && (await relayOf(ledger, bean.id))?.claim;
  if (bean && (isClosed(bean.document.fields.status) || claim?.own === false)) {
    throw stop(
      "DRIFT",
      `${bean.id} is ${claim ? "held by someone else" : bean.document.fields.status}, so the handoff cannot move there`,
      {
        hint: "name an open bean, or make one with `baton create`",
      },
    );
  }
  return resumeHandoff(ledger, {
    input,
    actor: await currentActor(ledger),
    reopen: ways.reopen,
    abandon: ways.abandon,
    reanchor: bean && { id: bean.id, assumed: (await factsOf(ledger, openStore(context), bean)).assumed },
    relayOf: (id) => relayOf(ledger, id),
  });
}

export function resumedText(resumed: ResumeResult, terminal: Terminal): string {
  const { bean, how, branch, markdown } = resumed;
  const { task, state } = resumed.payload;
  if (how === "abandoned") return `Abandoned the handoff on ${oneLine(bean)}.`;
  return [
    `Task: ${oneLine(task.one_sentence)}`,
    `Deliverable: ${task.deliverable}`,
    `Bean: ${oneLine(bean)}${branch ? `, on the branch ${branch}` : ""}${state?.uncommitted ? ", with its uncommitted files" : ""}`,
    "",
    terminal.markdown(markdown),
  ].join("\n");
}
