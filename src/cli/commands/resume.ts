import { oneLine } from "#system";
import { resumeTask } from "#tasks";
import { command, flag, option, optionalOperand } from "../args/command.ts";
import { atMostOne } from "../args/exclusive.ts";
import { beanId } from "../args/values.ts";

/** The flags for a bean that was closed, deleted or claimed since its handoff. `handoff --resume` takes these too. */
export const RESUME_ARGS = {
  reopen: flag("Resume although the bean is closed or gone, and reopen it"),
  reanchor: option("Move the handoff to this open bean, and resume", { value: "ID", read: beanId }),
  abandon: flag("Drop the handoff, and restore nothing"),
};

export default command({
  meta: { description: "Pick up the latest handoff: restore its branch and files, and print it" },
  details:
    "Exits 3, changing nothing, if the bean is closed, gone or held by someone else, or if local work is in the way.",
  args: { id: optionalOperand("The bean; by default, that of the latest handoff", beanId), ...RESUME_ARGS },
  tool: {},
  examples: ["baton resume k3x9", "baton resume k3x9 --reanchor m2p7"],
  run(args, context) {
    atMostOne(args, ["reopen", "reanchor", "abandon"]);
    return resumeTask(context, args.id, args);
  },
  render({ bean, how, branch, markdown, payload: { task, state } }, terminal) {
    if (how === "abandoned") return `Abandoned the handoff on ${oneLine(bean)}.`;
    return [
      `Task: ${oneLine(task.one_sentence)}`,
      `Deliverable: ${task.deliverable}`,
      `Bean: ${oneLine(bean)}${branch ? `, on the branch ${branch}` : ""}${state?.uncommitted ? ", with its uncommitted files" : ""}`,
      "",
      terminal.markdown(markdown),
    ].join("\n");
  },
});
