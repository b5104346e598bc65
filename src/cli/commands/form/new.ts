import type { FormType, FormValues } from "../../../forms/types.ts";
import { formMarkdown } from "../../../forms/write.ts";
import { topOrHere } from "../../../git/locate.ts";
import type { Context } from "../../../system/context.ts";
import { withoutSecrets } from "../../../system/redact.ts";
import { fillCheckpoint, fillTaskBrief, fillTestVerdict } from "../../../tasks/forms/from-bean.ts";
import { fillCompletion, fillReviewVerdict } from "../../../tasks/forms/from-revision.ts";
import { command, option } from "../../args/command.ts";
import { FORM_TYPE } from "../../args/form.ts";
import { nonBlank } from "../../args/values.ts";

const FILLERS: Record<FormType, (input: string, context: Context) => Promise<FormValues>> = {
  "task-brief": fillTaskBrief,
  checkpoint: fillCheckpoint,
  completion: fillCompletion,
  "review-verdict": fillReviewVerdict,
  "test-verdict": fillTestVerdict,
};

export default command({
  meta: { description: "Print an empty form, or one filled from the record" },
  args: {
    type: FORM_TYPE,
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
