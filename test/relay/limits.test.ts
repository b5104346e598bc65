import { describe, expect, test } from "bun:test";
import { assigned, CHECK, claimed, commitFix, editBean, lines, newBean, repository, team } from "../kit/team.ts";

describe.concurrent("the gate", () => {
  test("stops once for a note, and for good when the claim or a pin is gone", async () => {
    const { executor, coordinator, id } = await claimed(["--check", CHECK, "--pin", "tool=cmd:echo 1$TOOL"]);
    await executor.ok("gate", id);
    await coordinator.ok("note", id, "Keep the rows");
    const stopped = await executor.baton("gate", id);
    expect([stopped.code, stopped.stderr.includes("Keep the rows")]).toEqual([3, true]);
    await executor.ok("gate", id);
    expect((await executor.with({ TOOL: "2" }).json("gate", id)).code).toBe("PIN_MISMATCH");
    await coordinator.ok("note", id, "The tool has moved on", "--expect", "tool=12");
    await executor.with({ TOOL: "2" }).sh(`baton log ${id}; baton gate ${id}`);
    await executor.ok("release", id, "--why", "Out of time");
    expect((await executor.json("gate", id)).code).toBe("NOT_CLAIMED");
  });
});

describe.concurrent("push", () => {
  test("takes what the limits allow, says so on the channel, and refuses the rest", async () => {
    const { executor, remote, id } = await claimed();
    await commitFix(executor);
    for (const refspec of ["work:main", "HEAD:refs/tags/v1", "refs/heads/*:refs/heads/x/*"]) {
      expect((await executor.json("push", id, refspec)).code).toBe("OUTSIDE_LIMITS");
    }
    expect((await executor.json("push", id, "nothing")).code).toBe("INVALID_REFSPEC");
    await executor.ok("push", id, "HEAD");
    expect(await remote.git("for-each-ref", "--format=%(refname:short) %(subject)", "refs/heads", "refs/tags")).toBe(
      "main Start\nwork Fix paging",
    );
    expect((await lines(executor, id)).at(-1)).toStartWith("pushed refs/heads/work");
    await executor.git("commit", "-q", "--amend", "-m", "Reworded");
    expect((await executor.json("push", id, "work")).code).toBe("NOT_FAST_FORWARD");
  });

  test("refuses a commit that touches another bean", async () => {
    const { executor, id } = await claimed();
    await executor.sh(
      "printf -- '---\ntitle: Mine\n---\n' > beans/demo-zzzz--mine.md; git add -A; git commit -qm Mine",
    );
    expect(await executor.json("push", id, "work")).toMatchObject({
      code: "OTHER_BEAN",
      details: ["beans/demo-zzzz--mine.md"],
    });
    await executor.sh(`git revert --no-edit HEAD; baton push ${id} work`);
  });

  test("refuses to close the bean, and the gate shows a denial in words once", async () => {
    const { executor, coordinator, id } = await claimed();
    const request = await executor.ok(
      "exception",
      "request",
      id,
      "--allow",
      "drop the old rows",
      "--why",
      "They repeat",
    );
    await coordinator.ok("exception", "deny", request, "--as", "dana@example.com");
    expect((await executor.json("gate", id)).details[0]).toContain("denied drop the old rows");
    editBean(executor, id, (text) => text.replace("in-progress", "completed"));
    await executor.git("commit", "-qam", "Done");
    expect((await executor.json("push", id, "work")).error).toContain("its status (completed)");
  });

  test("refuses a change under .baton/ where the handed branch is the trust branch", async () => {
    const { executor, id } = await claimed(["--check", CHECK, "--trust-branch", "work"]);
    await executor.sh("baton key enroll; git commit -qm Enrol");
    expect((await executor.json("push", id, "work")).code).toBe("TRUST_CHANGE");
  });

  test("from a clone of an input obeys the same limits, by the hook too", async () => {
    const { root, coordinator, clone } = await team();
    const { url } = await repository(root, "catalogue", { "a.txt": "a\n" });
    const id = await newBean(coordinator);
    await coordinator.ok(
      "assign",
      id,
      "--check",
      CHECK,
      "--pin",
      `c=git:${url}#main`,
      "--fresh",
      "c",
      "--push-to",
      `${url}#cache/*`,
    );
    const executor = await clone();
    const copy = executor.at((await executor.json("claim", id)).inputs[1].copy);
    await copy.git("commit", "-q", "--allow-empty", "-m", "Seed");
    expect((await copy.run(["git", "push", "origin", "main"])).stderr).toContain("outside the limits");
    await copy.sh(`git push -q origin HEAD:cache/one; baton push ${id} HEAD:refs/heads/cache/two`);
    await executor.ok("push", id, "HEAD:refs/heads/cache/three", "--from", copy.directory);
    expect((await executor.json("push", id, "HEAD:refs/heads/cache/four")).code).toBe("OUTSIDE_LIMITS");
    expect((await executor.json("exception", "request", id, "--allow", "force:cache/one", "--why", "x")).allow).toBe(
      `force:${url}#cache/one`,
    );
    expect((await executor.at(url).git("branch", "--list", "cache/*")).split("\n")).toHaveLength(3);
  });
});

describe.concurrent("the hook", () => {
  test.each([
    [".git/hooks", ":"],
    ["tools", "git config core.hooksPath tools"],
  ])("keeps one that is in %s, and binds only while a claim is held", async (folder, configure) => {
    const { executor, id } = await assigned();
    executor.write(`${folder}/pre-push`, '#!/bin/sh\ncut -d" " -f3 >> ~/seen\n');
    await executor.sh(`chmod +x ${folder}/pre-push; ${configure}; baton hooks install; baton hooks install
      git push -q origin main:before; baton claim ${id}; ! git push -q origin main:during`);
    await commitFix(executor);
    await executor.git("push", "-q");
    expect(executor.read("../../seen")).toBe("refs/heads/before\nrefs/heads/work\n");
  });
});

describe.concurrent("wait", () => {
  test("before a claim, is the executor's where this tree reported for it", async () => {
    const { coordinator, executor, id } = await assigned(["--check", CHECK, "--executor", "laptop"]);
    await executor.ok("report", id, "blocked", "No mirror");
    expect((await executor.json("wait", id, "--timeout", "1s")).code).toBe("TIMEOUT");
    await executor.ok("exception", "request", id, "--allow", "use another mirror", "--why", "It is down");
    const { events } = await coordinator.json("wait", id);
    expect(events.map(({ actor }) => actor)).toEqual(["actor:agent:laptop", "actor:agent:laptop"]);
    await coordinator.ok("note", id, "Try now");
    expect(await executor.ok("wait", id)).toContain("Try now");
  });

  test("returns what someone else posts, once", async () => {
    const { executor, coordinator, id } = await claimed();
    await executor.ok("report", id, "blocked", "no mirror");
    const waiting = executor.json("wait", id);
    await coordinator.ok("note", id, "Use the second mirror");
    expect((await waiting).events.map(({ line }) => line)).toEqual([`${id}: note Use the second mirror`]);
    const timedOut = await executor.json("wait", id, "--timeout", "1s");
    expect([timedOut.exit, timedOut.code]).toEqual([3, "TIMEOUT"]);
    expect(await coordinator.ok("wait", id)).toContain("blocked no mirror");
  });
});
