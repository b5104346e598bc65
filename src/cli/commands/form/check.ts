import { FORMS } from "#forms";
import { command } from "../../args/command.ts";
import { FORM_ARGS, readGivenForm } from "../../args/form.ts";

export default command({
  meta: { description: "Validate a form, naming each line at fault" },
  args: FORM_ARGS,
  examples: ["baton form check review-verdict verdict.md"],
  async run(args, context) {
    const { type, values, warnings } = await readGivenForm(args, context);
    return { type, fields: values, warnings };
  },
  render: ({ type }) => `The ${FORMS[type].title} is valid.`,
});
