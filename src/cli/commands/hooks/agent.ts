import { HOOK_EVENTS, HOOK_TOOLS } from "#identity";
import { messageOf } from "#system";
import { answerHook } from "../../agent/hook.ts";
import { command, listChoices, operand } from "../../args/command.ts";
import { oneOf } from "../../args/values.ts";

export default command({
  meta: { description: "What the hooks from `baton setup` run; it reads the agent's JSON on stdin" },
  args: {
    tool: operand(listChoices(HOOK_TOOLS), oneOf(HOOK_TOOLS)),
    event: operand(listChoices(HOOK_EVENTS), oneOf(HOOK_EVENTS)),
  },
  notOverMcp: "only the agent's own tool calls its hooks",
  examples: ["baton hooks agent claude stop"],
  async run({ tool, event }, context) {
    try {
      return { answer: await answerHook(context, tool, event) };
    } catch (error) {
      // A tool takes an exit code for a verdict on the agent's turn.
      context.progress.warn(`the ${event} hook did nothing: ${messageOf(error)}`);
      return { answer: "" };
    }
  },
  render: ({ answer }) => answer,
});
