import { requireKey, shortActor } from "#identity";
import { openLedger } from "#ledger";
import { usageError } from "#system";
import { keyOwner, stageEnrolment } from "#tasks";
import { command, option, optionalOperand } from "../../args/command.ts";
import { keyName, TRUST_BRANCH } from "../../args/key.ts";
import { actor, nonBlank } from "../../args/values.ts";
import { stagedText } from "../../text/key.ts";

export default command({
  meta: { description: "Stage a key's enrolment" },
  details: "The key counts once a person has committed that edit to the trust branch.",
  args: {
    name: optionalOperand("Which of the actor's own keys, if it has several", keyName),
    signer: option("Someone else's key; by default, the actor's own", { value: "DID", read: nonBlank }),
    actor: option("Whose key it is; by default, yours", { value: "ACTOR", read: actor }),
    "trust-branch": TRUST_BRANCH,
  },
  notOverMcp: "it changes whose word is trusted",
  examples: [
    "baton key enroll",
    "baton key enroll --signer did:key:z6MkiTBz1ymuepAQ4HEHYSF1H8quG5GLVVQR3djdX3mDooWp --actor laptop",
  ],
  async run(args, context) {
    if (args.signer !== undefined && args.actor === undefined)
      throw usageError("--signer needs --actor", "say whose key it is");
    const ledger = await openLedger(context);
    const actor = args.actor ?? (await keyOwner(context));
    const did = args.signer ?? requireKey(context, actor, args.name).did;
    return stageEnrolment(ledger, { actor, did }, args["trust-branch"]);
  },
  render: ({ actor, did, path, next, next_if_protected }) =>
    next === null
      ? `${did} is already enrolled for ${shortActor(actor)}.`
      : stagedText(`Staged ${did} for ${shortActor(actor)} in ${path}.`, { next, next_if_protected }),
});
