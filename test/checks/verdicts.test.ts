import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { claimed, prebuilt, pushFix } from "../kit/team.ts";
import { planOf } from "../runs/story.ts";

const sample = (name) => readFileSync(join(import.meta.dir, "../runs/samples", name), "utf8");

const FILES = {
  "failing.txt": sample("pytest/fail.txt"),
  "failing.tap": [
    ...["TAP version 13", "not ok 1 - pages", "  ---", "  error: 'Page 2 repeats a row'", "  ...", "1..1"],
    ...["tests 1", "suites 0", "pass 0", "fail 1", "cancelled 0", "skipped 0", "todo 0"].map((total) => `# ${total}`),
  ].join("\n"),
  "quoting.txt": sample("bun/pass.txt").replace("panic: logged\n", () => sample("pytest/fail.txt")),
};

/** A fix that is pushed, and a run that has started. The check of both is whatever `$CHECK` holds. */
function beforeTheCheck(timeout) {
  return prebuilt(["checks/beforeTheCheck", timeout], async () => {
    const check = 'eval "$CHECK"';
    const story = await claimed(["--check", `tests=${check}`, "--timeout", timeout], FILES);
    const { executor, coordinator } = story;
    await pushFix(executor);
    await coordinator.sh("git add -A; git commit -qm Beans --allow-empty");
    coordinator.write("plan.yml", planOf({ steps: [{ check, timeout }] }));
    return { ...story, run: await coordinator.ok("run", "start", "--plan", "plan.yml", "--as", "codex") };
  });
}

describe("`ready`, `review validation run` and `run attempt` agree on a check that", () => {
  test.each([
    ["exits 0", "true", true],
    ["exits 1", "false", false],
    ["exits 0 with failures in its closing totals", "cat failing.txt | tail", false],
    ["exits 0 with only the end of TAP output that has failures", "cat failing.tap | tail", false],
    ["exits 0 with output that no reader knows", "echo '3 failures, FAILED, error: not ok'", true],
    ["passes, and only quotes another run's failures", "cat quoting.txt", true],
    ["runs out of time, and then exits 0", "trap 'exit 0' TERM; sleep 60 & wait", false],
  ])("%s", async (_, check, passes) => {
    const timeout = check.includes("sleep") ? "1s" : "5m";
    const { id, run, ...story } = await beforeTheCheck(timeout);
    const [executor, coordinator] = [story.executor, story.coordinator].map((place) => place.with({ CHECK: check }));
    const ready = await executor.baton("ready", id);

    await executor.ok("review", "capture", "--base", "HEAD^");
    const validation = ["review", "validation", "run", "--track", "agent:a", "--check-name", "tests"];
    const inPlace = await executor.baton(...validation, "--timeout", timeout, "--", check);
    const fresh = await executor.baton(...validation, "--timeout", timeout, "--fresh", "--", check);
    const attempt = await coordinator.baton("run", "attempt", run, "--approach", "Change nothing");

    expect([ready, inPlace, fresh, attempt].map(({ code }) => code)).toEqual(Array(4).fill(passes ? 0 : 5));
    if (check.includes("tail"))
      for (const { stdout, stderr } of [ready, fresh]) expect(stdout + stderr).toContain("reported failing tests");
  });
});
