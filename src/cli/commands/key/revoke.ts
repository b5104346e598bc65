import { requireDid } from "#identity";
import { openLedger, shortEventId } from "#ledger";
import { columns, oneLine, plural } from "#system";
import { stageRevocation } from "#tasks";
import { command, flag, operand, options } from "../../args/command.ts";
import { atMostOne } from "../../args/exclusive.ts";
import { TRUST_BRANCH } from "../../args/key.ts";
import { eventId, nonBlank } from "../../args/values.ts";
import { stagedText } from "../../text/key.ts";

export default command({
  meta: { description: "Stage a key's revocation, naming the events of its that stay good" },
  details: "By default those are the ones in the ledger now. No other authorises anything, whatever time it claims.",
  args: {
    did: operand("The key", nonBlank),
    keep: options("Only this event stays good", { value: "EVENT", read: eventId }),
    drop: options("This event does not stay good", { value: "EVENT", read: eventId }),
    "keep-none": flag("No event stays good"),
    "trust-branch": TRUST_BRANCH,
  },
  notOverMcp: "it changes whose word is trusted",
  examples: ["baton key revoke did:key:z6MkiTBz1ymuepAQ4HEHYSF1H8quG5GLVVQR3djdX3mDooWp --drop 3f2a9c1b"],
  async run(args, context) {
    atMostOne(args, ["keep", "drop", "keep-none"]);
    const { did, keep, drop, "keep-none": keepNone, "trust-branch": trustBranch } = args;
    requireDid(did);
    return stageRevocation(await openLedger(context), did, { keep, drop, keepNone, trustBranch });
  },
  render({ did, events, ...commands }) {
    const rows = columns(
      events.map(({ id, at, type, subject }) => [`  ${shortEventId(id)}`, at, oneLine(type), oneLine(subject)]),
    );
    const lead = `Staged the revocation of ${did}, keeping ${plural(events.length, "event")} good${events.length > 0 ? ":" : "."}`;
    return stagedText([lead, ...rows].join("\n"), commands);
  },
});
