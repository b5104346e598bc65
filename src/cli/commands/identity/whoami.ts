import { enrolledKeys, findPrincipal, signingKey } from "#identity";
import { columns, formatTime } from "#system";
import { keyOwner, trustHere } from "#tasks";
import { command } from "../../args/command.ts";
import { TRUST_BRANCH } from "../../args/key.ts";

export default command({
  meta: { description: "Say who is acting here, for whom, and with which key" },
  args: { "trust-branch": TRUST_BRANCH },
  examples: ["baton identity whoami"],
  async run(args, context) {
    const actor = await keyOwner(context);
    const { branch, trust } = await trustHere(context, args["trust-branch"]);
    const did = (context.settings.signing && signingKey(context, actor)?.did) || null;
    return {
      actor,
      principal: findPrincipal(trust, { actor, at: formatTime(context.now()) }) ?? null,
      did,
      enrolled: did !== null && enrolledKeys(trust, actor).includes(did),
      trust_branch: branch ?? null,
    };
  },
  render: ({ actor, principal, did, enrolled, trust_branch }) =>
    columns([
      ["actor", actor],
      ["principal", principal ?? "none"],
      ["key", did === null ? "none" : `${did} (${enrolled ? `enrolled on ${trust_branch}` : "not enrolled"})`],
    ]).join("\n"),
});
