import { usesKeys } from "#identity";
import { knownTrust, openLedger } from "#ledger";
import { waitForLines } from "#relay/acts";
import { oneLine, parseDuration } from "#system";
import { feedbackForWait, linesInDeliveries, type NeedNotice, notifyOfLines, waitForNeeds } from "#tasks";
import { command, option, optionalOperand } from "../args/command.ts";
import { beanId, duration, nonBlank } from "../args/values.ts";
import { logText } from "../text/log.ts";

export default command({
  meta: { description: "Wait until something new needs you, or someone else has posted on a bean, and print that" },
  details:
    "With no id, a need is new until a `wait` of yours in this working tree has returned it. While nothing changes, it connects once in 16 seconds. A time-out exits 4 if the remote did not answer. --notify gets `id`, `kind`, `title`, `reason`, `next` and `commands`, as --json has them under `needs`; with an id and no need, it gets the new lines, with the kind `posted`. If it fails, or runs for over a minute, that is only a warning.",
  args: {
    id: optionalOperand("Wait for lines on this bean that you have not read", beanId),
    timeout: option("Give up after this long, with exit 3; by default, never", { value: "DURATION", read: duration }),
    notify: option("Run this shell command once for each new need, with it as JSON on stdin", {
      value: "COMMAND",
      read: nonBlank,
    }),
  },
  examples: ["baton wait k3x9 --timeout 30m", "baton wait --notify 'jq -r .title | xargs -0 notify-send'"],
  async run({ id, notify, ...args }, context) {
    const ledger = await openLedger({ ...context, settings: { ...context.settings, polling: true } });
    const timeout = parseDuration(args.timeout ?? "");
    if (id === undefined) return { result: await waitForNeeds(ledger, { timeout, notify }), usesKeys: false };
    const result = await waitForLines(ledger, id, {
      timeout,
      findFeedback: async (synced) => [...(await linesInDeliveries(synced)), ...(await feedbackForWait(synced))],
    });
    if (result.events.some(({ provisional }) => provisional))
      context.progress.say("A delivery waits, and `baton sync` takes it.");
    if (notify !== undefined) await notifyOfLines(ledger, result, notify);
    return { result, usesKeys: usesKeys((await knownTrust(ledger)).trust) };
  },
  render: ({ result, usesKeys }, terminal) =>
    "needs" in result ? result.needs.map(needText).join("\n\n") : logText(result.events, terminal, { usesKeys }),
  json: ({ result }) => ({ success: true, ...result }),
});

function needText({ id, title, reason, next, commands }: NeedNotice): string {
  const lines = [...reason.split("\n").filter(Boolean), `next: ${next}`].map((line) => `  ${oneLine(line)}`);
  return [`${oneLine(id)}  ${oneLine(title)}`, ...lines, ...commands.map((each) => `    ${each}`)].join("\n");
}
