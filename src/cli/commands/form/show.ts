import { BatonError } from "#system";
import { findForms } from "#tasks";
import { command } from "../../args/command.ts";
import { FORM_FILTERS } from "../../args/form.ts";

export default command({
  meta: { description: "Print a saved form: of those that match, the one of that very name, or else the newest" },
  args: FORM_FILTERS,
  examples: ["baton form show retry-uploads --type review-verdict"],
  async run(args, context) {
    const forms = await findForms(context, args);
    const form = forms.findLast(({ name }) => name === `${args.name}.md`) ?? forms.at(-1);
    if (form === undefined)
      throw new BatonError("NOT_FOUND", "no saved form matches", { hint: "`baton form list` shows them all" });
    if (forms.length > 1) context.progress.say(`${forms.length} forms match; this is ${form.session}/${form.name}.`);
    return form;
  },
  render: ({ text }, terminal) => terminal.markdown(text),
});
