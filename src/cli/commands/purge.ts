import { openLedger, shortEventId } from "#ledger";
import { BatonError, oneLine } from "#system";
import { purge } from "#tasks";
import { command, operand, requiredOption } from "../args/command.ts";
import { eventId, nonBlank } from "../args/values.ts";

export default command({
  meta: { description: "Remove an event's text, or a snapshot, from the remote and from every clone" },
  details:
    "For a leaked secret. It needs an owner's enrolled key, and leaves a signed tombstone, so no relay's state changes. Purging an event force-pushes the ledger. It cannot be undone.",
  args: {
    id: operand("An event's or a snapshot's id, or any unique start of it", eventId),
    why: requiredOption("The reason, for the tombstone; do not quote the secret", { value: "TEXT", read: nonBlank }),
  },
  notOverMcp: "only an owner purges",
  examples: ['baton purge 3f2a9c1b7d04 --why "It had the staging password" --as dana@example.com'],
  run: async ({ id, why }, context) => purge(await openLedger(context), id, { why, confirm: context.confirm }),
  failure(result) {
    const inboxes = result.copies.flatMap(({ kind, where }) => (kind === "inbox" ? where : []));
    if (inboxes.length === 0) return undefined;
    return new BatonError("PUSH_REFUSED", "the ledger is purged, but the remote keeps the event in an inbox", {
      kind: "unreachable",
      details: inboxes,
      hint: "ask the remote's administrator to delete that ref or to allow deleting it, and run the command again. Rotate the secret now",
      facts: { ...result },
    });
  },
  render({ kind, id, tombstone, already, kept, copies }) {
    const what = kind === "event" ? `text of event ${shortEventId(id)}` : `snapshot ${id.slice(0, 12)}`;
    return [
      `The ${what} ${already ? "was purged already" : "is purged"}; its tombstone is ${shortEventId(tombstone)}.`,
      ...(kept.length > 0
        ? [`Kept, since the work still goes by it: ${kept.join(", ")}. Purge again once it has ended.`]
        : []),
      ...(already && kind === "event"
        ? ["Its text is no longer known, so other places were not searched for it."]
        : []),
      ...(copies.length > 0 ? ["Still there, in whole or in part:"] : []),
      ...copies.map(({ description }) => `  ${oneLine(description)}`),
      "Rotate the secret: clones, bundles, backups, saved handoff files and branches that were not fetched here may still have it.",
    ].join("\n");
  },
});
