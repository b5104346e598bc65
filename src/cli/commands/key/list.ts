import { shortActor } from "../../../identity/actor-id.ts";
import { DEFAULT_KEY, localKeys } from "../../../identity/keys.ts";
import { keyCustody } from "../../../identity/local-key.ts";
import { enrolledKeys, enrolments } from "../../../identity/trust.ts";
import { columns, oneLine } from "../../../system/text.ts";
import { trustHere } from "../../../tasks/trust.ts";
import { command } from "../../args/command.ts";
import { TRUST_BRANCH } from "../../args/key.ts";

export default command({
  meta: { description: "List the keys on this machine, and those that the trust branch names" },
  args: { "trust-branch": TRUST_BRANCH },
  examples: ["baton key list"],
  async run(args, context) {
    const { branch, trust } = await trustHere(context, args["trust-branch"]);
    const { revoked = {} } = trust.signers;
    const local = localKeys(context);
    const named = [
      ...local,
      ...enrolments(trust),
      ...Object.entries(revoked).flatMap(([did, { actors }]) => actors.map((actor) => ({ actor, did }))),
    ];
    const keys = [...new Map(named.map((key) => [key.actor + key.did, key])).values()].map(({ actor, did }) => {
      const here = local.find((key) => key.actor === actor && key.did === did);
      const enrolled = enrolledKeys(trust, actor).includes(did);
      return {
        actor,
        did,
        enrolled,
        revoked: revoked[did] !== undefined,
        name: here ? (here.name ?? DEFAULT_KEY) : null,
        default: here !== undefined && (here.name ?? DEFAULT_KEY) === DEFAULT_KEY,
        custody: here ? keyCustody(context, here) : null,
      };
    });
    return { trust_branch: branch ?? null, keys };
  },
  render: ({ keys }) =>
    columns(
      keys.map(({ actor, did, enrolled, revoked, custody, name }) => [
        oneLine(shortActor(actor)),
        oneLine(did),
        revoked ? "revoked" : enrolled ? "enrolled" : "not enrolled",
        custody === null
          ? ""
          : `on this machine (${custody}${name === DEFAULT_KEY ? "" : `, named ${oneLine(name ?? "")}`})`,
      ]),
    ).join("\n") || "There are no keys. `baton key init` makes one.",
});
