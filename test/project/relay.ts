import { expect } from "bun:test";
import { team } from "../kit/team.ts";

/** One relay from `create` to `verify`. `start(place, words)` runs the `baton` that is under test. */
export async function expectRelay(start) {
  async function baton(place, ...words) {
    const { code, stdout, stderr } = await start(place, words);
    expect(code, stderr).toBe(0);
    return stdout.trim();
  }
  const { coordinator, clone, published } = await team();
  const { id } = JSON.parse(
    await baton(coordinator, "create", "Fix paging", "-d", "Page 2 repeats a row.", "--json"),
  ).bean;
  // Only the shell's own words, because PATH may have no other program.
  const check = 'tests=read word < paging.txt && test "$word" = exclusive';
  const sentence = await baton(coordinator, "assign", id, "--check", check);
  const executor = await clone();
  await baton(executor, "claim", sentence);
  expect((await start(executor, ["ready", id])).code).not.toBe(0);
  await executor.sh("echo exclusive > paging.txt; git commit -qam 'Fix paging'; git push -q");
  await baton(executor, "ready", id);
  await baton(coordinator, "verify", id);
  expect(await published(id)).toContain("status: completed");
  await baton(coordinator, "check", "--ledger");
  return { coordinator, id };
}
