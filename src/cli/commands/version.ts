import { command } from "../args/command.ts";
import { VERSION } from "../version.ts";

export default command({
  meta: { description: "Print Baton's version" },
  args: {},
  examples: ["baton version"],
  run: () => ({ version: VERSION }),
  render: ({ version }) => `baton ${version}`,
});
