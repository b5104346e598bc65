// What a person does once in each tool before it uses a project's hooks and MCP server.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { withoutNetwork } from "./programs.ts";

/** Trusts `projects` and Baton's hooks there, with the entries that Codex's own prompts and its /hooks screen write. */
export async function trustInCodex(place, projects = [place.directory]) {
  const config = join(place.home, ".codex/config.toml");
  for (const project of projects)
    appendFileSync(config, `[projects.${JSON.stringify(project)}]\ntrust_level = "trusted"\n`);
  for (const { key, currentHash } of await codexHooks(place))
    appendFileSync(config, `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`);
  appendFileSync(config, '[mcp_servers.baton]\ncommand = "baton"\ndefault_tools_approval_mode = "approve"\n');
}

async function codexHooks({ directory: cwd, env }) {
  const server = Bun.spawn(withoutNetwork(["codex", "app-server"]), { cwd, env, stdin: "pipe", stderr: "ignore" });
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo: { name: "baton-test", version: "1" } } },
    { method: "initialized" },
    { id: 2, method: "hooks/list", params: { cwds: [cwd] } },
  ];
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  let output = "";
  for await (const chunk of server.stdout) {
    output += Buffer.from(chunk);
    const answer = Bun.JSONL.parse(output).find(({ id }) => id === 2);
    if (answer === undefined) continue;
    server.stdin.end();
    await server.exited;
    return answer.result.data[0].hooks;
  }
  throw new Error(`codex app-server listed no hooks: ${output}`);
}
