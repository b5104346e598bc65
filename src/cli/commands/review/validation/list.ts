import { CHECK_STATUSES } from "#review";
import { option } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { LIST_ARGS, readRevision } from "../../../args/review/flags.ts";
import { oneOf } from "../../../args/values.ts";
import { listOutput } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "List a revision's check results, measured and asserted" },
  schema: "validation-list",
  args: {
    ...LIST_ARGS,
    status: option(`Only those that are ${CHECK_STATUSES.join(", ")}`, {
      value: "STATUS",
      read: oneOf(CHECK_STATUSES),
    }),
  },
  examples: ["baton review validation list --include-body --pretty"],
  async run(args, { open, trust }) {
    const { revision, validations } = await open(readRevision(args));
    const items = validations.filter(({ payload }) => payload.status === (args.status ?? payload.status));
    const filters = { trackId: args.track, status: args.status, includeBody: args["include-body"] };
    return listOutput(items, { revision, trust, filters, key: "validationChecks", noun: "check result" });
  },
});
