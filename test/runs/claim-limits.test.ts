import { expect, test } from "bun:test";
import { CHECK, claimed, enrolledOwner, follow, OWNER } from "../kit/team.ts";
import { planOf } from "./story.ts";

/** An executor that holds a claim, and has started a run of one step in that working tree. */
async function runInsideClaim(...flags) {
  const story = await claimed(["--check", CHECK, ...flags]);
  story.executor.write("plan.yml", planOf({ steps: [{ check: "grep -q exclusive paging.txt" }] }));
  const { run, delivered } = await story.executor.json("run", "start", "--plan", "plan.yml");
  story.executor.write("paging.txt", "exclusive\n");
  return { ...story, run, delivered, branches: () => story.remote.git("branch", "--list", "agent/*") };
}

test("a run inside a claim keeps its branch here until the owner allows the push, and goes on", async () => {
  const story = await runInsideClaim("--owner", "dana@example.com");
  const { executor, coordinator, remote, id, run, branches } = story;
  expect(story.delivered).toBe(false);

  const attempt = await executor.baton("run", "attempt", run, "--approach", "Make the offset exclusive");
  expect(attempt.code).toBe(0);
  expect(attempt.stdout).toContain("certified");
  expect(attempt.stderr).toContain(`agent/${run} is outside the limits of ${id}, which allow only work`);
  expect(await branches()).toBe("");

  const seen = await coordinator.json("run", "show", run);
  expect(seen.state).toBe("finished");
  expect(await remote.git("show", `refs/baton/snapshots/${seen.attempts[0].snapshot}:paging.txt`)).toBe("exclusive");

  const refused = await executor.json("run", "deliver", run);
  expect([refused.exit, refused.code]).toEqual([3, "OUTSIDE_LIMITS"]);
  const [ask, deliver] = refused.hint.match(/`baton [^`]*`/g);
  const owner = await enrolledOwner(story);
  await follow(executor, ask);
  const [request] = (await executor.json("gate", id)).requests;
  await owner.ok("exception", "grant", request.id, ...OWNER);
  await follow(executor, deliver);
  expect(await remote.git("show", `agent/${run}:paging.txt`)).toBe("exclusive");
});

test("a run inside a claim pushes its branch where the limits allow it, also through the hook", async () => {
  const { executor, remote, run, delivered } = await runInsideClaim("--push-to", "work", "--push-to", "agent/*");
  expect(delivered).toBe(true);
  await executor.ok("hooks", "install");
  expect(await executor.json("run", "attempt", run, "--approach", "Fix it")).toMatchObject({ delivered: true });
  expect(await remote.git("show", `agent/${run}:paging.txt`)).toBe("exclusive");
});
