import { MODES } from "../../../../review/events.ts";
import { requestView } from "../../../../review/view.ts";
import { option } from "../../../args/command.ts";
import { filePath, oneOf } from "../../../args/values.ts";
import { LIST_ARGS } from "../../../review/args.ts";
import { reviewCommand } from "../../../review/command.ts";
import { listFacts } from "../../../review/listing.ts";
import { requestText } from "../../../review/text.ts";

export default reviewCommand({
  meta: { description: "List a revision's input requests" },
  schema: "input-request-list",
  args: {
    ...LIST_ARGS,
    status: option("responded, ambiguous or all; by default, open", {
      value: "STATUS",
      read: oneOf(["open", "responded", "ambiguous", "all"]),
    }),
    mode: option("Only operative or advisory ones", { value: "MODE", read: oneOf(MODES) }),
    file: option("Only those on this file", { value: "PATH", read: filePath }),
  },
  examples: ["baton review input-request list --status all --pretty"],
  async run({ status = "open", mode, ...args }, session) {
    const review = await session.open(args.revision);
    return listFacts(session, review, {
      name: "inputRequests",
      noun: "such request",
      view: requestView,
      text: requestText,
      items: review.requests.filter(
        (each) => [each.status, "all"].includes(status) && each.payload.mode === (mode ?? each.payload.mode),
      ),
      filters: { trackId: args.track, status, mode, file: args.file, includeBody: args["include-body"] },
    });
  },
});
