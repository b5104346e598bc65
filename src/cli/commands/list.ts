import {
  candidateIds,
  filterBeans,
  openStore,
  PRIORITIES,
  readyBeans,
  SORT_NAMES,
  STATUSES,
  sortBeans,
  TYPES,
} from "#beans";
import { oneLine } from "#system";
import { loadBeans } from "#tasks";
import { command, flag, option, options } from "../args/command.ts";
import { atMostOne } from "../args/exclusive.ts";
import { count, suggesting, text, uncheckedBeanId } from "../args/values.ts";
import { beanRows } from "../text/bean.ts";
import { beanJson } from "../text/bean-json.ts";

export default command({
  meta: { description: "List beans" },
  details:
    "A bean must pass every flag; a repeated flag passes any of its values. Closed and archived beans are listed too, and so are assigned ones whose files are on other branches. A relay, as this clone last saw it, outranks the status in the file. A terminal gets a tree, and a pipe one line for each bean.",
  args: {
    status: options("With this status", { value: "STATUS", alias: "s", read: suggesting(STATUSES) }),
    "no-status": options("Without this status", { value: "STATUS", read: suggesting(STATUSES) }),
    type: options("Of this type", { value: "TYPE", alias: "t", read: suggesting(TYPES) }),
    "no-type": options("Not of this type", { value: "TYPE", read: suggesting(TYPES) }),
    priority: options("With this priority", { value: "PRIORITY", alias: "p", read: suggesting(PRIORITIES) }),
    "no-priority": options("Without this priority", { value: "PRIORITY", read: suggesting(PRIORITIES) }),
    tag: options("With this tag", { value: "TAG", read: text }),
    "no-tag": options("Without this tag", { value: "TAG", read: text }),
    parent: option("The children of this bean", { value: "ID", read: uncheckedBeanId }),
    "has-parent": flag("With a parent"),
    "no-parent": flag("Without a parent"),
    "has-blocking": flag("With a `blocking` list"),
    "no-blocking": flag("Without a `blocking` list"),
    "is-blocked": flag("Waiting for an open bean, itself or through an ancestor"),
    ready: flag("Free to start: not blocked, assigned elsewhere, in progress, a draft, closed or under a closed bean"),
    search: option('With all these words in its id, title or body; "a phrase", title:WORD and body:WORD narrow', {
      value: "TEXT",
      alias: "S",
      read: text,
    }),
    sort: option(`Order by one of ${SORT_NAMES.join(", ")}`, { value: "KEY", read: suggesting(SORT_NAMES) }),
    limit: option(
      {
        help: "Only the first N, and on stderr how many were left out",
        tool: "Only the first N. Give it in a large store",
      },
      { value: "N", read: count },
    ),
    quiet: flag("Print only the ids", "q"),
    full: flag("Include the bodies in JSON"),
  },
  tool: {
    readOnly: true,
    without: [
      "no-type",
      "priority",
      "no-priority",
      "no-tag",
      "has-parent",
      "no-parent",
      "has-blocking",
      "no-blocking",
      "is-blocked",
      "quiet",
      "full",
    ],
  },
  examples: [
    "baton list --ready --limit 10",
    'baton list -S "title:upload retry"',
    "baton list -t bug --no-status completed --sort priority",
  ],
  async run(args, context) {
    atMostOne(args, ["ready", "is-blocked"]);
    const store = openStore(context);
    const files = await loadBeans(context, store, { bodies: args.full || Boolean(args.search), etags: context.json });
    if (args.sort && !SORT_NAMES.includes(args.sort)) {
      context.progress.warn(`--sort "${args.sort}" is not one of ${SORT_NAMES.join(", ")}; using the default order`);
    }
    const commaList = [...args.status, ...args.type, ...args.priority].find((value) => value.includes(","));
    if (commaList) context.progress.warn(`"${commaList}" is taken as one value; repeat the flag for each`);
    const candidates = args.ready ? { ...files, beans: [...readyBeans(files)] } : files;
    const beans = filterBeans(candidates, {
      status: { anyOf: args.status, noneOf: args["no-status"] },
      type: { anyOf: args.type, noneOf: args["no-type"] },
      priority: { anyOf: args.priority, noneOf: args["no-priority"] },
      tags: { anyOf: args.tag, noneOf: args["no-tag"] },
      parent: args.parent ? candidateIds(args.parent, store.prefix) : undefined,
      hasParent: args["has-parent"],
      noParent: args["no-parent"],
      hasBlocking: args["has-blocking"],
      noBlocking: args["no-blocking"],
      blocked: args["is-blocked"],
      search: args.search,
    });
    const shown = sortBeans(beans, args.sort).slice(0, args.limit);
    if (shown.length < beans.length)
      context.progress.say(
        `Left out ${beans.length - shown.length} of ${beans.length} beans; raise the limit, or filter.`,
      );
    return { beans: shown, all: files.beans };
  },
  async render({ beans, all }, terminal, args) {
    if (args.quiet) return beans.map((bean) => oneLine(bean.id)).join("\n");
    if (beans.length === 0) return "No beans found.";
    if (!terminal.interactive) return beanRows(beans);
    return (await import("../text/bean-tree.ts")).beanTree(sortBeans(all, args.sort), new Set(beans), terminal);
  },
  json: ({ beans }, args) => beans.map((bean) => beanJson(bean, { body: args.full })),
});
