import { usageError } from "#system";
import { installSetup, removeSetup, SETUP_TARGETS } from "#tasks";
import { command, flag, listChoices, operand, option } from "../args/command.ts";
import { atMostOne } from "../args/exclusive.ts";
import { nonBlank, oneOf } from "../args/values.ts";

export default command({
  meta: {
    description: "Install a coding agent's skills, hooks and MCP entry, or a CI workflow, in this project",
  },
  details:
    "It shows what it changes, keeps what is there, and changes nothing the second time. `agents` is for any tool that reads AGENTS.md and .agents/skills. `github` writes a workflow that runs `baton verify --check-only` on pull requests.",
  args: {
    agent: operand(listChoices(SETUP_TARGETS), oneOf(SETUP_TARGETS)),
    install: option("For github: the command that installs Baton on a runner; by default, install in the config", {
      value: "COMMAND",
      read: nonBlank,
    }),
    remove: flag("Take out what it added, but for what you have edited"),
    "dry-run": flag("Show the changes, and write nothing"),
  },
  notOverMcp: "it changes what the agent's own tool runs",
  examples: ["baton setup claude", "baton setup codex --dry-run", "baton setup gemini --remove", "baton setup github"],
  async run(args, context) {
    const { install } = args;
    if (install !== undefined && args.agent !== "github")
      throw usageError("--install is only for `baton setup github`", "leave it out");
    atMostOne(args, ["install", "remove"]);
    const dryRun = args["dry-run"];
    const { changes, next } = args.remove
      ? removeSetup(context, args.agent, { dryRun })
      : await installSetup(context, args.agent, { dryRun, install });
    return { agent: args.agent, written: !dryRun, changes, next };
  },
  render({ changes, written, next }, terminal) {
    const lines = changes.flatMap(({ path, action, diff, reason }) => [
      `${terminal.paint(action === "unchanged" ? "dim" : "bold", action.padEnd(9))}  ${path}${reason ? `: ${reason}` : ""}`,
      ...(["create", "remove"].includes(action) && path.endsWith("SKILL.md") ? [] : diff).map(
        (line) => `    ${terminal.paint(line.startsWith("+") ? "green" : "red", line)}`,
      ),
    ]);
    const isSettled = changes.every(({ diff }) => diff.length === 0);
    const outcome = written ? `Commit these, so that every clone has them. ${next}`.trim() : "Nothing was written.";
    return [...lines, "", isSettled ? "There is nothing to change." : outcome].join("\n");
  },
});
