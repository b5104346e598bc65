import { openRepository } from "../../../git/repository.ts";
import { shortActor } from "../../../identity/actor-id.ts";
import { enrolKey } from "../../../identity/enrol.ts";
import { findKey } from "../../../identity/keys.ts";
import { SIGNERS_PATH } from "../../../identity/trust.ts";
import { BatonError, usageError } from "../../../system/error.ts";
import { shellWord } from "../../../system/text.ts";
import { command, option } from "../../command.ts";
import { keyActor } from "../../key-actor.ts";
import { actor, filled } from "../../values.ts";

export default command({
  summary: "Stage a key's enrolment",
  description: "The key counts once a person has committed that edit to the trust branch.",
  args: {
    signer: option("Someone else's key; by default, the actor's own", { value: "DID", read: filled }),
    actor: option("Whose key it is; by default, yours", { value: "ACTOR", read: actor }),
  },
  examples: [
    "baton key enroll",
    "baton key enroll --signer did:key:z6MkiTBz1ymuepAQ4HEHYSF1H8quG5GLVVQR3djdX3mDooWp --actor laptop",
  ],
  async run(args, context) {
    if (args.signer !== undefined && args.actor === undefined)
      throw usageError("--signer needs --actor", "say whose key it is");
    const repository = await openRepository(context);
    const actor = args.actor ?? (await keyActor(context));
    const did = args.signer ?? findKey(context, actor)?.did;
    if (did === undefined) {
      throw new BatonError("NO_KEY", `${shortActor(actor)} has no key on this machine`, {
        hint: `\`baton key init --as ${shellWord(shortActor(actor))}\` makes one`,
      });
    }
    return { actor, did, path: SIGNERS_PATH, added: await enrolKey(repository, { actor, did }) };
  },
  render: ({ actor, did, path, added }) =>
    `${added ? "Staged" : "Already listed:"} ${did} for ${shortActor(actor)} in ${path}.\nIt counts once that is committed and pushed to the trust branch.`,
});
