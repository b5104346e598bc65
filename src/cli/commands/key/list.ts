import { DEFAULT_KEY, shortActor } from "#identity";
import { columns, oneLine } from "#system";
import { listKeys, trustHere } from "#tasks";
import { command } from "../../args/command.ts";
import { TRUST_BRANCH } from "../../args/key.ts";

export default command({
  meta: { description: "List the keys on this machine, and those that the trust branch names" },
  args: { "trust-branch": TRUST_BRANCH },
  examples: ["baton key list"],
  async run(args, context) {
    const { branch, trust } = await trustHere(context, args["trust-branch"]);
    return { trust_branch: branch ?? null, keys: listKeys(context, trust) };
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
