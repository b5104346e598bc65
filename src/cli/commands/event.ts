import { shortActor } from "#identity";
import { openLedger, shortEventId } from "#ledger";
import { BatonError, columns, oneLine } from "#system";
import { inspectEvent } from "#tasks";
import { command, flag, operand } from "../args/command.ts";
import { atMostOne } from "../args/exclusive.ts";
import { TRUST_BRANCH } from "../args/key.ts";
import { eventId } from "../args/values.ts";

export default command({
  meta: { description: "Show one event of the ledger, or give its bytes and signature to `ssh-keygen -Y verify`" },
  args: {
    id: operand("The event's id, or any unique start of it", eventId),
    message: flag("Print only the signed bytes"),
    signature: flag("Print only the signature"),
    "trust-branch": TRUST_BRANCH,
  },
  examples: ["baton event 3f2a9c1b", "baton event 3f2a9c1b --signature"],
  async run(args, context) {
    atMostOne(args, ["message", "signature"]);
    const event = await inspectEvent(await openLedger(context), args.id, args["trust-branch"]);
    if (event.purged && (args.message || args.signature)) {
      throw new BatonError("PURGED", `event ${shortEventId(event.id)} was purged, with its signature`, {
        hint: `\`baton event ${shortEventId(event.purged.tombstone)}\` shows its tombstone, which the owner signed`,
      });
    }
    if (!args.signature || event.signature !== null) return event;
    throw new BatonError("UNSIGNED", `event ${shortEventId(event.id)} has no signature`, {
      hint: `${shortActor(event.actor)} had no key when it wrote this; \`baton key init\` makes one for later events`,
    });
  },
  render({ message, signature, payload, signers, parents, purged, ...event }, _terminal, args) {
    if (args.message || args.signature) return Buffer.from(args.message ? message : (signature ?? ""));
    const facts = {
      ...event,
      key: signers.join(", "),
      parents: parents.map(shortEventId).join(", "),
      purged:
        purged && `by ${shortActor(purged.by)} at ${purged.at}, in ${shortEventId(purged.tombstone)}: ${purged.why}`,
    };
    const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [[name, oneLine(value)]] : []));
    return [...columns(rows), "", JSON.stringify(payload, null, 2)].join("\n");
  },
});
