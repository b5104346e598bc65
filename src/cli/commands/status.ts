import { parseDuration, parseTime } from "#system";
import { loadStatus } from "#tasks";
import { command, option, optionalOperand } from "../args/command.ts";
import { beanId, due } from "../args/values.ts";
import { statusJson, statusText } from "../text/status.ts";

export default command({
  meta: { description: "Show what needs you, with the command to type, then what is moving, and what has landed" },
  details:
    "It covers relays, work left unfinished, runs that wait, and revisions under review. Without the remote, it shows what is known here.",
  args: {
    id: optionalOperand("Only this bean, with its items and exceptions; or this epic, with its tree", beanId),
    since: option(
      {
        help: "Show what has landed since this time, or this long ago; by default 24h",
        tool: "For what has landed: 24h",
      },
      { value: "WHEN", read: due },
    ),
  },
  tool: { readOnly: true },
  examples: ["baton status", "baton status k3x9", "baton status --since 7d"],
  run({ id, since = "24h" }, context) {
    const from = parseTime(since) ?? new Date(Math.max(0, context.now().getTime() - (parseDuration(since) ?? 0)));
    return loadStatus(context, { input: id, since: from });
  },
  render: (report, terminal, { id, since }) =>
    statusText(report, terminal, {
      detailed: id !== undefined && report.epic?.hasRelay !== false,
      allLanded: since !== undefined,
    }),
  json: statusJson,
});
