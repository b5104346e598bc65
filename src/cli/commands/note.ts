import { openLedger } from "#ledger";
import { note } from "#relay/acts";
import { command, flag, option, options } from "../args/command.ts";
import { readText, TEXT_ARGS } from "../args/long-text.ts";
import { ID } from "../args/relay.ts";
import { nonBlank, pair, text } from "../args/values.ts";

export default command({
  meta: { description: "Post a correction, the only way to change instructions after the claim" },
  details:
    "The coordinator, the verifier and the owner post notes. A note never lifts a limit. A note on an epic goes to each open bean that is assigned under it.",
  args: {
    id: ID,
    ...TEXT_ARGS,
    expect: options("Amend an input's pin; coordinator or owner only", { value: "NAME=VALUE", read: pair }),
    check: options("Amend or add a check; coordinator or owner only", { value: "NAME=COMMAND", read: pair }),
    setup: option("Amend the set-up, or with an empty value remove it; coordinator or owner only", {
      value: "COMMAND",
      read: text,
    }),
    "may-change": options("Test files that the work may edit; coordinator or owner only", {
      value: "GLOB",
      read: nonBlank,
    }),
    "allow-secret": flag("Post the amendment although it seems to hold a secret"),
  },
  tool: { without: ["file", "allow-secret", "setup"] },
  examples: [
    'baton note k3x9 "Leave the admin pages as they are"',
    `baton note k3x9 "The suite has moved" --check 'tests=npm run unit'`,
    `baton note e7p1 "There is no lock file" --setup 'npm install'`,
  ],
  async run(args, context) {
    const { expect, check: checks, "allow-secret": allowSecret } = args;
    const given = { text: await readText(args, context), setup: args.setup?.trim(), expect, checks, allowSecret };
    const may_change = args["may-change"].length > 0 ? args["may-change"] : undefined;
    return note(await openLedger(context), args.id, { ...given, may_change });
  },
  render: (result) => ("notes" in result ? result.notes : [result]).map(({ line }) => line).join("\n"),
});
