import type { FormType, FormValues } from "../../../forms/types.ts";
import { formMarkdown } from "../../../forms/write.ts";
import { topOrHere } from "../../../git/locate.ts";
import type { Context } from "../../../system/context.ts";
import { withoutSecrets } from "../../../system/redact.ts";
import { command, option } from "../../args/command.ts";
import { nonBlank } from "../../args/values.ts";
import { TYPE } from "../../form/args.ts";
import { briefFrom, checkpointFrom, testVerdictFrom } from "../../form/from-bean.ts";
import { completionFrom, reviewVerdictFrom } from "../../form/from-revision.ts";

const FILLERS: Record<FormType, (input: string, context: Context) => Promise<FormValues>> = {
  "task-brief": briefFrom,
  checkpoint: checkpointFrom,
  completion: completionFrom,
  "review-verdict": reviewVerdictFrom,
  "test-verdict": testVerdictFrom,
};

export default command({
  meta: { description: "Print an empty form, or one filled from the record" },
  args: {
    type: TYPE,
    from: option("The bean to fill it from, or for a completion or review-verdict, the revision", {
      value: "ID",
      read: nonBlank,
    }),
  },
  examples: ["baton form new checkpoint", "baton form new task-brief --from k3x9"],
  async run({ type, from }, context) {
    const values = from === undefined ? {} : await FILLERS[type](from, context);
    const text = formMarkdown(type, values, { top: topOrHere(context.directory), blanks: from === undefined });
    return { type, text: withoutSecrets(text, context.progress) };
  },
  render: ({ text }) => text,
});
