import { option, options } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { LIST_ARGS, readRevision } from "../../../args/review/flags.ts";
import { filePath, nonBlank } from "../../../args/values.ts";
import { listOutput } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "List a revision's observations" },
  schema: "observation-list",
  args: {
    ...LIST_ARGS,
    file: option("Only those on this file", { value: "PATH", read: filePath }),
    tag: options("Only those with this tag", { value: "TAG", read: nonBlank }),
  },
  examples: ["baton review observation list k3x9 --include-body --pretty"],
  async run(args, { open, trust }) {
    const { revision, observations } = await open(readRevision(args));
    const items = observations.filter(({ payload }) => args.tag.every((tag) => payload.tags.includes(tag)));
    const filters = { trackId: args.track, file: args.file, tags: args.tag, includeBody: args["include-body"] };
    return listOutput(items, { revision, trust, filters, key: "observations", noun: "observation" });
  },
});
