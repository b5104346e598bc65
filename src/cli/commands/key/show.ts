import {
  DEFAULT_KEY,
  decodeDid,
  keyCustody,
  keyPath,
  localKeys,
  publicKeyLine,
  requireKey,
  shortActor,
} from "#identity";
import { columns } from "#system";
import { keyOwner } from "#tasks";
import { command, flag, optionalOperand } from "../../args/command.ts";
import { atMostOne } from "../../args/exclusive.ts";
import { actor } from "../../args/values.ts";

export default command({
  meta: { description: "Show the public half of a key on this machine" },
  args: {
    actor: optionalOperand("Whose, or the name of one of your own; by default, yours", actor),
    did: flag("Print only its did:key"),
    pubkey: flag("Print only its OpenSSH form"),
  },
  examples: ["baton key show", "baton key show laptop --did"],
  async run(args, context) {
    atMostOne(args, ["did", "pubkey"]);
    const name = args.actor && shortActor(args.actor);
    const isName = name === DEFAULT_KEY || localKeys(context).some((each) => name !== undefined && each.name === name);
    const key =
      args.actor && !isName ? requireKey(context, args.actor) : requireKey(context, await keyOwner(context), name);
    const custody = keyCustody(context, key);
    const path = key.ssh ?? (custody === "file" ? keyPath(context, key.actor, key.name) : null);
    const pubkey = publicKeyLine(decodeDid(key.did) ?? new Uint8Array());
    return { actor: key.actor, did: key.did, pubkey, custody, path };
  },
  render({ actor, did, pubkey, path }, _terminal, args) {
    if (args.did || args.pubkey) return args.did ? did : pubkey;
    return columns(
      Object.entries({ actor: shortActor(actor), did, ssh: pubkey, secret: path ?? "BATON_SIGNING_KEY" }),
    ).join("\n");
  },
});
