import { shortActor } from "../../../identity/actor-id.ts";
import { requireDid, revokeKey } from "../../../identity/enrol.ts";
import { SIGNERS_PATH, verifiedSigners } from "../../../identity/trust.ts";
import { type StoredEvent, shortEventId } from "../../../ledger/event.ts";
import { openLedger } from "../../../ledger/ledger.ts";
import { readAll } from "../../../ledger/read.ts";
import { currentTrust } from "../../../ledger/trust-branch.ts";
import { BatonError } from "../../../system/error.ts";
import { findByPrefix } from "../../../system/ids.ts";
import { columns, oneLine, plural } from "../../../system/text.ts";
import { trustCommitCommands } from "../../../tasks/trust.ts";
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
    const { did } = args;
    requireDid(did);
    const ledger = await openLedger(context);
    const { branch, trust } = await currentTrust(ledger, args["trust-branch"]);
    const signed = (await readAll(ledger)).filter((entry) => verifiedSigners(entry).includes(did));
    const [kept, dropped] = [args.keep, args.drop].map((prefixes) =>
      prefixes.map((prefix) => findSignedEvent(signed, prefix)),
    );
    // Revoking again must not bless what the key has signed since.
    const good = signed.filter(({ id }) => trust.signers.revoked?.[did]?.keep.includes(id) ?? true);
    const chosen = kept?.length ? kept : good.filter((entry) => !dropped?.includes(entry));
    const events = args["keep-none"] ? [] : chosen;
    const keep = events.map(({ id }) => id).sort();
    if (Bun.deepEquals(trust.signers.revoked?.[did]?.keep, keep)) {
      throw new BatonError("KEY_REVOKED", `${did} is already revoked on ${branch}`, {
        hint: "to void one of the events that it keeps, add --drop EVENT",
      });
    }
    const actors = await revokeKey(ledger.repository, { did, keep });
    const flags = keep.length > 0 ? dropFlags(signed, keep) : " --keep-none";
    const subject = `Revoke a key of ${actors.map(shortActor).join(", ")}`;
    const next = await trustCommitCommands(ledger, branch, {
      path: SIGNERS_PATH,
      subject,
      restage: `baton key revoke ${did}${flags}`,
    });
    const listed = events.map(({ id, at, type, subject }) => ({ id, at, type, subject }));
    return { did, actors, path: SIGNERS_PATH, keep, events: listed, next };
  },
  render({ did, events, next }) {
    const rows = columns(
      events.map(({ id, at, type, subject }) => [`  ${shortEventId(id)}`, at, oneLine(type), oneLine(subject)]),
    );
    const lead = `Staged the revocation of ${did}, keeping ${plural(events.length, "event")} good${events.length > 0 ? ":" : "."}`;
    return stagedText([lead, ...rows].join("\n"), next);
  },
});

function findSignedEvent(signed: readonly StoredEvent[], prefix: string): StoredEvent {
  const hint = "without --keep and --drop, the command lists the events that the key signed";
  return findByPrefix(signed, prefix, { noun: "signed event", hint, code: "NOT_FOUND" });
}

function dropFlags(signed: readonly StoredEvent[], keep: readonly string[]): string {
  return signed.flatMap(({ id }) => (keep.includes(id) ? [] : ` --drop ${shortEventId(id)}`)).join("");
}
