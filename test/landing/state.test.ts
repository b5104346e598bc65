// Every command tells the same story of a bean, wherever its file is.
import { expect, test } from "bun:test";
import {
  assignInto,
  commitFeature,
  INTO_MAIN,
  MERGES,
  project,
  protectMain,
  pushToMain,
  readyToLand,
} from "../kit/landing.ts";
import { newBean, team } from "../kit/team.ts";
import { landed, UNCHECKED } from "./stories.ts";

const OFFLINE = { GIT_ALLOW_PROTOCOL: "none" };

/** Each bean's relay state, or else its status. The answer must not depend on the cache. */
async function states(place) {
  const listed = await place.with(OFFLINE).json("list");
  await place.sh("rm -rf ../kept; mv .git/baton/cache ../kept");
  expect(await place.with(OFFLINE).json("list")).toEqual(listed);
  await place.sh("rm -rf .git/baton/cache; mv ../kept .git/baton/cache");
  return Object.fromEntries(listed.map(({ title, status, relay }) => [title, relay?.state ?? status]));
}

function ready(place) {
  return place.ok("list", "--ready", "-q");
}

test.concurrent("a bean that is only on its branch is listed, linked to and waited for, until it lands", async () => {
  const { coordinator, clone } = await project();
  const one = await assignInto(coordinator, "one");
  const two = await newBean(coordinator, "two", "--blocked-by", one);
  expect(await states(coordinator)).toEqual({ one: "assigned", two: "todo" });
  expect(await ready(coordinator)).toBe("");
  expect((await coordinator.baton("update", two, "--blocking", one)).stderr).toContain("cycle");
  expect((await coordinator.baton("update", one, "-p", "high")).stderr).toContain(`is on bean/${one}`);
  expect(await coordinator.json("check", "--fix")).toMatchObject({ success: true });
  expect((await coordinator.json("show", two)).blocked_by).toEqual([one]);

  const executor = (await clone()).with({ BATON_ACTOR_ID: "actor:agent:erin" });
  expect(await executor.ok("list")).toMatch(/assigned.*one/);
  await executor.ok("claim", one);
  await coordinator.git("fetch", "-q");
  const relay = { state: "claimed", holder: "actor:agent:erin", branch: `bean/${one}` };
  expect(await coordinator.json("show", one)).toMatchObject({ relay, elsewhere: true });
  expect(await coordinator.ok("list", "-s", "in-progress", "-q")).toBe(one);
  expect(await coordinator.ok("prime")).not.toContain("Free to start");

  expect(await coordinator.ok("status")).toContain("progress report due");
  expect(await executor.ok("status")).toMatch(new RegExp(`^NEEDS YOU.*baton ready ${one} --push`, "s"));

  await commitFeature(executor, "one");
  await executor.ok("ready", one, "--push", ...UNCHECKED);
  await coordinator.ok("verify", one);
  await executor.git("pull", "-q");
  expect(await executor.json("show", one)).toMatchObject({ status: "completed", relay: { state: "verified" } });
  expect(await states(coordinator)).toEqual({ one: "verified", two: "todo" });
  expect(await ready(coordinator)).toBe("");
  for (const command of ["status", "prime"]) expect(await coordinator.ok(command)).toContain("merge this");
  await coordinator.ok("board", "--out", "../board.html");
  const board = JSON.parse(/id="data"[^>]*>(.*)<\/script>/.exec(coordinator.read("../board.html"))[1]);
  expect(board.beans.rows).toMatchObject([{ id: one, status: "verified" }, { id: two }]);
  expect(board.records.needs).toMatchObject([{ next: expect.stringContaining("merge this") }]);

  await coordinator.git("switch", "-qc", "behind");
  await coordinator.ok("land", one);
  expect(await states(coordinator)).toEqual({ one: "closed", two: "todo" });
  expect(await ready(coordinator)).toBe(two);
  expect(await coordinator.ok("prime")).toContain(`${two} "two"`);
  await executor.sh("git switch -q main; git pull -q");
  expect(await states(executor)).toEqual({ one: "closed" });
});

test.concurrent("a closed relay frees its dependants although its file lags, and check corrects the file", async () => {
  const { coordinator, clone, remote, id, branch } = await readyToLand();
  await protectMain(remote);
  await pushToMain(await clone("forge"), MERGES.squash(branch));
  await coordinator.ok("verify", id);
  await coordinator.git("pull", "-q");
  const next = await newBean(coordinator, "next", "--blocked-by", id);
  expect(await coordinator.json("show", id)).toMatchObject({ status: "in-progress", relay: { state: "closed" } });
  expect(await ready(coordinator)).toBe(next);
  expect((await coordinator.baton("archive", id)).stderr).toContain(`baton check ${id}`);
  const report = await coordinator.json("check");
  expect([report.exit, report.lagging_files]).toEqual([1, [{ bean_id: id, status: "in-progress" }]]);
  expect(await coordinator.json("check", "--fix")).toMatchObject({ success: true, corrected: 1 });
  expect(await coordinator.json("show", id)).toMatchObject({ status: "completed", relay: { state: "closed" } });

  await coordinator.ok("update", id, "-s", "todo");
  expect(await ready(coordinator)).toBe(id);
  expect(await coordinator.json("check", "--fix")).toMatchObject({ success: true, lagging_files: [] });
});

test.concurrent("a handoff and a blocked Checkpoint show until their bean is closed", async () => {
  const { coordinator } = await team();
  const id = await newBean(coordinator);
  await coordinator.ok("handoff", id, "Fix the rounding.");
  await coordinator.ok("resume", id, "--as", "successor");
  coordinator.write(
    "../checkpoint.md",
    "Status: blocked\nProgress: Half\nDecisions: none\nNext: Ask\nBlockers: Which currency?\n",
  );
  await coordinator.ok("form", "save", "checkpoint", "../checkpoint.md", "--bean", id);
  const views = () =>
    Promise.all([["status"], ["prime"], ["log", id], ["handoff", "--list"]].map((words) => coordinator.ok(...words)));
  const [status, prime, log, list] = await views();
  for (const text of [status, prime, log, list]) expect(text).toContain("Fix the rounding.");
  for (const text of [status, prime, list]) expect(text).toContain("picked up by successor at 2026-03-04T05:06:07Z");
  expect(log).toMatch(/successor.*resumed the handoff/);
  for (const text of [status, prime, log]) expect(text).toContain("Which currency?");

  await coordinator.ok("update", id, "-s", "completed");
  const stillShown = (await views()).map((text) => /rounding|currency/.test(text));
  expect(stillShown).toEqual([false, false, true, false]);
});

test.concurrent("a file that a pull closed outranks a ledger that has not heard of the verdict", async () => {
  const { coordinator, executor, branch } = await landed();
  await coordinator.git("push", "-q", "origin", `:${branch}`);
  await executor.sh("git switch -q main; git pull -q");
  expect(await states(executor)).toEqual({ one: "completed" });
  await executor.ok("status");
  expect(await states(executor)).toEqual({ one: "closed" });
});

test.concurrent("a branch and its handoff end with a landing on a target that is not the default branch", async () => {
  const { coordinator, clone } = await project();
  await coordinator.git("push", "-q", "origin", "main:next");
  const epic = await newBean(coordinator, "epic", "-t", "epic");
  const id = await newBean(coordinator, "one", "-d", "Add one.", "--parent", epic);
  await coordinator.ok("assign", id, ...INTO_MAIN.with(1, "next"));
  const executor = await clone();
  await executor.ok("claim", id);
  expect(await executor.json("check", "--fix")).toMatchObject({ success: true });
  expect((await executor.json("show", id)).parent).toBe(epic);
  await commitFeature(executor, "one");
  await executor.ok("handoff", id, "Fix the rest.");
  await executor.ok("ready", id, "--push", ...UNCHECKED);
  await coordinator.ok("land", id);
  expect((await coordinator.json("handoff", "--list")).handoffs).toEqual([]);
  expect((await coordinator.json("prune", "--yes")).removed).toMatchObject([{ name: `bean/${id}` }]);
  expect(await states(coordinator)).toEqual({ epic: "todo", one: "closed" });
});
