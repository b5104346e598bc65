import { resolve } from "node:path";
import { keyPath, replaceKey } from "../../../identity/keys.ts";
import { sshKey } from "../../../identity/ssh.ts";
import { expandHome } from "../../../system/files.ts";
import { command, operand } from "../../command.ts";
import { keyActor, newKeyText } from "../../key-actor.ts";
import { filled } from "../../values.ts";

export default command({
  summary: "Sign with an OpenSSH key, through ssh-agent where it has the key",
  description: "Baton keeps only the public key and the file's path. The key must be Ed25519.",
  args: { file: operand("The public key's file, or the private one", filled) },
  examples: ["baton key use-ssh ~/.ssh/id_ed25519.pub"],
  async run(args, context) {
    const actor = await keyActor(context);
    const key = sshKey(actor, resolve(context.directory, expandHome(args.file, context.settings.userHome)));
    return { actor, did: key.did, path: keyPath(context, actor), replaced: await replaceKey(context, key) };
  },
  render: (result) => newKeyText("Baton now signs with the SSH key", result),
});
