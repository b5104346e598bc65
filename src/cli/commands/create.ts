import { openStore, PRIORITIES, STATUSES, TYPES } from "#beans";
import { topOrHere } from "#git";
import { HANDOFF_TAG } from "#relay/contract";
import { addBean } from "#tasks";
import { BODY_ARGS, readBody } from "../args/body.ts";
import { command, flag, listChoices, operands, option, options } from "../args/command.ts";
import { beanId, nonBlank, suggesting, text, uncheckedBeanId } from "../args/values.ts";
import { beanJson } from "../text/bean-json.ts";

export default command({
  meta: { description: "Create a bean" },
  args: {
    title: operands(
      { help: "The title; its words are joined by spaces", tool: "The title" },
      { required: false, joined: true },
    ),
    status: option(listChoices(STATUSES), { value: "STATUS", alias: "s", read: suggesting(STATUSES) }),
    type: option(listChoices(TYPES), { value: "TYPE", alias: "t", read: suggesting(TYPES) }),
    priority: option(listChoices(PRIORITIES), { value: "PRIORITY", alias: "p", read: suggesting(PRIORITIES) }),
    ...BODY_ARGS,
    tag: options("Add a tag", { value: "TAG", read: nonBlank }),
    parent: option("The milestone, epic or feature that it belongs to", { value: "ID", read: uncheckedBeanId }),
    blocking: options("A bean that waits for this one", { value: "ID", read: beanId }),
    "blocked-by": options("A bean that this one waits for", { value: "ID", read: beanId }),
    prefix: option("Begin the id with this, in place of the store's prefix", { value: "PREFIX", read: text }),
    handoff: flag("Start from a commented template of a contract, to fill in before `baton assign`"),
  },
  tool: { without: ["body-file", "prefix", "handoff", "blocking"] },
  examples: [
    'baton create "Retry failed uploads" -t bug -p high -d "A dropped connection loses the file."',
    'baton create "Document the retry limit" --tag docs --blocked-by k3x9',
  ],
  async run(args, context) {
    const store = openStore(context);
    let body = await readBody(args, context);
    if (args.handoff) {
      const { blankContract } = await import("../../relay/contract/blank.ts");
      body = blankContract(body, topOrHere(context.directory));
    }
    const tags = args.handoff ? [...args.tag, HANDOFF_TAG] : args.tag;
    const { status, type, priority, parent, blocking, prefix } = args;
    const links = { parent, blocking, blockedBy: args["blocked-by"] };
    const wanted = { title: args.title.join(" "), status, type, priority, tags, ...links, body, prefix };
    return { bean: await addBean(store, wanted), body };
  },
  render: ({ bean }) => `Created ${bean.id} ${bean.path}`,
  // The `beans` program echoes the priority and the body as they were given, not as they would be read back.
  json: ({ bean, body }, args) => ({
    success: true,
    bean: { ...beanJson(bean), priority: args.priority || undefined, body: body || undefined },
    message: "Bean created",
  }),
});
