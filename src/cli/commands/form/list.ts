import { columns, oneLine } from "#system";
import { findForms } from "#tasks";
import { command } from "../../args/command.ts";
import { FORM_FILTERS } from "../../args/form.ts";

export default command({
  meta: { description: "List saved forms, from every session's folder" },
  args: FORM_FILTERS,
  examples: ["baton form list --type checkpoint", "baton form list --bean k3x9"],
  run: async (args, context) => ({ forms: (await findForms(context, args)).map(({ text: _text, ...form }) => form) }),
  render: ({ forms }) =>
    columns(
      forms.map(({ at, type, path, session, name }) => [
        at,
        type,
        oneLine(path ?? `${session}/${name} (in the ledger)`),
      ]),
    ).join("\n") || "No form was found.",
});
