import { oneLine, usageError } from "#system";
import { resumeTask } from "#tasks";
import { command, flag, option, optionalOperand } from "../args/command.ts";
import { atMostOne, isGiven } from "../args/exclusive.ts";
import { INPUT_ARGS } from "../args/relay.ts";
import { beanId } from "../args/values.ts";

/** `handoff --resume` takes these too. */
export const RESUME_ARGS = {
  claim: flag("Take the bean's claim too, from the holder who left the handoff"),
  ...INPUT_ARGS,
  reopen: flag("Resume although the bean is closed or gone, and reopen it"),
  reanchor: option("Move the handoff to this open bean, and resume", { value: "ID", read: beanId }),
  abandon: flag("Drop the handoff, and restore nothing"),
};

export default command({
  meta: { description: "Pick up a handoff: restore its branch and files, and print it" },
  details:
    "Exits 3, changing nothing, if the bean is closed, gone or held by someone else, or if local work is in the way.",
  args: {
    id: optionalOperand(
      "The bean; by default, that of the handoff on this branch, or from this working tree, or the only one",
      beanId,
    ),
    ...RESUME_ARGS,
  },
  tool: {},
  examples: ["baton resume k3x9", "baton resume k3x9 --claim", "baton resume k3x9 --reanchor m2p7"],
  run(args, context) {
    atMostOne(args, ["claim", "reopen", "reanchor", "abandon"]);
    const { copy: copies, clone, confirm } = args;
    if (!args.claim && [copies, clone, confirm].some(isGiven))
      throw usageError("--copy, --clone and --confirm need --claim", "add --claim, or leave them out");
    return resumeTask(context, args.id, { ...args, claim: args.claim ? { copies, clone, confirm } : undefined });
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
