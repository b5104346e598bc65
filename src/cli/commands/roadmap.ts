import { type Bean, buildRoadmap, openStore, type RoadmapGroup, STATUSES } from "#beans";
import { topOrHere } from "#git";
import { inline, plainText, topBlocks } from "#markdown";
import { authoredBody } from "#relay/contract";
import { fillTemplate, truncate } from "#system";
import { loadBeans } from "#tasks";
import roadmapText from "../../../templates/roadmap.md" with { type: "text" };
import { command, flag, option, options } from "../args/command.ts";
import { suggesting, text } from "../args/values.ts";
import { beanJson } from "../text/bean-json.ts";

export default command({
  meta: { description: "Print the milestones and epics, with their open work, as markdown" },
  args: {
    "include-done": flag("Also list completed and scrapped work"),
    status: options("Only milestones with this status", { value: "STATUS", read: suggesting(STATUSES) }),
    "no-status": options("No milestones with this status", { value: "STATUS", read: suggesting(STATUSES) }),
    "no-links": flag("Print ids without links to their files"),
    "link-prefix": option("What links begin with; by default, the route to the store", { value: "URL", read: text }),
  },
  examples: ["baton roadmap", "baton roadmap --no-status completed --no-links"],
  async run(args, context) {
    const store = openStore(context);
    const roadmap = buildRoadmap((await loadBeans(context, store, { etags: context.json })).beans, {
      includeDone: args["include-done"],
      status: { anyOf: args.status, noneOf: args["no-status"] },
    });
    return { ...roadmap, prefix: args["link-prefix"] || store.displayRoot, top: topOrHere(context.directory) };
  },
  render({ milestones, unscheduled, prefix, top }, _terminal, args) {
    const item = (bean: Bean): object => templateValues(bean, args["no-links"] ? undefined : prefix);
    const values = ({ epics, other }: RoadmapGroup): object => ({
      epics: epics.map(({ epic, items }) => ({ ...item(epic), items: items.map(item) })),
      other: other.map(item),
    });
    const groups = [
      ...milestones.map((group) => ({ heading: true, milestone: item(group.milestone), ...values(group) })),
      ...(unscheduled ? [{ heading: milestones.length > 0, ...values(unscheduled) }] : []),
    ];
    return fillTemplate({ name: "roadmap.md", text: roadmapText }, { groups }, top);
  },
  json: ({ milestones, unscheduled }) => ({
    milestones: milestones.map((group) => ({ milestone: beanJson(group.milestone), ...groupJson(group) })),
    unscheduled: unscheduled && groupJson(unscheduled),
  }),
});

function templateValues({ id, path, standing, document: { fields, body } }: Bean, prefix: string | undefined): object {
  const route = path.split("/").map((part) => encodeURIComponent(part).replaceAll("(", "%28").replaceAll(")", "%29"));
  const target = `${prefix?.replace(/(?<=[^/])$/, "/").replaceAll(" ", "%20")}${route.join("/")}`;
  const lead =
    ["milestone", "epic"].includes(fields.type) &&
    topBlocks(authoredBody(body)).find(({ type }) => type === "paragraph");
  return {
    title: escapeInline(fields.title),
    type: escapeInline(fields.type),
    link: prefix === undefined || standing?.isElsewhere ? escapeInline(id) : `[${escapeInline(id)}](${target})`,
    summary: lead ? escapeInline(truncate(plainText(lead), 200)) : "",
  };
}

/** A title must not turn into a link, an image or an HTML tag. */
function escapeInline(words: string): string {
  return inline(words).replaceAll("](", "]\\(");
}

function groupJson({ epics, other }: RoadmapGroup): object {
  const all = (beans: readonly Bean[]): unknown[] => beans.map((bean) => beanJson(bean));
  return {
    epics: epics.length > 0 ? epics.map(({ epic, items }) => ({ epic: beanJson(epic), items: all(items) })) : undefined,
    other: other.length > 0 ? all(other) : undefined,
  };
}
