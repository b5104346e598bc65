// `work` is killed, and started again. An agent may then run twice, so what counts is the end, and not each event.
import { beforeAll, describe, expect, test } from "bun:test";
import { scriptedAgent } from "../kit/agent.ts";
import { testsAll } from "../kit/depth.ts";
import { assignInto, project } from "../kit/landing.ts";
import { sandbox } from "../kit/sandbox.ts";
import { canKill, kill, killPoints } from "./faults.ts";
import { copy, eventsIn } from "./world.ts";

const SEED = process.env.BATON_FAULTS ?? (testsAll ? "1" : undefined);
/** It has hundreds of points, and each try takes seconds. */
const TRIES = SEED === "all" ? 40 : 8;
/** For one try. Tracing stops the loop at every system call, which is slow on a busy machine. */
const TIMEOUT = 200_000;

/** A bean whose first landing conflicts, saved before the loop starts, and the points at which that loop can be killed. */
async function prepare() {
  const [{ coordinator: lead, clone, remote, root }, scratch] = [await project(), sandbox()];
  const admin = await clone("admin");
  // Like a real agent, it resolves only the conflicts of which it is told.
  const agent = await scriptedAgent(lead, {
    one: `feature; sed -i 's/^1$/mine/' lines.txt
      if grep -q 'conflict markers, in .lines.txt' "$P"; then sed -i '/^[<=>]\\{7\\}/d' lines.txt; fi
      cd ${admin.directory}; if grep -qx 1 lines.txt; then sed -i s/^1$/theirs/ lines.txt; git commit -qam Theirs; fi; git push -q || :`,
  });
  await assignInto(lead, "one");
  const words = ["work", "--land", ...agent.command];
  await copy(lead, root, `${scratch}/before`);
  const { result, points } = await killPoints(lead, words, scratch);
  expect(result.code, result.stdout + result.stderr).toBe(0);
  return { lead, remote, root, scratch, words, points };
}

describe.skipIf(!canKill || SEED === undefined)("a loop that is killed, and started again,", () => {
  let world: Awaited<ReturnType<typeof prepare>>;
  beforeAll(async () => {
    world = await prepare();
  }, TIMEOUT);

  test.each(Array.from({ length: TRIES }, (_, index) => index + 1))(
    `lands its bean once, through a conflict: a kill in part %d of ${TRIES}`,
    async (part) => {
      const { lead, remote, root, scratch, words, points } = world;
      const offset = (Bun.hash.xxHash32(SEED) % 100) / 100;
      const point = points[Math.floor(((part - 1 + offset) * points.length) / TRIES)];
      await copy(lead, `${scratch}/before`, root);
      await kill(lead, words, point, scratch);
      const { code, stdout, stderr } = await lead.baton(...words);
      const found = {
        code,
        landings: [...(await eventsIn(remote)).values()].filter((type) => type === "relay.land").length,
        lines: (await remote.git("show", "main:lines.txt")).split("\n", 3),
        files: await remote.git("ls-tree", "-r", "--name-only", "main", "one.txt", "test/one"),
        worktrees: (await lead.git("worktree", "list")).split("\n").length,
      };
      expect(found, `killed at ${point.call} ${point.count}\n${stdout}${stderr}`).toEqual({
        code: 0,
        landings: 1,
        lines: ["mine", "theirs", "2"],
        files: "one.txt\ntest/one",
        worktrees: 1,
      });
    },
    TIMEOUT,
  );
});
