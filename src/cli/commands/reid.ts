import { resolve } from "node:path";
import { displayPath, openStore, reidentify } from "#beans";
import { guardReid } from "#relay/acts";
import { HANDOFF_TAG, READY_TAG } from "#relay/contract";
import { realPath, shellWord, slashPath } from "#system";
import { command, operand } from "../args/command.ts";
import { filePath } from "../args/values.ts";

export default command({
  meta: { description: "Give a duplicate a new id and scrap it, with a pointer to the original" },
  details: "It changes the working tree only, and deletes nothing.",
  args: { path: operand("The duplicate's file", filePath) },
  examples: ["baton reid beans/demo-k3x9--seed-the-cache.md"],
  async run(args, context) {
    const store = openStore(context);
    const before = slashPath(store.root, realPath(resolve(context.directory, args.path)));
    const result = await reidentify(store, before, {
      now: context.now,
      random: context.random,
      dropTags: [HANDOFF_TAG, READY_TAG],
      guard: (duplicate) => guardReid(context, duplicate),
    });
    return { ...result, files: [before, result.path].map((path) => displayPath(store, path)) };
  },
  render({ id, original, files: [before = "", after = ""] }) {
    const commit = `git commit -m ${shellWord(`Scrap a duplicate of ${original.id}`)} -- ${shellWord(before)} ${shellWord(after)}`;
    return `${after} is now ${id}, scrapped as a duplicate of ${original.id}.\nIf the duplicate was pushed: git add -- ${shellWord(after)} && ${commit} && git push`;
  },
});
