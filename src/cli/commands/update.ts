import { type BeanUpdate, type BodyChange, openStore, PRIORITIES, STATUSES, TYPES } from "#beans";
import { BatonError, usageError } from "#system";
import { changeBean } from "#tasks";
import { BODY_ARGS, decodeInline, readBody, readBodyFlag } from "../args/body.ts";
import {
  type ArgumentValues,
  command,
  flag,
  type Invocation,
  listChoices,
  option,
  options,
  orStdin,
} from "../args/command.ts";
import { atMostOne, isGiven } from "../args/exclusive.ts";
import { ID } from "../args/relay.ts";
import { beanId, escapedText, nonBlank, suggesting, text, uncheckedBeanId } from "../args/values.ts";
import { beanJson } from "../text/bean-json.ts";

const ARGS = {
  id: ID,
  status: option(listChoices(STATUSES), { value: "STATUS", alias: "s", read: suggesting(STATUSES) }),
  type: option(listChoices(TYPES), { value: "TYPE", alias: "t", read: suggesting(TYPES) }),
  priority: option(listChoices(PRIORITIES, "empty clears it"), {
    value: "PRIORITY",
    alias: "p",
    read: suggesting(PRIORITIES),
  }),
  title: option("A new title; the file keeps its name", { value: "TEXT", read: text }),
  order: option("Text that sorts it among the beans of its status; empty clears it", { value: "KEY", read: text }),
  ...BODY_ARGS,
  "body-replace-old": options("Text that occurs exactly once in the body", { value: "TEXT", read: escapedText }),
  "body-replace-new": options("What to put in its place", { value: "TEXT", read: escapedText }),
  "body-append": option(orStdin("Add a paragraph to the body"), { value: "TEXT", read: escapedText }),
  parent: option("The milestone, epic or feature that it belongs to", { value: "ID", read: uncheckedBeanId }),
  "remove-parent": flag("Take its parent away"),
  blocking: options("Add a bean that waits for this one", { value: "ID", read: beanId }),
  "remove-blocking": options("Remove a bean that waits for this one", { value: "ID", read: beanId }),
  "blocked-by": options("Add a bean that this one waits for", { value: "ID", read: beanId }),
  "remove-blocked-by": options("Remove a bean that this one waits for", { value: "ID", read: beanId }),
  tag: options("Add a tag", { value: "TAG", read: nonBlank }),
  "remove-tag": options("Remove a tag", { value: "TAG", read: nonBlank }),
  "if-match": option("Refuse unless the bean still has this etag", { value: "ETAG", read: nonBlank }),
};

export default command({
  meta: { description: "Change a bean" },
  details:
    "Only the lines that you ask for change, and updated_at. Several replacements are made in order, each in the result of the one before; if one fails, nothing is saved. --body-append comes last. The etag is the FNV-1a 64 of the file's bytes.",
  args: ARGS,
  tool: {
    without: ["body-file", "blocking", "remove-blocking", "remove-parent", "order"],
    single: ["body-replace-old", "body-replace-new"],
  },
  examples: [
    "baton update k3x9 -s in-progress --tag backend",
    'baton update k3x9 --body-replace-old "- [ ] Add a test" --body-replace-new "- [x] Add a test"',
    'baton update k3x9 --body-append "It also happens behind a proxy."',
  ],
  async run(args, context) {
    const store = openStore(context);
    return { bean: await changeBean(store, await readUpdate(args, context)) };
  },
  render: ({ bean }) => `Updated ${bean.id} ${bean.path}`,
  json: ({ bean }, args) => ({
    success: true,
    bean: { ...beanJson(bean), ...(args.priority === "" && { priority: undefined }) },
    message: "Bean updated",
  }),
});

async function readUpdate(args: ArgumentValues<typeof ARGS>, context: Invocation): Promise<BeanUpdate> {
  const { id, "if-match": ifMatch, ...changes } = args;
  if (!Object.values(changes).some(isGiven)) {
    throw new BatonError("VALIDATION_ERROR", `no change to ${id} was given`, {
      hint: "`baton update --help` lists what can be changed",
    });
  }
  atMostOne(args, ["parent", "remove-parent"]);
  return {
    id,
    ifMatch,
    title: args.title,
    status: args.status,
    type: args.type,
    priority: args.priority,
    order: args.order,
    parent: args["remove-parent"] ? "" : args.parent,
    tags: { add: args.tag, remove: args["remove-tag"] },
    blocking: { add: args.blocking, remove: args["remove-blocking"] },
    blockedBy: { add: args["blocked-by"], remove: args["remove-blocked-by"] },
    body: await readBodyChange(args, context),
  };
}

async function readBodyChange(args: ArgumentValues<typeof ARGS>, context: Invocation): Promise<BodyChange> {
  atMostOne(args, ["body", "body-file", "body-replace-old"]);
  atMostOne(args, ["body", "body-file", "body-append"]);
  const { "body-replace-old": olds, "body-replace-new": news } = args;
  if (olds.length !== news.length) {
    const hint = 'give both for each replacement; --body-replace-new "" deletes the text';
    throw usageError("--body-replace-old and --body-replace-new go together", hint);
  }
  return {
    text: await readBody(args, context),
    replace: olds.map((old, index) => ({ old: decodeInline(old), new: decodeInline(news[index] ?? "") })),
    append: await readBodyFlag(args["body-append"], context),
  };
}
