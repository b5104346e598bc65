import { decodeDid, enrolments, isActor, NAMESPACE, publicKeyLine } from "#identity";
import { currentTrust, openLedger } from "#ledger";
import { command } from "../../args/command.ts";
import { TRUST_BRANCH } from "../../args/key.ts";

export default command({
  meta: { description: "Print the enrolled keys as the file that `ssh-keygen -Y verify -f` takes" },
  details: "Revoked keys are left out.",
  args: { "trust-branch": TRUST_BRANCH },
  examples: ["baton key allowed-signers"],
  async run(args, context) {
    const { branch, trust } = await currentTrust(await openLedger(context), args["trust-branch"]);
    const lines = enrolments(trust).flatMap(({ actor, did }) => {
      const publicKey = decodeDid(did);
      // OpenSSH reads these characters as patterns, which would let one key stand for other actors.
      if (publicKey && isActor(actor) && !/[*?!,"]/.test(actor))
        return `${actor} namespaces="${NAMESPACE}" ${publicKeyLine(publicKey)}`;
      context.progress.warn(`left out ${did} of ${actor}, which OpenSSH could not read as written`);
      return [];
    });
    if (lines.length === 0) context.progress.warn(`no key is enrolled on ${branch ?? "a trust branch"}`);
    return { trust_branch: branch ?? null, lines };
  },
  render: ({ lines }) => lines.join("\n"),
});
