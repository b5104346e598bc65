import { describe, expect, test } from "bun:test";
import { BINARY } from "../kit/sandbox.ts";
import { assigned, claimed, commitFix, everythingIn, OWNER, stateOf, team, teamWithOwner } from "../kit/team.ts";

/** The hook's stdout. It must succeed, and have nothing to warn of. */
async function hook(place, event, { tool = "claude", input = {} } = {}) {
  const { code, stdout, stderr } = await place.run([BINARY, "hooks", "agent", tool, event], JSON.stringify(input));
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout;
}

const savesIn = (place) => place.git("for-each-ref", "--format=%(objectname)", "refs/baton-local/saved");

describe.concurrent("an agent's hooks", () => {
  test("send it back once for each unreported change, offline too", async () => {
    const { id, executor, coordinator } = await claimed();
    expect(await hook(coordinator, "stop")).toBe("");
    expect(await hook(executor, "stop", { input: { stop_hook_active: true } })).toBe("");
    expect(await hook(executor.with({ BATON_MARK_0A: "1" }), "stop")).toBe("");
    expect(JSON.parse(await hook(coordinator, "stop", { input: { cwd: executor.directory } }))).toEqual({
      decision: "block",
      reason: expect.stringMatching(
        `have not reported[^]*baton ready ${id}[^]*baton report ${id}[^]*baton handoff ${id}`,
      ),
    });
    expect(await hook(executor, "stop")).toBe("");
    const sendsBackAfter = async (script) => {
      await executor.sh(script);
      return (await hook(executor, "stop")) !== "";
    };
    for (const [script, isSentBack] of [
      [`echo a > new.txt; baton progress ${id} "Half way"`, true],
      [`echo b > new.txt; baton report ${id} blocked "No mirror" --offline`, false],
      ["git add new.txt; git commit -qm New", false],
      ["rm paging.txt", true],
      ["touch scratch; rm scratch", false],
      ["git restore paging.txt", false],
      ["git reset -q --hard HEAD~", true],
      [`echo exclusive > paging.txt; baton handoff ${id} "Fix the rest."`, false],
      [`baton report ${id} started "It is back"`, true],
      [`echo c > new.txt; git add -A; git commit -qam Fix; baton ready ${id} --offline`, false],
      ["baton sync; echo d > new.txt; git commit -qam More", true],
      [`baton ready ${id} --push`, false],
    ])
      expect([script, await sendsBackAfter(script)]).toEqual([script, isSentBack]);
    await coordinator.ok("verify", id, "--request-changes", "Add a test");
    await executor.ok("sync");
    expect(JSON.parse(await hook(executor, "stop", { tool: "gemini" }))).toEqual({
      decision: "deny",
      reason: expect.stringContaining("Changes were requested"),
    });
  });

  test("count what it says in a delivery, and not the commits that carry that", async () => {
    const { id, executor, sentence } = await assigned();
    await executor.git("switch", "-qc", "platform");
    await executor.ok("claim", sentence, "--here");
    for (const [script, isSentBack] of [
      ["echo a > new.txt", true],
      [`git rm -q paging.txt; baton report ${id} blocked "No mirror"`, false],
      [`baton report ${id} started "It is back"; echo exclusive > paging.txt; git add -A; git commit -qm Fix`, true],
      [`baton ready ${id} --push`, false],
      ["echo b > new.txt", true],
    ]) {
      await executor.sh(script);
      expect([script, (await hook(executor, "stop")) !== ""]).toEqual([script, isSentBack]);
    }
    // No delivery carries a handoff, so it is neither advised nor offered to a successor.
    await executor.sh("echo cc > new.txt");
    expect(await hook(executor, "stop")).toMatch(/^(?!.*handoff).*What is left/s);
    const { stderr } = await executor.baton("handoff", id, "Fix the last page.");
    expect(stderr).toContain("stay in this clone");
    expect(stderr).not.toContain("--claim");
  });

  test("save its files in the clone alone, where prime and resume find them", async () => {
    const { id, executor, coordinator, remote } = await claimed();
    await executor.sh("echo staged > a.txt; git add a.txt; echo half > paging.txt; echo unshared > 'b c.txt'");
    const [before, ledger] = [await stateOf(executor), await executor.git("rev-parse", "refs/baton/ledger")];
    expect([await hook(executor, "save"), await hook(executor, "save")]).toEqual(["", ""]);
    expect(await savesIn(executor)).toMatch(/^\w+$/);
    expect([await stateOf(executor), await executor.git("rev-parse", "refs/baton/ledger")]).toEqual([before, ledger]);
    expect(await executor.ok("prime")).toMatch(`${id}, 3 files at 2026-03-04T05:06:07Z: they are still here`);
    await executor.ok("sync");
    expect(await everythingIn(remote)).not.toContain("unshared");
    expect((await coordinator.json("resume", id, "--claim")).code).toBe("NOT_FOUND");

    await executor.sh("git reset -q --hard; git clean -qf; echo later > later.txt");
    await hook(executor, "save");
    expect(await executor.ok("prime")).toContain(`"a.txt" and 2 more is no longer here. \`baton resume ${id}\``);
    await commitFix(executor);
    expect(await executor.json("resume")).toMatchObject({ bean: id, how: "resumed", restored: true });
    expect(await executor.sh("git status --porcelain; cat paging.txt 'b c.txt'")).toBe(
      'A  a.txt\n?? "b c.txt"\n?? later.txt\nexclusive\nunshared',
    );

    await executor.ok("handoff", id, "Fix the rest.");
    await hook(executor, "save");
    expect(await executor.ok("prime")).not.toContain("a hook saved");
    executor.write("last.txt", "last\n");
    await hook(executor, "save");
    await executor.sh("rm last.txt");
    expect(await executor.ok("resume", id)).toStartWith("Task: Fix the rest.");
    expect(executor.read("last.txt")).toBe("last\n");

    await coordinator.ok("cancel", id, "--why", "Not needed");
    await executor.ok("prune", "--yes", "--older-than", "0");
    expect(await savesIn(executor)).toBe("");
  });

  test("leave saves that their owner can purge, and that resume can drop", async () => {
    const { coordinator, owner } = await teamWithOwner();
    const { id } = (await coordinator.json("create", "Fix paging", "-d", "Page 2 repeats a row.")).bean;
    await coordinator.ok("assign", id, "--check", "tests=true");
    await owner.sh(`baton claim ${id}; echo secret > key.txt; baton hooks agent codex save; baton resume --abandon`);
    expect(await savesIn(owner)).toBe("");
    await hook(owner, "save");
    await owner.ok("release", id, "--why", "A leak");
    await owner.ok("purge", await savesIn(owner), "--why", "A leak", ...OWNER);
    expect(await savesIn(owner)).toBe("");
  });

  test("give it an actor of its own, which gives way to a named one and to a claim", async () => {
    const { executor: place, id } = await assigned(["--check", "tests=true", "--executor", "laptop"]);
    const whoami = (where, before = ":") => where.sh(`${before}; baton identity whoami`);
    const codex = place.with({ CODEX_THREAD_ID: "1" });
    expect(await whoami(codex)).toContain("dana@example.com");
    await place.ok("setup", "codex");
    expect([await whoami(codex), await whoami(place)]).toEqual([
      expect.stringContaining("actor:agent:codex"),
      expect.stringContaining("dana@example.com"),
    ]);
    expect(JSON.parse(await hook(place, "start", { tool: "codex" })).hookSpecificOutput).toEqual({
      hookEventName: "SessionStart",
      additionalContext: expect.stringContaining("You act as codex."),
    });
    expect(await hook(place.with({ CLAUDE_ENV_FILE: `${place.home}/env` }), "start")).toContain("You act as claude.");
    expect(await whoami(place, ". ~/env")).toContain("actor:agent:claude");
    expect(await whoami(place.with({ BATON_ACTOR_ID: "actor:agent:mine" }), ". ~/env")).toContain("actor:agent:mine");
    expect(await whoami(place, `. ~/env; baton claim ${id} >/dev/null`)).toContain("actor:agent:laptop");
  });

  test("never fail its turn", async () => {
    const { coordinator: place } = await team();
    await place.ok("setup", "claude");
    const commands = Object.values(JSON.parse(place.read(".claude/settings.json")).hooks).map(
      ([{ hooks }]) => hooks[0].command,
    );
    expect(commands).toHaveLength(4);
    // One machine has no Baton, and the other a version without the command.
    for (const before of ["PATH=/nowhere", "baton() { return 2; }"])
      for (const command of commands)
        expect(await place.run(["sh", "-c", `${before}; ${command}`])).toMatchObject({ code: 0, stdout: "" });
    place.write(".git/baton/holdings/demo-k3x9.json", "{");
    expect(await place.run([BINARY, "hooks", "agent", "claude", "stop"], "not JSON")).toEqual({
      code: 0,
      stdout: "",
      stderr: expect.stringContaining("demo-k3x9.json"),
    });
    expect(await place.ok("hooks")).not.toContain("agent");
  });
});
