import { observationView } from "../../../../review/view.ts";
import { option, options } from "../../../args/command.ts";
import { filePath, nonBlank } from "../../../args/values.ts";
import { LIST_ARGS } from "../../../review/args.ts";
import { reviewCommand } from "../../../review/command.ts";
import { listFacts } from "../../../review/listing.ts";
import { observationText } from "../../../review/text.ts";

export default reviewCommand({
  meta: { description: "List a revision's observations" },
  schema: "observation-list",
  args: {
    ...LIST_ARGS,
    file: option("Only those on this file", { value: "PATH", read: filePath }),
    tag: options("Only those with this tag", { value: "TAG", read: nonBlank }),
  },
  examples: ["baton review observation list --track agent:codex-41 --include-body --pretty"],
  async run(args, session) {
    const review = await session.open(args.revision);
    return listFacts(session, review, {
      name: "observations",
      noun: "observation",
      view: observationView,
      text: observationText,
      items: review.observations.filter(({ payload }) => args.tag.every((tag) => payload.tags.includes(tag))),
      filters: { trackId: args.track, file: args.file, tags: args.tag, includeBody: args["include-body"] },
    });
  },
});
