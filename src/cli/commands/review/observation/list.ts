import { observationView } from "../../../../review/view.ts";
import { option, options } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { LIST_ARGS } from "../../../args/review/flags.ts";
import { filePath, nonBlank } from "../../../args/values.ts";
import { observationText } from "../../../text/review/events.ts";
import { listFacts } from "../../../text/review/output.ts";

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
