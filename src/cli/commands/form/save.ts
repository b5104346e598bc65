import { basename } from "node:path";
import { DEFAULT_SESSION, formMarkdown, recordedBriefs, recordForm, saveForm } from "#forms";
import { topOrHere } from "#git";
import { openLedger } from "#ledger";
import { redact } from "#system";
import { currentActor, findBeanAnywhere } from "#tasks";
import { command, option } from "../../args/command.ts";
import { FORM_ARGS, readGivenForm } from "../../args/form.ts";
import { beanId, nonBlank } from "../../args/values.ts";

export default command({
  meta: { description: "Validate a form, save it, and print its path" },
  details:
    "Saving the same content again changes nothing. Different content replaces the file, and the earlier one is kept beside it.",
  args: {
    ...FORM_ARGS,
    session: option("The folder; by default, BATON_SESSION_ID, or else `default`", { value: "ID", read: nonBlank }),
    slug: option("By default, that of the folder's newest Task Brief, or for another Goal, made from that", {
      value: "SLUG",
      read: nonBlank,
    }),
    cycle: option("The loop's cycle, such as d0, which is added to the slug", { value: "CYCLE", read: nonBlank }),
    bean: option("Also record it in the ledger, for this bean", { value: "ID", read: beanId }),
  },
  examples: [
    "baton form save task-brief brief.md --session s42",
    "baton form save checkpoint - --cycle i1 --bean k3x9",
  ],
  async run(args, context) {
    const { type, values, warnings, parent } = await readGivenForm(args, context);
    const anchor =
      args.bean === undefined
        ? undefined
        : { bean: await findBeanAnywhere(context, args.bean), ledger: await openLedger(context) };
    const text = formMarkdown(type, values, { top: topOrHere(context.directory) });
    const session = args.session ?? context.settings.session ?? DEFAULT_SESSION;
    const fallback = values.Goal ?? (anchor && redact(anchor.bean.document.fields.title).text);
    const saved = await saveForm(context, {
      type,
      text,
      session,
      slug: args.slug,
      cycle: args.cycle,
      fallback,
      parent,
      recorded: anchor && (await recordedBriefs(anchor.ledger, { bean: anchor.bean.id, session })),
    });
    if (saved.kept) context.progress.say(`The earlier version is kept as ${saved.kept}`);
    const payload = { form: type, session, slug: saved.slug, name: basename(saved.path), text };
    const event =
      anchor &&
      (await recordForm(anchor.ledger, { bean: anchor.bean.id, actor: await currentActor(anchor.ledger) }, payload));
    return { ...saved, type, session, warnings, event };
  },
  render: ({ path }) => path,
});
