import { describe, expect, test } from "bun:test";
import { testsAll } from "../kit/depth.ts";
import { assignInto, project } from "../kit/landing.ts";
import { BINARY } from "../kit/sandbox.ts";
import { assigned, claimed, lines } from "../kit/team.ts";
import { canIsolate, runWithModel, withAgent } from "./real-agents/programs.ts";
import { trustInCodex } from "./real-agents/trust.ts";

const TIMEOUT = 600_000;
const REMINDER = "You hold the claim on";

/** One turn of each tool, with leave to run Baton and to write a file. */
const COMMANDS = {
  claude: [
    "claude",
    "-p",
    "Go on",
    "--permission-mode",
    "acceptEdits",
    "--allowedTools",
    "Bash(baton *)",
    "mcp__baton",
  ],
  codex: ["codex", "exec", "--sandbox", "workspace-write", "Go on"],
  gemini: [
    "gemini",
    "-p",
    "Go on",
    "--approval-mode",
    "auto_edit",
    "--allowed-tools",
    "run_shell_command(baton)",
    "--allowed-tools",
    "mcp_baton_command",
    "--allowed-tools",
    "mcp_baton_claim",
  ],
  opencode: ["opencode", "run", "Go on"],
};

/** The tool's settings, and the command that has it compact the session of `COMMANDS`. */
const COMPACTIONS = {
  claude: [".claude/settings.json", ["claude", "-p", "/compact", "--continue"]],
  codex: [
    ".codex/hooks.json",
    ["codex", "exec", "-c", "model_auto_compact_token_limit=100", "resume", "--last", "Go on"],
  ],
  gemini: [".gemini/settings.json", ["gemini", "-p", "/compress", "--resume", "latest"]],
};

async function withTrustedAgent(given, name) {
  const place = withAgent(given, name);
  if (name === "codex") await trustInCodex(place);
  if (name === "gemini")
    place.write(`${place.home}/.gemini/trustedFolders.json`, JSON.stringify({ [place.home]: "TRUST_FOLDER" }));
  return place;
}

describe.skipIf(!testsAll || !canIsolate()).each(Object.keys(COMMANDS))("after setup, the real %s", (name) => {
  const canBlock = name !== "opencode";

  test(
    "acts as itself, is sent back once if its tool can do that, and has its files saved",
    async () => {
      const { executor, id, sentence } = await assigned();
      await executor.ok("setup", name);
      const place = await withTrustedAgent(executor, name);
      // Codex runs a login shell, which sets a PATH of its own.
      const baton = name === "codex" ? BINARY : "baton";
      const steps = [
        { run: `${baton} identity whoami` },
        { mcp: "command", input: { args: ["identity", "whoami"] } },
        { mcp: "claim", input: { sentence } },
        { write: "half.txt", content: "half\n" },
        { run: `${baton} progress ${id} Half` },
        { run: `${baton} log ${id}` },
      ];
      const seen = await runWithModel(place, { steps, say: "Done." }, COMMANDS[name]);

      expect(seen.code, seen.stdout + seen.stderr).toBe(0);
      expect(seen.firstRequest).toContain(`You act as ${name}.`);
      for (const result of seen.toolResults.slice(0, 2)) expect(result).toContain(`actor:agent:${name}`);
      expect(await lines(place, id), seen.toolResults[2]).toContainEqual(expect.stringContaining("started"));
      // A variable that is named in the entry, and not set, must not reach the server as text.
      expect(seen.toolResults.join()).not.toContain("BATON_SIGNING_KEY");
      if (name === "codex") expect(seen.toolResults[4]).toMatch(/read-only.*sandbox.*MCP tools/);
      expect(seen.toolResults[5]).toContain("started Fix paging");
      expect(seen.lastRequest.includes(`${REMINDER} ${id}`)).toBe(canBlock);
      expect(seen.answers).toBe(steps.length + (canBlock ? 2 : 1));
      await place.sh("rm half.txt; baton resume");
      expect(place.read("half.txt")).toBe("half\n");
    },
    TIMEOUT,
  );

  test.skipIf(!(name in COMPACTIONS))(
    "has its files saved before a compaction",
    async () => {
      const { executor } = await claimed();
      const [path, compact] = COMPACTIONS[name];
      await executor.ok("setup", name);
      const settings = JSON.parse(executor.read(path));
      // The session's end would save them too.
      executor.write(path, JSON.stringify({ ...settings, hooks: { ...settings.hooks, SessionEnd: [] } }));
      const place = await withTrustedAgent(executor, name);
      const script = { steps: [], say: "Done." };
      await runWithModel(place, script, COMMANDS[name]);
      place.write("half.txt", "half\n");
      const seen = await runWithModel(place, script, compact);
      expect(seen.code, seen.stdout + seen.stderr).toBe(0);
      await place.sh("rm half.txt; baton resume");
      expect(place.read("half.txt")).toBe("half\n");
    },
    TIMEOUT,
  );

  test.skipIf(!canBlock)(
    "is not sent back under `work`",
    async () => {
      const { coordinator } = await project();
      await coordinator.sh(`baton setup ${name}; git add -A; git commit -qm 'Set up'; git push -q origin HEAD:main`);
      const id = await assignInto(coordinator, "one");
      const steps = [
        { write: "one.txt", content: "one\n" },
        { write: "test/one", content: "test -f one.txt\n" },
      ];
      const place = await withTrustedAgent(coordinator, name);
      const seen = await runWithModel(place, { steps, say: "Done." }, [BINARY, "work", id, "--agent", name]);
      expect(seen.code, seen.stdout + seen.stderr).toBe(0);
      // The guide shows that the hooks ran in the bean's worktree.
      expect(seen.firstRequest).toContain("Tasks in this repository");
      expect(seen.answers).toBe(steps.length + 1);
    },
    TIMEOUT,
  );
});
