import { openLedger } from "#ledger";
import { installHooks } from "#relay/acts";
import { command } from "../../args/command.ts";

export default command({
  meta: { description: "Make a plain `git push` obey the limits of the claim that is held here" },
  details:
    "It also installs the hook in the copies of that claim's inputs. Existing hooks still run. With no claim, the hook lets every push through.",
  args: {},
  examples: ["baton hooks install"],
  run: async (_args, context) => ({ hooks: await installHooks(await openLedger(context)) }),
  render: ({ hooks }) =>
    hooks.map(({ path, kept }) => `Installed ${path}${kept ? `, which then runs ${kept}` : ""}`).join("\n"),
});
