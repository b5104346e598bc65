import { DEFAULT_KEY, keyPath, replaceKey, sshKey } from "#identity";
import { givenPath } from "#system";
import { keyOwner } from "#tasks";
import { command, operand } from "../../args/command.ts";
import { KEY_NAME } from "../../args/key.ts";
import { filePath } from "../../args/values.ts";
import { newKeyText } from "../../text/key.ts";

export default command({
  meta: { description: "Sign with an OpenSSH key, through ssh-agent where it has the key" },
  details: "Baton keeps only the public key and the file's path. The key must be Ed25519.",
  args: { file: operand("The public key's file, or the private one", filePath), name: KEY_NAME },
  notOverMcp: "it changes whose word is trusted",
  examples: ["baton key use-ssh ~/.ssh/id_ed25519.pub"],
  async run(args, context) {
    const actor = await keyOwner(context);
    const key = sshKey(actor, givenPath(context, args.file));
    const { name = DEFAULT_KEY } = args;
    const replaced = await replaceKey(context, { ...key, name });
    return { actor, name, did: key.did, path: keyPath(context, actor, name), replaced };
  },
  render: (result) =>
    newKeyText(result.name === DEFAULT_KEY ? "Baton now signs with the SSH key" : "Added the SSH key", result),
});
