import { checkPushFromHook } from "#relay/acts";
import { command, operand } from "../../args/command.ts";
import { text } from "../../args/values.ts";

export default command({
  meta: { description: "What the installed hook runs; it reads git's list of updates on stdin" },
  args: { remote: operand("The remote's name", text), url: operand("Its URL", text) },
  examples: ["baton hooks pre-push origin https://example.com/acme/demo.git"],
  run: async ({ url }, context) => ({
    allowed_by: await checkPushFromHook(context, { url, lines: await context.readStdin() }),
  }),
  render: () => "",
});
