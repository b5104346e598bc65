import { describe, expect, test } from "bun:test";
import { assigned, follow, newBean, prebuilt, team } from "../kit/team.ts";
import { releases, running } from "../release/releases.ts";
import { planOf } from "../runs/story.ts";
import { addPrivateFiles, DROP_ALL_RULES, leaksTo, privateFilesIn, RULES } from "./private-files.ts";

const TASK = "Fix the paging.";
const [{ binary: released }] = await releases();

function withPrivateFiles() {
  return prebuilt("withPrivateFiles", async () => {
    const crew = await team(RULES);
    const agent = await addPrivateFiles(crew.coordinator);
    const bean = await newBean(agent);
    await agent.sh("git add -A; git commit -qm Bean; git push -q");
    agent.write("../plan.yml", planOf({ steps: [{ check: "test -f one" }, { check: "false" }] }));
    return { ...crew, agent, bean };
  });
}

const start = (agent) => agent.ok("run", "start", "--plan", "../plan.yml", "--as", "codex");
const filesOf = async (place, commit) => (await place.git("ls-tree", "-r", "--name-only", commit)).split("\n");

describe.concurrent("files that were ignored before", () => {
  test("stay out of a run, also after a commit of them, and in a second clone with its own", async () => {
    const { agent, remote, clone } = await withPrivateFiles();
    const before = await privateFilesIn(agent);
    const id = await start(agent);
    await agent.sh(`echo 1 > one; git add one; git commit -qm Clean
      ${DROP_ALL_RULES}; echo made > made.env; git add -A; git commit -qm Everything`);
    const { code, stderr } = await agent.baton("run", "attempt", id, "--approach", "Scaffold");
    expect([code, stderr]).toEqual([0, expect.stringContaining("git config --add baton.unignore")]);
    expect(await filesOf(remote, `agent/${id}`)).toEqual(expect.arrayContaining(["one", "made.env"]));
    expect(await remote.git("log", "--format=%s", `work..agent/${id}`)).toBe("Step 1\nClean");
    await agent.sh(`echo 2 > two.env; git add -A; baton run stop ${id}`);
    expect(await privateFilesIn(agent)).toBe(before);

    const next = await addPrivateFiles(await clone());
    const theirs = await privateFilesIn(next);
    await next.sh(`baton run decide ${id} --option 1; baton run resume ${id} --restore --as codex
      git add -f -A; baton run stop ${id} --as codex; baton sync`);
    expect((await next.json("run", "show", id)).document).toContain("`two.env`");
    expect([await privateFilesIn(next), await leaksTo(remote)]).toEqual([theirs, []]);
  });

  test("are not deleted by a stop, even if the agent pushed them itself", async () => {
    const { agent } = await withPrivateFiles();
    const before = await privateFilesIn(agent);
    const id = await start(agent);
    await agent.sh(`git add -f -A; git commit -qm All; git push -q origin HEAD:side; baton run stop ${id}`);
    expect(await privateFilesIn(agent)).toBe(before);
  });

  test.skipIf(!released)("stay out of a run that the release began, by the rules of its base", async () => {
    const { agent, remote } = await withPrivateFiles();
    const before = await privateFilesIn(agent);
    const id = await start(running(released, agent));
    await agent.sh(`git rm -q .gitignore app/.gitignore; git add -A; git commit -qm All; baton run stop ${id}`);
    expect([await privateFilesIn(agent), await leaksTo(remote)]).toEqual([before, []]);
  });

  test("stay out of handoffs and captures, until the command in the warning lets one in", async () => {
    const { agent, remote, bean, clone } = await withPrivateFiles();
    await agent.sh(`echo other > .gitignore; git rm -q app/.gitignore; git add -f hush.mine; git add -N hush.env
      echo sample > ':a [b].env'; baton review capture; baton review capture --staged; baton sync`);
    const { stderr } = await agent.baton("handoff", bean, TASK, "--push");
    expect(await leaksTo(remote)).toEqual([]);
    expect((await agent.json("doctor")).checks.map(({ name }) => name)).toContain("ignored");

    await follow(agent, stderr);
    await agent.ok("handoff", bean, TASK, "--push");
    const next = await clone();
    await next.ok("resume", bean);
    expect(next.read(":a [b].env")).toBe("sample\n");
    const again = await next.json("handoff", bean, TASK, "--push");
    expect(await filesOf(next, again.payload.state.checkpoint)).toContain(":a [b].env");
    expect(await leaksTo(remote)).toEqual([]);
  });

  test("hold back a snapshot whose commits have them, from a push and a bundle, and outlast a resume", async () => {
    const { agent, remote, bean } = await withPrivateFiles();
    const before = await privateFilesIn(agent);
    await agent.sh(`git switch -qc other; echo 1 > one; baton handoff ${bean} "${TASK}"; rm one; git switch -q work
      ${DROP_ALL_RULES}; git add -A; git commit -qm Everything`);
    const second = await newBean(agent, "Other");
    const held = await agent.json("handoff", second, TASK, "--push");
    expect([held.exit, held.code]).toEqual([3, "SNAPSHOT_HELD"]);
    expect((await agent.json("bundle", "create", "../out.bundle")).exit).toBe(3);
    await remote.git("fetch", "-q", agent.path("../out.bundle"), "refs/*:refs/bundled/*");
    await agent.ok("resume", bean);
    expect([agent.read("one"), await privateFilesIn(agent), await leaksTo(remote)]).toEqual(["1\n", before, []]);
  });

  test("are known from a claim, whatever becomes of the rules or their folder's name", async () => {
    const { executor, remote, id } = await assigned(undefined, RULES);
    await addPrivateFiles(executor);
    await executor.sh(`baton claim ${id}; ${DROP_ALL_RULES}; git commit -qam Rules; git push -q
      mv app web; mv data store; baton handoff ${id} "${TASK}" --push`);
    expect(await leaksTo(remote)).toEqual([]);
  });
});
