import { DELEGATES_PATH, delegate, isAgent, shortActor } from "#identity";
import { currentTrust, openLedger } from "#ledger";
import { batonCommand, usageError } from "#system";
import { trustCommitCommands } from "#tasks";
import { command, operand, option, requiredOption } from "../../args/command.ts";
import { TRUST_BRANCH } from "../../args/key.ts";
import { actor, nonBlank, time } from "../../args/values.ts";
import { stagedText } from "../../text/key.ts";

export default command({
  meta: { description: "Stage the record that an agent acts for a person" },
  details: "It says who answers for the agent, and gives the agent none of that person's authority.",
  args: {
    agent: operand("The agent", actor),
    principal: requiredOption("The person", { value: "PERSON", read: actor }),
    from: option("When it begins; by default, now", { value: "TIME", read: time }),
    until: option("When it ends; this also closes a window that is open", { value: "TIME", read: time }),
    comment: option("A remark for the file's readers", { value: "TEXT", read: nonBlank }),
    "trust-branch": TRUST_BRANCH,
  },
  notOverMcp: "it changes whose word is trusted",
  examples: ["baton identity delegate cloud --principal dana@example.com"],
  async run({ agent, principal, from, until, comment, ...args }, context) {
    const who = shortActor(agent);
    const whom = shortActor(principal);
    if (!isAgent(agent)) throw usageError(`${who} is not an agent`, "name one such as laptop or actor:agent:laptop");
    if (isAgent(principal)) throw usageError(`the principal, ${whom}, is an agent`, "name a person by e-mail address");
    const ledger = await openLedger(context);
    const { branch } = await currentTrust(ledger, args["trust-branch"]);
    const window = await delegate(ledger.repository, { agent, principal, from, until, comment });
    const flags = Object.entries({ principal: whom, from, until, comment }).flatMap(([name, value]) =>
      value === undefined ? [] : [`--${name}`, value],
    );
    const restage = batonCommand("identity", "delegate", who, ...flags);
    const subject = `Record that ${who} acts for ${whom}`;
    const commands = await trustCommitCommands(ledger, branch, { path: DELEGATES_PATH, subject, restage });
    return { agent, ...window, path: DELEGATES_PATH, ...commands };
  },
  render: ({ agent, principal, validFrom, validUntil, ...commands }) =>
    stagedText(
      `Staged that ${shortActor(agent)} acts for ${shortActor(principal)} from ${validFrom}${validUntil ? ` until ${validUntil}` : ""}.`,
      commands,
    ),
});
