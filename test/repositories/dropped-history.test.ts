import { describe, expect, test } from "bun:test";
import { assigned, CHECK, commitFix, follow, newBean, prebuilt, pushFix, team } from "../kit/team.ts";
import { planOf, started } from "../runs/story.ts";

/** The coordinator has pushed a leak to `work`, and the executor has cloned it. `purge` force-pushes it away. */
async function leaked() {
  const story = await prebuilt(["a leak on the branch"], async () => {
    const crew = await assigned();
    await crew.coordinator.sh("echo oops > prod.env; git add prod.env; git commit -qm Leak; git push -q");
    const leak = await crew.coordinator.git("rev-parse", "HEAD");
    return { ...crew, leak, executor: await crew.clone("with-the-leak", "-b", "work") };
  });
  const { coordinator, remote, leak } = story;
  return {
    ...story,
    purge: () => coordinator.sh(`git pull -q; git rebase -q --onto ${leak}^ ${leak}; git push -qf`),
    expectLeakGone: async () => expect(await remote.git("for-each-ref", "--contains", leak)).toBe(""),
  };
}

describe.concurrent("a commit that was force-pushed away", () => {
  test("is left behind by a claim in a clone with no work of its own, which keeps what is staged", async () => {
    const { id, executor, purge, expectLeakGone } = await leaked();
    await purge();
    await executor.sh("echo mine > notes.txt; git add notes.txt");
    expect((await executor.baton("claim", id)).stderr).toContain("work was rewritten on the remote");
    expect(await executor.git("status", "--porcelain", "--branch")).toBe("## work...origin/work\nA  notes.txt");
    await commitFix(executor);
    await executor.ok("push", id, "work");
    await expectLeakGone();
  });

  test("stops a claim in a clone with commits on top of it, and the hint moves them, also after a plain fetch", async () => {
    const { id, executor, purge, expectLeakGone } = await leaked();
    await commitFix(executor);
    await purge();
    await executor.git("fetch", "-q");
    expect(await executor.ok("doctor")).toMatch(/warning +history/);
    const stopped = await executor.json("claim", id);
    expect(stopped).toMatchObject({ code: "LOCAL_WORK", hint: expect.not.stringMatching(/pull|push/) });
    await follow(executor, stopped.hint);
    await executor.sh(`baton claim ${id}; git push -q; baton ready ${id}`);
    await expectLeakGone();
  });

  test("during a claim is pushed by neither `push` nor the hook, and `ready` does not advise it", async () => {
    const { id, executor, purge, expectLeakGone } = await leaked();
    await executor.sh(`git config core.logAllRefUpdates false; baton claim ${id}; baton hooks install`);
    await commitFix(executor);
    await purge();
    expect((await executor.json("ready", id)).code).toBe("DROPPED_HISTORY");
    await executor.git("merge", "-q", "--no-edit", "origin/work");
    expect((await executor.run(["git", "push"])).stderr).toContain("a force push removed");
    const refused = await executor.json("push", id, "work");
    expect(refused.code).toBe("DROPPED_HISTORY");
    await follow(executor, refused.hint);
    await executor.sh(`git push -q; baton ready ${id}`);
    await expectLeakGone();
  });

  test("stays in the clone that made it, until its author moves on", async () => {
    const { id, coordinator, executor, leak } = await leaked();
    await executor.sh("git reset -q --hard HEAD^; git push -qf");
    expect((await coordinator.json("claim", id)).details).toEqual([expect.stringContaining("some made here")]);
    expect(await coordinator.git("rev-parse", "HEAD")).toBe(leak);
  });

  test("stops `ready` if it was the executor's own work, and the hint names it", async () => {
    const { id, coordinator, executor } = await leaked();
    await executor.ok("claim", id);
    await coordinator.git("pull", "-q");
    await pushFix(executor);
    const fix = await executor.git("rev-parse", "--short=7", "HEAD");
    await coordinator.sh("git commit -qm Clobber --allow-empty; git push -qf");
    expect(await executor.json("ready", id)).toMatchObject({
      code: "DROPPED_HISTORY",
      hint: expect.stringContaining(`committed in ${fix}`),
    });
  });

  test("is not merged back into a run whose branch has left it", async () => {
    const { agent, id, remote, clone } = await started({ steps: [{ check: "true" }, { check: "true" }] });
    agent.write("prod.env", "oops\n");
    const { commit: leak } = await agent.json("run", "attempt", id, "--approach", "Leak");
    await (await clone("admin")).git("push", "-qf", "origin", `origin/work:refs/heads/agent/${id}`);
    await follow(agent, (await agent.json("doctor")).checks.find(({ name }) => name === "history").remedy);
    agent.write("notes.txt", "clean\n");
    expect(await agent.json("run", "attempt", id, "--approach", "Go on")).toMatchObject({
      verdict: "certified",
      delivered: true,
    });
    expect(await remote.git("for-each-ref", "--contains", leak, "refs/heads")).toBe("");
  });

  test("on a branch that was never pushed is named by doctor, whose remedy removes it", async () => {
    const { executor, purge } = await leaked();
    await executor.git("switch", "-qc", "later");
    await commitFix(executor);
    await purge();
    await follow(executor, (await executor.json("doctor")).checks.find(({ name }) => name === "history").remedy);
    expect([await executor.git("ls-files", "prod.env"), executor.read("paging.txt")]).toEqual(["", "exclusive\n"]);
  });

  test("is not something that `assign` advises pushing", async () => {
    const { executor, purge, expectLeakGone } = await leaked();
    await purge();
    await executor.ok("assign", await newBean(executor), "--check", CHECK);
    expect(await executor.git("ls-files", "prod.env")).toBe("");
    await expectLeakGone();
  });

  test("holds back the snapshots of a handoff and a review, and a run's branch, before any fetch", async () => {
    const { id, executor, purge, expectLeakGone } = await leaked();
    await purge();
    await commitFix(executor);
    executor.write("notes.txt", "half\n");
    const held = { code: "SNAPSHOT_HELD", details: expect.arrayContaining([expect.stringContaining("force push")]) };
    expect(await executor.json("handoff", id, "Fix the rest.", "--push")).toMatchObject(held);
    await executor.ok("review", "capture");
    expect(await executor.json("sync")).toMatchObject(held);

    await executor.sh("git add -A; git commit -qm Notes");
    executor.write("../plan.yml", planOf({ steps: [{ check: "true" }] }));
    const run = await executor.ok("run", "start", "--plan", "../plan.yml", "--as", "codex");
    await executor.ok("run", "attempt", run, "--approach", "Change nothing");
    expect(await executor.json("run", "deliver", run)).toMatchObject(held);
    await expectLeakGone();
  });

  test("is left behind by the claim that follows a resume, in a clone that never fetched it", async () => {
    const { id, executor, purge, clone, leak } = await leaked();
    executor.write("notes.txt", "half\n");
    await executor.ok("handoff", id, "Fix the rest.", "--push");
    await purge();
    const next = await clone("next", "--no-local");
    expect((await next.baton("resume", id)).stderr).toContain("rewritten");
    await next.ok("claim", id);
    expect(next.read("notes.txt")).toBe("half\n");
    expect(await next.git("branch", "--contains", leak)).toBe("");
  });

  test("stops offline work from a bundle, also in a clone that never had it", async () => {
    const { root, id, executor, purge, clone, expectLeakGone } = await leaked();
    await executor.sh(`baton fetch ${id}; baton claim ${id} --offline`);
    await commitFix(executor);
    await executor.sh(`baton ready ${id} --offline; baton bundle create ${root}/back.bundle --offline`);
    await purge();
    const carrier = await clone("carrier", "--no-local");
    await carrier.ok("bundle", "apply", `${root}/back.bundle`);
    expect((await carrier.json("sync")).code).toBe("DROPPED_HISTORY");
    await expectLeakGone();
  });
});

test.concurrent("a branch that has only moved on holds back no snapshot", async () => {
  const { coordinator, clone } = await team();
  const id = await newBean(coordinator);
  await coordinator.sh("git add -A; git commit -qm Bean; git push -q");
  const author = await clone("author", "-b", "work");
  await coordinator.sh("git commit -qm Later --allow-empty; git push -q");
  author.write("notes.txt", "half\n");
  await author.ok("handoff", id, "Fix the rest.", "--push");
});
