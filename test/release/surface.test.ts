// Every command, argument and MCP tool of a release is still there, takes what it took, and needs nothing more.
import { describe, expect, test } from "bun:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BINARY, machine } from "../kit/sandbox.ts";
import { commandsOf, parses } from "./commands.ts";
import { lostFromCommand, lostFromTools, lostShortFlags } from "./compare.ts";
import { releases } from "./releases.ts";

async function toolsOf(command) {
  const { directory, env } = machine();
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args: ["mcp"], cwd: directory, env }));
  try {
    return (await client.listTools()).tools;
  } finally {
    await client.close();
  }
}

for (const { version, binary } of await releases()) {
  describe.skipIf(!binary).concurrent(`of release ${version}`, () => {
    test("every command, alias, flag, choice and operand is still accepted, and none has become required", async () => {
      const { commands, globals } = await commandsOf({ version, binary });
      expect(commands.map(({ name }) => name)).toContainValues(["claim", "review observation add", "review key show"]);
      const place = machine();
      const accepts = (words) => parses(place, words);
      const lost = [];
      for (const command of commands) {
        lost.push(...(await lostFromCommand(command, accepts)));
        if (command.flags.some(({ short }) => short))
          lost.push(...lostShortFlags(command, await place.ok(...command.name.split(" "), "--help")));
      }
      // `parses` gives -C itself, and these two change how its answer is printed.
      const flags = globals.filter(({ flag }) => !["directory", "help", "json"].includes(flag));
      lost.push(...(await lostFromCommand({ name: "list", aliases: [], flags, operands: [] }, accepts)));
      expect(lost).toEqual([]);
    });

    test("every MCP tool and property is still there with its type, and none has become required", async () => {
      const [released, current] = await Promise.all([toolsOf(binary), toolsOf(BINARY)]);
      expect(released.map(({ name }) => name)).toContain("claim");
      expect(lostFromTools(released, current)).toEqual([]);
    });
  });
}

test("asking the parser tells what it takes from what it does not, and runs nothing", async () => {
  const place = machine();
  const lines = [
    "init",
    "no-such",
    "list --no-such",
    "list --ready=1",
    "list --sort",
    "show",
    "report 1 no-such",
    "log 1 2",
  ];
  const taken = [];
  for (const line of lines) if (await parses(place, line.split(" "))) taken.push(line);
  expect([taken, await place.sh("ls -A")]).toEqual([["init"], ""]);
});
