import { describe, expect, test } from "bun:test";
import { assigned } from "../kit/team.ts";
import { started } from "../runs/story.ts";

describe.concurrent("what Baton says of where a record is", () => {
  test("a handoff's text goes with the next push of the ledger, and its files with sync", async () => {
    const { coordinator, remote, id } = await assigned();
    coordinator.write("wip", "wip\n");
    const { stderr } = await coordinator.baton("handoff", id, "Fix the odd thing.");
    expect(stderr).toContain(
      "Its text goes with the next command that pushes the ledger, and its files with `baton sync`",
    );
    const onRemote = () =>
      remote.sh(`git grep -l 'odd thing' refs/baton/ledger | wc -l; git for-each-ref refs/baton/snapshots | wc -l`);
    const counts = [await onRemote()];
    for (const command of [["note", id, "Hello"], ["sync"]])
      counts.push(await coordinator.ok(...command).then(onRemote));
    expect(counts.map((text) => text.replace(/\s+/, " "))).toEqual(["0 0", "1 0", "1 1"]);
  });

  test("a run is not called delivered from a clone that lacks its work", async () => {
    const { agent, id, clone } = await started({ steps: [{ check: "true" }, { check: "false" }] });
    await agent.sh(`echo 1 > one; baton run attempt ${id} --approach One --offline; baton run risk ${id} Unsent`);
    const other = await clone();
    expect(await other.ok("run", "deliver", id)).toContain("not all of its work");
    expect((await other.json("run", "stop", id)).delivered).toBe(false);
    await agent.ok("run", "deliver", id);
    expect((await other.json("run", "deliver", id)).missing).toEqual([]);
  });
});
