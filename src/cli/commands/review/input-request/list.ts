import { MODES } from "../../../../review/events.ts";
import { requestView } from "../../../../review/view.ts";
import { option } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { LIST_ARGS } from "../../../args/review/flags.ts";
import { filePath, oneOf } from "../../../args/values.ts";
import { requestText } from "../../../text/review/events.ts";
import { listFacts } from "../../../text/review/output.ts";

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
