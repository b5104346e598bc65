import { writeGuide } from "../agent/guide.ts";
import { command } from "../args/command.ts";

export default command({
  meta: { description: "Print a short guide for an agent, with what it holds and what awaits it here" },
  details: "It asks no remote, and where there is no store it prints nothing, so a start-up hook can run it anywhere.",
  args: {},
  tool: { readOnly: true },
  examples: ["baton prime", "baton prime --as laptop"],
  run: async (_args, context) => ({ guide: await writeGuide(context) }),
  render: ({ guide }) => guide,
});
