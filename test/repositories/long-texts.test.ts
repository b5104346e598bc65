import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { CHECK, claimed, editBean, lines, newBean, pushFix, team } from "../kit/team.ts";
import { releases, running } from "../release/releases.ts";

const [RELEASE] = await releases();

test.concurrent("every text of a relay command has at most 16,000 characters, and is refused before a check runs", async () => {
  const { executor, id } = await claimed(["--check", 'tests=touch "$HOME/ran"']);
  const long = "x".repeat(16_001);
  const before = await lines(executor, id);
  for (const words of [
    ["ready", id, "-m"],
    ["ready", id, "--unchecked"],
    ["verify", id, "-m"],
    ["report", id, "blocked"],
    ["progress", id],
    ["note", id],
    ["note", id, "Amended", "--setup"],
    ["attempt", id, "--cause"],
    ["release", id, "--offline", "--why"],
    ["cancel", id, "--why"],
    ["exception", "request", id, "--allow", "cancel", "--why"],
    ["exception", "request", id, "--why", "Needed", "--allow"],
    ["exception", "grant", "abcdef", "--why"],
    ["exception", "deny", "abcdef", "--why"],
    ["assign", id, "--because"],
    ["assign", id, "--limit"],
    ["assign", id, "--fails-if"],
  ]) {
    const { code, error } = await executor.json(...words, long);
    expect([words, code, error]).toEqual([words, "TOO_LONG", expect.stringContaining("has 16001 characters")]);
  }
  expect([await lines(executor, id), existsSync(`${executor.home}/ran`)]).toEqual([before, false]);
  await executor.ok("report", id, "done", "🙂".repeat(16_000));
  await executor.ok("ready", id, "-m", "🙂".repeat(16_000));
});

test.concurrent.skipIf(!RELEASE.binary)("a longer text that release 0.1 stored is delivered, and counts", async () => {
  const { executor, coordinator, id } = await claimed();
  await pushFix(executor);
  await running(RELEASE.binary, executor).ok("ready", id, "--offline", "-m", "long ".repeat(4000));
  await executor.ok("sync");
  expect((await coordinator.json("verify", id)).state).toBe("closed");
});

test.concurrent("a bean over 1 MiB is not assigned, and check warns of that", async () => {
  const { coordinator } = await team();
  const id = await newBean(coordinator);
  editBean(coordinator, id, (text) => text + "A line of a pasted log, kept whole.\n".repeat(30_000));
  const refused = await coordinator.json("assign", id, "--check", CHECK);
  expect([refused.exit, refused.error]).toEqual([1, expect.stringContaining("over the limit of 1 MiB")]);
  expect((await coordinator.baton("check", id)).stderr).toContain(refused.error);
});
