import { shortId } from "#git";
import { openLedger } from "#ledger";
import { measureInputs, measurementLines, requirePinsMatch } from "#relay/inputs";
import { openRelay, warnIfStale } from "#relay/store";
import { command } from "../args/command.ts";
import { ID, INPUT_ARGS } from "../args/relay.ts";

export default command({
  meta: { description: "Compare each input with its pin" },
  details:
    "Exits 3 unless every input matches or is confirmed. In a pinned folder, a file that is edited, added, deleted or made executable is a change, committed or not, and a mismatch names it. Untracked files that git ignores do not count, unless the folder itself is ignored. Files that a sparse checkout leaves out count as the index has them.",
  args: { id: ID, ...INPUT_ARGS },
  examples: ["baton inputs k3x9", "baton inputs k3x9 --clone ../fresh"],
  async run(args, context) {
    const synced = await openRelay(await openLedger(context), args.id, { allowStale: true });
    warnIfStale(synced);
    const inputs = await measureInputs(synced, { copies: args.copy, clone: args.clone, confirm: args.confirm });
    requirePinsMatch(synced, inputs, "inputs");
    return { id: synced.id, base: synced.relay.assignment.payload.base, inputs };
  },
  render: ({ inputs, base }) =>
    [...measurementLines(inputs), `The base, ${shortId(base)}, is checked at the claim only.`].join("\n"),
});
