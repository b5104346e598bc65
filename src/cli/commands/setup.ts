import { AGENTS, installSetup } from "#tasks";
import { command, flag, listChoices, operand } from "../args/command.ts";
import { oneOf } from "../args/values.ts";

export default command({
  meta: { description: "Install the skills, the start-up hook and the MCP entry for a coding agent, in this project" },
  details:
    "It shows what it changes, keeps what is there, and changes nothing the second time. `agents` is for any tool that reads AGENTS.md and .agents/skills.",
  args: {
    agent: operand(listChoices(AGENTS), oneOf(AGENTS)),
    "dry-run": flag("Show the changes, and write nothing"),
  },
  notOverMcp: "it changes what the agent's own tool runs",
  examples: ["baton setup claude", "baton setup codex --dry-run"],
  async run(args, context) {
    const { changes, next } = await installSetup(context, args.agent, { dryRun: args["dry-run"] });
    return { agent: args.agent, written: !args["dry-run"], changes, next };
  },
  render({ changes, written, next }, terminal) {
    const lines = changes.flatMap(({ path, action, diff, reason }) => [
      `${terminal.paint(action === "unchanged" ? "dim" : "bold", action.padEnd(9))}  ${path}${reason ? `: ${reason}` : ""}`,
      ...(action === "create" && path.endsWith("SKILL.md") ? [] : diff).map(
        (line) => `    ${terminal.paint(line.startsWith("+") ? "green" : "red", line)}`,
      ),
    ]);
    const isSettled = changes.every(({ diff }) => diff.length === 0);
    const outcome = written ? `Commit these, so that every clone has them. ${next}` : "Nothing was written.";
    return [...lines, "", isSettled ? "There is nothing to change." : outcome].join("\n");
  },
});
