import { describe, expect, test } from "bun:test";
import { assigned, commitFix, team } from "../kit/team.ts";
import { planOf, started } from "../runs/story.ts";

const PLAN = { steps: [{ check: "true" }, { check: "false" }] };

describe.concurrent("a user's branch that has the name of Baton's folder of branches", () => {
  async function startedUnderAnotherName(collide) {
    const crew = await team();
    const agent = crew.coordinator;
    agent.write("../plan.yml", planOf(PLAN));
    await agent.sh(collide);
    const { id, branch, delivered } = await agent.json("run", "start", "--plan", "../plan.yml");
    expect([branch, await agent.git("branch", "--show-current"), delivered]).toEqual([`agent-${id}`, branch, true]);
    return { ...crew, agent, id, branch };
  }

  test("gives a run another name, if it is here", async () => {
    await startedUnderAnotherName("git branch agent");
  });

  test("gives a run another name, if it is on the remote and unknown here, and the run goes on under it", async () => {
    const { agent, remote, clone, id, branch } = await startedUnderAnotherName(
      "git push -q origin HEAD:agent; git update-ref -d refs/remotes/origin/agent",
    );
    await agent.sh(`echo 1 > one; baton run attempt ${branch} --approach One`);
    expect(await remote.git("show", `${branch}:one`)).toBe("1");
    const next = await clone();
    await next.ok("run", "restore", id);
    expect([await next.git("branch", "--show-current"), next.read("one")]).toEqual([branch, "1\n"]);
  });

  test("does not keep a second clone from going on with a run", async () => {
    const { id, remote, clone } = await started(PLAN);
    const next = await clone();
    await next.git("branch", "agent");
    expect((await next.json("run", "restore", id)).branch).toBe(`agent-${id}`);
    await next.sh(`echo 1 > one; baton run attempt ${id} --approach One; baton run stop ${id}`);
    expect(await remote.git("show", `agent/${id}:one`)).toBe("1");
  });

  test("does not keep undelivered work from getting a branch", async () => {
    const { executor, clone, id } = await assigned();
    await executor.sh(`git branch undelivered; baton sync; baton claim ${id} --offline`);
    await commitFix(executor);
    await executor.ok("ready", id, "--offline");
    await (await clone("rival")).ok("claim", id, "--as", "rival");
    expect((await executor.json("sync")).exit).toBe(3);
    const kept = await executor.git("for-each-ref", "--format=%(refname)", `refs/heads/undelivered-${id}-*`);
    expect(await executor.git("show", `${kept}:paging.txt`)).toBe("exclusive");
  });
});
