import { shortActor } from "../../identity/actor-id.ts";
import { checkSignatures, findPrincipal, VERIFICATIONS, verifiedSigners } from "../../identity/trust.ts";
import { shortEventId } from "../../ledger/event.ts";
import { openLedger } from "../../ledger/ledger.ts";
import { findEvent, readSubject } from "../../ledger/read.ts";
import { currentTrust } from "../../ledger/trust-branch.ts";
import { assignmentsIn } from "../../relay/store/load.ts";
import { BatonError } from "../../system/error.ts";
import { columns, oneLine } from "../../system/text.ts";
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
    const ledger = await openLedger(context);
    const usual = await currentTrust(ledger, args["trust-branch"]);
    const entry = await findEvent(ledger, args.id);
    const own = assignmentsIn(await readSubject(ledger, entry.subject))[0]?.payload.contract.trust_branch;
    const { trust } = args["trust-branch"] || !own || own === usual.branch ? usual : await currentTrust(ledger, own);
    const rank = (signature: string): number =>
      VERIFICATIONS.indexOf(checkSignatures({ ...entry, signatures: [signature] }, trust));
    const [signature = null] = entry.signatures.toSorted((one, other) => rank(one) - rank(other));
    if (args.signature && signature === null) {
      throw new BatonError("UNSIGNED", `event ${shortEventId(entry.id)} has no signature`, {
        hint: `${shortActor(entry.actor)} had no key when it wrote this; \`baton key init\` makes one for later events`,
      });
    }
    const { bytes, signatures: _all, ...event } = entry;
    const standing = { verification: checkSignatures(entry, trust), principal: findPrincipal(trust, entry) ?? null };
    return {
      ...event,
      ...standing,
      signers: verifiedSigners(entry),
      message: Buffer.from(bytes).toString(),
      signature,
    };
  },
  render({ message, signature, payload, signers, parents, ...event }, _terminal, args) {
    if (args.message || args.signature) return Buffer.from(args.message ? message : (signature ?? ""));
    const facts = { ...event, key: signers.join(", "), parents: parents.map(shortEventId).join(", ") };
    const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [[name, oneLine(value)]] : []));
    return [...columns(rows), "", JSON.stringify(payload, null, 2)].join("\n");
  },
});
