import { claim } from "#relay/acts";
import { parseSentence } from "#relay/rules";
import { usageError } from "#system";
import { command, operands, orStdin } from "../args/command.ts";
import { BRANCH, INPUT_ARGS } from "../args/relay.ts";
import { uncheckedBeanId } from "../args/values.ts";

export default command({
  meta: { description: "Check the place and the inputs, take the claim, and print the bean" },
  details: "It switches to the handed branch if no work would be lost, and posts `started`. It never creates a bean.",
  args: {
    sentence: operands(orStdin("The sentence that you were given, or the bean's id"), {
      required: true,
      joined: true,
      read: uncheckedBeanId,
    }),
    ...INPUT_ARGS,
    branch: BRANCH,
  },
  tool: { without: ["branch"] },
  examples: [
    'baton claim "Do bean demo-k3x9 on branch work of repo acme/demo."',
    "baton claim k3x9 --copy catalogue=../catalogue",
  ],
  async run(args, context) {
    const written = args.sentence.join(" ");
    const target = (written === "-" ? await context.readStdin() : written).trim();
    if (
      parseSentence(target) === undefined &&
      (target === "" || args.sentence.length > 1 || /^do bean /i.test(target))
    ) {
      throw usageError(
        `"${target}" is neither an id nor a whole sentence`,
        'it reads "Do bean ID on branch BRANCH of repo OWNER/REPO."',
      );
    }
    return claim(context, target, { copies: args.copy, clone: args.clone, confirm: args.confirm, branch: args.branch });
  },
  render: ({ text }) => text,
});
