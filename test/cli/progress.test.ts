import { expect, test } from "bun:test";
import { claimed } from "../kit/team.ts";

test("a slow step is named on a terminal and then erased, and a pipe gets none of it", async () => {
  const { executor, id } = await claimed(["--check", "slow=sleep 1.5; false"]);
  const { screen } = await executor.terminal(["ready", id]);
  expect(screen).toMatch(/Running .*slow.* \(\d+s\)/);
  expect(screen).toContain("\r\x1b[K\x1b[31merror:");
  expect((await executor.baton("ready", id)).stderr).not.toContain("\r");
});
