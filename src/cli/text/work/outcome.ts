// What `work` prints at its end, and for `--dry-run`.
import { columns, oneLine, renderCommand } from "#system";
import { type OpenItem, REPORT_FILE, type WorkOutcome, type WorkPreview } from "#tasks";
import type { Terminal } from "../terminal.ts";

/** For `--help` and `--dry-run`. */
export const HOW_AGENT_IS_CALLED = [
  "The agent runs in the bean's own worktree, under BATON_HOME/work/, with the prompt on stdin and BATON_BEAN set.",
  "It edits the files there and exits, and Baton checks and commits them.",
  `To ask something, it writes a "Question: …" line and two or more "Option: LABEL: CONSEQUENCE" lines to ${REPORT_FILE}.`,
];

const BRANCHES_STAY = "Landed branches stay. `baton prune` lists them, and with --yes removes them.";

export function outcomeText({ landed, ready, stopped, waiting, run }: WorkOutcome, terminal: Terminal): string {
  if (run !== undefined) return terminal.markdown(run.document);
  const section = (heading: string, items: string[], gap: string): string[] =>
    items.length > 0 ? [`${terminal.paint("bold", `${heading} (${items.length})`)}\n${items.join(gap)}`] : [];
  const [needs, others] = [true, false].map((wanted) => waiting.filter(({ needs_person }) => needs_person === wanted));
  const card = (item: OpenItem): string => itemText(item, terminal);
  const rows = (items: readonly OpenItem[] = []): string[] =>
    columns(items.map(({ id, title, reason }) => [id, title, reason].map(oneLine)));
  const sections = [
    ...section(
      "LANDED",
      columns(
        landed.map(({ id, title, target }) =>
          [id, title, target ? `on ${target}` : "closed on its branch"].map(oneLine),
        ),
      ),
      "\n",
    ),
    ...(landed.some(({ target }) => target) ? [terminal.paint("dim", BRANCHES_STAY)] : []),
    ...section("READY", ready.map(card), "\n\n"),
    ...section("NEEDS SOMEONE", [...stopped, ...(needs ?? [])].map(card), "\n\n"),
    ...section("WAITING", rows(others), "\n"),
  ];
  return sections.join("\n\n") || "Nothing is left to do. `baton status` shows what others hold.";
}

function itemText({ id, title, reason, next, commands, log, needs_person }: OpenItem, { paint }: Terminal): string {
  const lines = [
    oneLine(reason),
    `next: ${oneLine(next)}`,
    ...commands.map((command) => `  ${paint("cyan", command)}`),
    ...(log && needs_person ? [paint("dim", `log: ${log}`)] : []),
  ];
  return [`${paint("bold", oneLine(id))}  ${oneLine(title)}`, ...lines.map((line) => `  ${line}`)].join("\n");
}

export function previewText({ order, waiting }: WorkPreview, terminal: Terminal): string {
  const beans = order.map(({ id, title, after, steps, setup, agent, checks }, index) => {
    const rows = [
      ["does", steps.join(", ")],
      ...(after.length > 0 ? [["after", after.join(", ")]] : []),
      ...(setup ? [["set-up", setup]] : []),
      ...(agent ? [["agent", renderCommand({ words: agent })]] : []),
      ...checks.map((check) => ["check", check]),
    ];
    const lines = columns(rows.map((row) => row.map(oneLine))).map((line) => `   ${line}`);
    return [`${index + 1}. ${terminal.paint("bold", oneLine(id))}  ${oneLine(title)}`, ...lines].join("\n");
  });
  const rest = waiting.length > 0 ? [outcomeText({ landed: [], ready: [], stopped: [], waiting }, terminal)] : [];
  const call = order.some(({ agent }) => agent) ? [HOW_AGENT_IS_CALLED.join("\n")] : [];
  return [...beans, ...call, ...rest].join("\n\n") || "Nothing is free.";
}
