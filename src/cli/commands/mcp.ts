import { command } from "../args/command.ts";

export default command({
  meta: { description: "Serve Baton's commands to an agent as MCP tools, on stdin and stdout" },
  details:
    "Each call runs the command itself, with the flags that every command takes as they are given here. Answering exceptions and changing trust are refused.",
  args: {},
  notOverMcp: "this is that server",
  examples: ["baton mcp", "baton mcp --as laptop"],
  async run(_args, context) {
    const { serveMcp } = await import("../mcp/server.ts");
    await context.progress.aside(() => serveMcp(context));
  },
  render: () => "",
  json: () => undefined,
});
