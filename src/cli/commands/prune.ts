import { shortId } from "#git";
import { columns, oneLine, parseDuration } from "#system";
import { type PruneItem, prune } from "#tasks";
import { command, flag, option } from "../args/command.ts";
import { textWhere } from "../args/values.ts";

const DEFAULT_AGE = "30d";

const age = textWhere(
  (value) => /^0[smhd]?$/.test(value) || parseDuration(value) !== undefined,
  "is not a duration such as 0, 24h or 30d",
);

export default command({
  meta: { description: "List what finished work has left behind, and with --yes remove it" },
  details:
    "That is old snapshots of ended work, the branches of landed beans, cloned inputs, and the temporary folders of killed commands. It never removes the only copy of unfinished work or of an open review. With --offline it looks only at this machine.",
  args: {
    yes: flag("Remove what it lists, here and on the remote"),
    "older-than": option(`Take a snapshot only if its work ended this long ago (default ${DEFAULT_AGE})`, {
      value: "DURATION",
      read: age,
    }),
  },
  examples: ["baton prune", "baton prune --older-than 7d --yes"],
  run: (args, context) =>
    prune(context, { remove: args.yes, olderThan: parseDuration(args["older-than"] ?? DEFAULT_AGE) ?? 0 }),
  render: ({ report: { prunable, removed, kept, local_only } }, _terminal, { yes }) =>
    [
      ...section("Removed:", removed),
      ...section(yes ? "Not removed:" : "With --yes, this removes:", prunable),
      ...(removed.length + prunable.length === 0 ? ["There is nothing to remove."] : []),
      ...section("Kept:", kept),
      ...(local_only ? ["Branches, and the remote's snapshots, were not looked at: that needs the remote."] : []),
    ].join("\n"),
  json: ({ report }) => ({ success: true, ...report }),
  failure: ({ failure }) => failure,
});

function section(heading: string, items: readonly PruneItem[]): string[] {
  const rows = items.map(({ kind, name, where, why }) =>
    [kind, kind === "snapshot" ? shortId(name) : name, where.join(", "), why].map(oneLine),
  );
  return rows.length === 0 ? [] : [heading, ...columns(rows).map((line) => `  ${line}`)];
}
