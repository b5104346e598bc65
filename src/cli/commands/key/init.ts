import { shortActor } from "../../../identity/actor-id.ts";
import { ensureKey, keyPath } from "../../../identity/keys.ts";
import { shellWord } from "../../../system/text.ts";
import { command } from "../../command.ts";
import { keyActor } from "../../key-actor.ts";

export default command({
  summary: "Make a signing key for the acting person or agent",
  description: "An agent gets one at its first write. A key that exists is never replaced.",
  args: {},
  examples: ["baton key init"],
  async run(_args, context) {
    const actor = await keyActor(context);
    const { key, created } = await ensureKey(context, actor);
    return { actor, did: key.did, path: keyPath(context, actor), created };
  },
  render: ({ actor, did, created }) =>
    [
      `${created ? "Made the key" : "There is already the key"} ${did} for ${shortActor(actor)}.`,
      `Next: baton key enroll --as ${shellWord(shortActor(actor))}`,
    ].join("\n"),
});
