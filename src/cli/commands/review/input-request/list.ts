import { allRequests, MODES } from "#review";
import { option } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { LIST_ARGS, readRevision } from "../../../args/review/flags.ts";
import { filePath, oneOf } from "../../../args/values.ts";
import { listOutput } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "List the input requests of a revision and of those that it supersedes" },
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
  async run({ status = "open", mode, ...args }, { open, trust }) {
    const review = await open(readRevision(args));
    const { revision } = review;
    const items = allRequests(review).filter(
      (each) => [each.status, "all"].includes(status) && each.payload.mode === (mode ?? each.payload.mode),
    );
    const filters = { trackId: args.track, status, mode, file: args.file, includeBody: args["include-body"] };
    return listOutput(items, { revision, trust, filters, key: "inputRequests", noun: "such request" });
  },
});
