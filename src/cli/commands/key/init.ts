import { DEFAULT_KEY, ensureKey, keyPath, newKey, replaceKey } from "#identity";
import { keyOwner } from "#tasks";
import { command, flag } from "../../args/command.ts";
import { KEY_NAME } from "../../args/key.ts";
import { newKeyText } from "../../text/key.ts";

export default command({
  meta: { description: "Make a signing key for the acting person or agent" },
  details: "An agent gets one at its first write. A key that exists is kept, unless --replace is given.",
  args: { replace: flag("Sign with a new key from now on; the old one's file is kept beside it"), name: KEY_NAME },
  notOverMcp: "it changes whose word is trusted",
  examples: ["baton key init", "baton key init --as dana@example.com --replace"],
  async run(args, context) {
    const actor = await keyOwner(context);
    const { name = DEFAULT_KEY } = args;
    const replaced = args.replace ? await replaceKey(context, { ...newKey(actor), name }) : undefined;
    const { key, created } = await ensureKey(context, actor, name);
    const path = keyPath(context, actor, name);
    return { actor, name, did: key.did, path, created: created || args.replace, replaced };
  },
  render: (result) => newKeyText(result.created ? "Made the key" : "There is already the key", result),
});
