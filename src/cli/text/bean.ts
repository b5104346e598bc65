import { type Bean, beanTimes, statusOf } from "#beans";
import { shortActor } from "#identity";
import { columns, oneLine } from "#system";
import type { Style, Terminal } from "./terminal.ts";

const STATUS_STYLES = new Map<string, Style>([
  ["in-progress", "yellow"],
  ["todo", "green"],
  ["draft", "blue"],
  ["completed", "dim"],
  ["scrapped", "dim"],
]);

/** One line for each bean. */
export function beanRows(beans: readonly Bean[]): string {
  const rows = beans.map((bean) => {
    const { type, priority, title, tags } = bean.document.fields;
    const labelled = [title, ...tags.map((tag) => `#${tag}`)].join(" ");
    return [bean.id, shownStatus(bean), type, priority, labelled].map(oneLine);
  });
  return columns(rows).join("\n");
}

/** The title, the fields that have a value, the body, and what notes have amended. */
export function beanPage(bean: Bean, terminal: Terminal): string {
  const { fields, body } = bean.document;
  const { created = "", updated = "" } = beanTimes(bean);
  const { standing } = bean;
  const relay =
    standing?.label === standing?.relay?.state || standing?.relay?.stopped_run ? standing?.relay : undefined;
  const facts = Object.entries({
    status: shownStatus(bean),
    holder: relay?.holder ? shortActor(relay.holder) : "",
    branch: relay?.branch ?? "",
    type: fields.type,
    priority: fields.priority,
    tags: fields.tags.join(", "),
    parent: fields.parent,
    blocking: fields.blocking.join(", "),
    "blocked by": fields.blocked_by.join(", "),
    created,
    updated,
    file: bean.path,
  }).filter(([, value]) => value !== "");
  const heading = terminal.paint("bold", `${oneLine(bean.id)}  ${oneLine(fields.title)}`.trimEnd());
  const table = facts.map(
    ([name, value]) =>
      terminal.paint("dim", name.padEnd(12)) +
      (name === "status" ? terminal.paint(statusStyle(bean), oneLine(value)) : oneLine(value)),
  );
  const page = [heading, ...table, "", terminal.markdown(body.replace(/^\n+/, ""))].join("\n").trimEnd();
  return [page, ...amendmentLines(bean, terminal)].join("\n");
}

/** A note does not change the bean's file. */
function amendmentLines({ id, standing }: Bean, terminal: Terminal): string[] {
  const amended = standing?.relay?.amended;
  if (amended === undefined) return [];
  const heading = `Amended by notes, which \`baton log ${oneLine(id)}\` shows. These terms win over the text above:`;
  return ["", terminal.paint("yellow", heading), ...amended.map((term) => `  ${oneLine(term)}`)];
}

export function statusStyle(bean: Bean): Style {
  return (bean.document.conflictLine === undefined && STATUS_STYLES.get(statusOf(bean))) || "red";
}

export function shownStatus({ document, standing }: Bean): string {
  return document.conflictLine === undefined ? (standing?.label ?? document.fields.status) : "conflicted";
}
