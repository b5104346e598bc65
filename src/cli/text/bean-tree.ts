// `list` for a terminal.
import type { Bean } from "#beans";
import { fitWidth, oneLine, padWidth } from "#system";
import { shownStatus, statusStyle } from "./bean.ts";
import type { Style, Terminal } from "./terminal.ts";

interface TreeRow {
  bean: Bean;
  /** The box-drawing characters in front of its id. */
  branch: string;
}

const TYPE_STYLES = new Map<string, Style>([
  ["milestone", "cyan"],
  ["epic", "magenta"],
  ["bug", "red"],
  ["feature", "green"],
]);
const PRIORITY_MARKS = new Map([
  ["critical", "!! "],
  ["high", "! "],
  ["low", "↓ "],
  ["deferred", "↓↓ "],
]);
const MAX_INDENT_DEPTH = 8;

/** The `chosen` beans in the order of `all`, each under its parent. An ancestor that was not chosen is dimmed, and in brackets. */
export function beanTree(all: readonly Bean[], chosen: ReadonlySet<Bean>, terminal: Terminal): string {
  const rows = treeRows(all, chosen).map(({ bean, branch }) => ({
    bean,
    cells: [branch + oneLine(bean.id), oneLine(shownStatus(bean)), oneLine(bean.document.fields.type)],
  }));
  const widths = [0, 1, 2].map((column) =>
    rows.reduce((widest, { cells }) => Math.max(widest, Bun.stringWidth(cells[column] ?? "")), 0),
  );
  const room = (): number => terminal.width - widths.reduce((sum, width) => sum + width + 2, 0);
  // In a narrow window, drop the type column and then the status column, to leave room for the title.
  while (widths.length > 1 && room() < (widths.length === 3 ? 24 : 10)) widths.pop();
  widths[0] = Math.min(widths[0] ?? 0, terminal.width);
  return rows
    .map(({ bean, cells }) => {
      const { title, type, priority, tags } = bean.document.fields;
      const styles = ["bold" as const, statusStyle(bean), TYPE_STYLES.get(type) ?? "blue"];
      const paint = (style: Style | undefined, text: string): string =>
        style === undefined && chosen.has(bean)
          ? text
          : terminal.paint(chosen.has(bean) && style ? style : "dim", text);
      const words = fitWidth(
        chosen.has(bean) ? `${PRIORITY_MARKS.get(priority) ?? ""}${oneLine(title)}` : `(${oneLine(title)})`,
        room(),
      );
      const labels = fitWidth(tags.map((tag) => ` #${oneLine(tag)}`).join(""), room() - Bun.stringWidth(words));
      return [
        ...widths.map((width, column) => paint(styles[column], padWidth(fitWidth(cells[column] ?? "", width), width))),
        ...(room() > 0 ? [paint(undefined, words) + paint("dim", labels)] : []),
      ].join("  ");
    })
    .join("\n");
}

function treeRows(all: readonly Bean[], chosen: ReadonlySet<Bean>): TreeRow[] {
  const byId = new Map(all.map((bean) => [bean.id, bean]));
  const parentOf = (bean: Bean): Bean | undefined => byId.get(bean.document.fields.parent);
  const unplaced = new Set(chosen);
  for (const bean of unplaced) unplaced.add(parentOf(bean) ?? bean);
  const shown = all.filter((bean) => unplaced.has(bean));
  const children = Map.groupBy(shown, parentOf);
  const rows: TreeRow[] = [];
  // Beans whose parents form a cycle have no root, so whichever of them comes first is made one.
  for (const root of [...(children.get(undefined) ?? []), ...shown]) {
    const stack = unplaced.delete(root) ? [{ bean: root, branch: "", below: "", depth: 0 }] : [];
    for (let row = stack.pop(); row !== undefined; row = stack.pop()) {
      rows.push(row);
      const { below, depth } = row;
      const next = (children.get(row.bean) ?? []).filter((child) => unplaced.delete(child)).toReversed();
      for (const [index, bean] of next.entries()) {
        const rail = depth >= MAX_INDENT_DEPTH ? "" : index === 0 ? "   " : "│  ";
        stack.push({ bean, branch: below + (index === 0 ? "└─ " : "├─ "), below: below + rail, depth: depth + 1 });
      }
    }
  }
  return rows;
}
