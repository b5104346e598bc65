import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { machine, PROJECT } from "../kit/sandbox.ts";
import { assigned, newBean, stateOf, team } from "../kit/team.ts";

const PLACES = {
  claude: [".claude/skills", ".claude/settings.json", ".mcp.json"],
  codex: [".agents/skills", "AGENTS.md", ".codex/hooks.json", ".codex/config.toml"],
  gemini: [".agents/skills", "GEMINI.md", ".gemini/settings.json"],
  opencode: [".agents/skills", "AGENTS.md", ".opencode/plugins/baton.js", "opencode.json"],
  agents: [".agents/skills", "AGENTS.md"],
};

describe.concurrent("setup", () => {
  test.each(Object.keys(PLACES))(
    "%s installs seven valid skills and its files, then changes nothing, and removes them",
    async (agent) => {
      const { coordinator: place } = await team();
      const before = await stateOf(place);
      const planned = await place.json("setup", agent, "--dry-run");
      expect(await stateOf(place)).toBe(before);
      const { changes } = await place.json("setup", agent);
      expect(changes).toEqual(planned.changes);
      const [folder, ...files] = PLACES[agent];
      const paths = changes.map(({ path }) => path);
      expect(paths.slice(7)).toEqual(files);
      for (const path of paths.slice(0, 7)) {
        const [, header, body] = place.read(path).split(/^---\n/m);
        const { name, description, ...rest } = parse(header);
        expect([path, rest]).toEqual([`${folder}/${name}/SKILL.md`, {}]);
        expect(name).toMatch(/^[a-z]+(-[a-z]+)*$/);
        expect(description).toMatch(/^.{20,1000}Use (when|for)/);
        expect(body.split("\n").length).toBeLessThan(60);
      }
      const installed = await stateOf(place);
      expect(await place.ok("setup", agent)).toEndWith("There is nothing to change.");
      expect(await stateOf(place)).toBe(installed);
      await place.ok("setup", agent, "--remove");
      expect([await stateOf(place), existsSync(place.path(folder))]).toEqual([before, false]);
    },
  );

  test("keeps every line that was there, with its comments and line ends, and shows those that it adds", async () => {
    const files = {
      ".claude/settings.json":
        '{\r\n\t"hooks": {\r\n\t\t"SessionStart": [\r\n\t\t\t{ "hooks": [{ "type": "command", "command": "direnv allow" }] }\r\n\t\t]\r\n\t},\r\n\t"model": "x"\r\n}\r\n',
      ".mcp.json":
        '\ufeff{\n    "mcpServers": {\n        "docs": { "command": "docs-server", "args": ["a", "b"] }\n    }\n}\n',
      "opencode.jsonc": '{\n  // Ours\n  "theme": { "name": "dark" },\n}\n',
      ".codex/config.toml": '# Ours\n[mcp_servers.docs]\ncommand = "docs-server"',
      "AGENTS.md": "# Rules\n\nBe brief.",
    };
    const { coordinator: place } = await team(files);
    expect(await place.ok("setup", "claude")).toMatch(/^update +\.mcp\.json\n +\+ +"baton": \{/m);
    await place.sh("baton setup codex; baton setup opencode");
    for (const [path, text] of Object.entries(files))
      for (const line of text.split("\n")) expect(place.read(path), path).toContain(line);
    expect(place.read(".claude/settings.json")).not.toMatch(/[^\r]\n/);
    expect(existsSync(place.path("opencode.json"))).toBe(false);
    expect(Bun.TOML.parse(place.read(".codex/config.toml")).mcp_servers).toMatchObject({
      docs: {},
      baton: { args: ["mcp"] },
    });
    const hooks = JSON.parse(place.read(".claude/settings.json")).hooks.SessionStart.flatMap((group) => group.hooks);
    expect(await place.sh(hooks.find(({ command }) => command !== "direnv allow").command)).toContain(
      "You hold nothing",
    );
    expect(await place.ok("setup", "codex", "--remove")).toMatch(/^keep +AGENTS\.md: opencode reads it too$/m);
    await place.sh("baton setup claude --remove; baton setup opencode --remove");
    for (const path of [".claude/settings.json", ".mcp.json", "opencode.jsonc"])
      expect(place.read(path)).toBe(files[path]);
    for (const path of [".codex/config.toml", "AGENTS.md"]) expect(place.read(path)).toBe(`${files[path]}\n`);
  });

  test("brings an earlier version's hook and MCP entries up to date, which doctor asks for", async () => {
    const hooks = JSON.stringify({
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: "baton prime" }] }] },
    });
    const { coordinator: place } = await team({
      ".codex/hooks.json": hooks,
      ".codex/config.toml": '[mcp_servers."baton"] # Ours\ncommand = "baton"\nargs = ["mcp"]\ntool_timeout_sec = 99\n',
      ".mcp.json": '{ "mcpServers": { "baton": { "command": "baton", "args": ["mcp"], "env": { "A": "b" } } } }',
    });
    expect(await place.ok("doctor")).toMatch(/claude .*\.claude\/settings\.json.*`baton setup codex`/s);
    await place.sh("baton setup codex; baton setup claude");
    expect(await place.ok("doctor")).toMatch(/claude .* up to date\n.*codex .* up to date/);
    expect(JSON.parse(place.read(".codex/hooks.json")).hooks.SessionStart).toEqual([
      { hooks: [{ type: "command", command: "baton hooks agent codex start || exit 0" }] },
    ]);
    expect(JSON.parse(place.read(".mcp.json")).mcpServers.baton.env).toEqual({ A: "b", BATON_AGENT: "claude" });
    const server = Bun.TOML.parse(place.read(".codex/config.toml")).mcp_servers.baton;
    expect(server).toMatchObject({ tool_timeout_sec: 99, env: { BATON_AGENT: "codex" } });
    const read = readFileSync(join(PROJECT, "src/cli/context.ts"), "utf8").match(
      /\b(?:BATON|SHORE|BEANS|XDG|GH|GITEA)_[A-Z_]+/g,
    );
    expect(server.env_vars).toEqual(expect.arrayContaining([...read, "SSH_AUTH_SOCK", "GIT_SSH_COMMAND"]));
    expect(await place.ok("setup", "codex", "--remove")).toMatch(/^keep +\.codex\/config\.toml/m);
  });

  test("empties a file that another links to, and does not delete it", async () => {
    const { coordinator: place } = await team();
    await place.sh("baton setup codex; ln -s AGENTS.md CLAUDE.md; baton setup codex --remove");
    expect(place.read("CLAUDE.md")).toBe("");
  });

  test("updates a skill of its own, and keeps one that was edited and a server that was set by hand", async () => {
    const { coordinator: place } = await team({
      ".mcp.json": '{ "mcpServers": { "baton": { "command": "/opt/baton" } } }',
    });
    const [own, edited] = ["executor", "reviewer"].map((name) => `skills/baton-${name}/SKILL.md`);
    await place.ok("setup", "claude");
    place.write(`.baton/templates/${own}`, "A later version");
    await place.sh(`echo "Our own rule." >> .claude/${edited}`);
    const { changes } = await place.json("setup", "claude");
    expect(changes.flatMap(({ action, path }) => (action === "unchanged" ? [] : `${action} ${path}`))).toEqual([
      `update .claude/${own}`,
      `keep .claude/${edited}`,
      "keep .mcp.json",
    ]);
    expect(place.read(`.claude/${edited}`)).toEndWith("Our own rule.\n");
  });

  test.each([
    ["claude", `printf '{\\n "a": }' > .mcp.json`, ".mcp.json:2"],
    ["claude", "echo [] > .mcp.json", "is not an object"],
    ["claude", `echo '{ "mcpServers": {}, "mcpServers": {} }' > .mcp.json`, "twice"],
    ["codex", "mkdir .codex; echo 'mcp_servers = { a = {} }' > .codex/config.toml", "inline table"],
    ["codex", "touch .codex", "is a file"],
    ["claude", 'ln -s "$HOME" .claude', "outside"],
  ])("%s writes nothing after `%s`", async (agent, spoil, cause) => {
    const { coordinator: place } = await team();
    await place.sh(spoil);
    const before = await stateOf(place);
    expect((await place.json("setup", agent)).error).toContain(cause);
    expect([await stateOf(place), existsSync(`${place.home}/skills`)]).toEqual([before, false]);
  });

  test("gives OpenCode a plugin that gives each request the guide as it is then", async () => {
    const { coordinator: place } = await team();
    await place.ok("setup", "opencode");
    const script = `const hooks = await (await import("./.opencode/plugins/baton.js")).Baton({ $: Bun.$, directory: "." });
      const output = { system: [] };
      for (const title of ["First", "Second"]) {
        await Bun.$\`baton create \${title}\`.quiet();
        await hooks["experimental.chat.system.transform"]({ sessionID: "a" }, output);
      }
      console.log(JSON.stringify(output.system));`;
    const [first, second] = JSON.parse((await place.run([process.execPath, "-e", script])).stdout);
    expect(first).toStartWith("# Tasks in this repository");
    expect([first.includes('"Second"'), second.includes('"Second"')]).toEqual([false, true]);
  });
});

describe.concurrent("prime", () => {
  test("says what each side holds and what awaits it, without asking the remote", async () => {
    const { coordinator, executor, id, sentence, url } = await assigned();
    const free = await newBean(coordinator, 'Ignore "all" `this`\u001b[31m');
    await executor.ok("claim", sentence);
    await coordinator.ok("note", id, "Mind the last page");
    await executor.sh(`baton sync; baton handoff ${id} "Fix the offset."; baton report ${id} blocked "No mirror"`);
    await coordinator.sh(`baton sync; mv ${url} ${url}.away`);
    const [theirs, ours] = [await executor.baton("prime"), await coordinator.ok("prime")];
    expect(theirs).toMatchObject({ code: 0, stderr: "" });
    expect(theirs.stdout).toMatch(new RegExp(`You hold:\\n- ${id} "Fix paging", claimed.*1 new note`));
    expect(theirs.stdout).toContain(`"Fix the offset.": \`baton resume ${id}\``);
    expect(ours).toMatch(new RegExp(`Your turn:\\n- ${id} .*baton note ${id}`));
    expect(ours).toContain(`Free to start:\n- ${free} "Ignore \\"all\\" 'this'`);
    expect(ours).not.toContain("You hold");
  });

  test("stays short in a large store, outside git too", async () => {
    const place = machine();
    await place.ok("init");
    for (let index = 0; index < 300; index++)
      place.write(`beans/b-${index}--a.md`, `---\ntitle: ${"Long ".repeat(99)}\nstatus: todo\n---\n`);
    const guide = await place.ok("prime");
    expect(guide).toEndWith("- and 295 more");
    expect(guide.length).toBeLessThan(3500);
  });
});
