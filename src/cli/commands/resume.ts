import { command, optionalOperand } from "../args/command.ts";
import { beanId } from "../args/values.ts";
import { resumedText, runResume, WAYS_ON } from "../handoff/resuming.ts";

export default command({
  meta: { description: "Pick up the latest handoff: restore its branch and files, and print it" },
  details:
    "Exits 3, changing nothing, if the bean is closed, gone or held by someone else, or if local work is in the way.",
  args: { id: optionalOperand("The bean; by default, that of the latest handoff", beanId), ...WAYS_ON },
  tool: {},
  examples: ["baton resume k3x9", "baton resume k3x9 --reanchor m2p7"],
  run: ({ id, ...ways }, context) => runResume(id, ways, context),
  render: resumedText,
});
