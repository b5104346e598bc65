import { openLedger } from "#ledger";
import { type ReadyResult, reportLines } from "#relay/acts";
import { briefId, fullId } from "#review";
import { readyBean } from "#tasks";
import { command, flag, option, options } from "../args/command.ts";
import { messageArgs, readMessage } from "../args/long-text.ts";
import { BRANCH, ID } from "../args/relay.ts";
import { nonBlank } from "../args/values.ts";

export default command({
  meta: { description: "Check what you pushed on a fresh clone, write the evidence, and tag the bean ready-to-close" },
  details:
    "Exits 3 while work is unpushed or an input has moved, or if the work needs proof and has none; and 5 if a check fails.",
  args: {
    id: ID,
    ...messageArgs("What you did, for Evidence"),
    push: flag("First pass the gate, and push your branch within the limits"),
    "leave-behind": flag("The unpushed commits and changes are no part of the work"),
    unchecked: option("Run no check, because only the verifier can; Evidence says so", {
      value: "REASON",
      read: nonBlank,
    }),
    prove: flag("Ask for proof, although the contract does not"),
    explain: option("Go on although the work is not proven; the verifier sees the reason", {
      value: "REASON",
      read: nonBlank,
    }),
    confirm: options("Vouch for an item in prose; the verifier still has to", { value: "NUMBER", read: nonBlank }),
    branch: BRANCH,
  },
  tool: { without: ["prove", "message-file", "branch"] },
  examples: ['baton ready k3x9 --push -m "The offset was inclusive"'],
  async run(args, context) {
    const { push, prove, unchecked, confirm, branch, explain: explanation, "leave-behind": leaveBehind } = args;
    const message = await readMessage(args, context);
    return readyBean(await openLedger(context), args.id, {
      message,
      push,
      prove,
      unchecked,
      explanation,
      confirm,
      branch,
      leaveBehind,
    });
  },
  render: (result) => [...reportLines(result), result.line, whatFollows(result)].join("\n"),
  json: ({ revision, ...result }) => ({ success: true, ...result, revision: revision && fullId("rev", revision) }),
});

function whatFollows({ id, verifier, delivered, revision, arrival }: ReadyResult): string {
  if (arrival) return `${arrival} Change no file after this, or run \`baton ready ${id}\` again.`;
  if (!delivered)
    return `This waits here. \`baton sync\` delivers it to ${verifier}, or \`baton bundle create FILE\` does.`;
  if (revision === undefined)
    return `Your part is finished: ${verifier} verifies it. If it is sent back, \`baton log ${id}\` says why.`;
  return `${verifier} verifies it once a reviewer has accepted ${briefId("rev", revision)}. \`baton wait ${id}\` returns if one objects.`;
}
