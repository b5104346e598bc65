import { type FormType, type FormValues, formMarkdown } from "#forms";
import { topOrHere } from "#git";
import { type Context, withoutSecrets } from "#system";
import { fillCheckpoint, fillCompletion, fillReviewVerdict, fillTaskBrief, fillTestVerdict } from "#tasks";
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
    from: option("The bean to fill it from, or for a completion or a verdict, a revision", {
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
