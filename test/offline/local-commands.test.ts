import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { BINARY } from "../kit/sandbox.ts";
import { assigned, CHECK, claimed, commitFix, hook, lines, newBean, prebuilt, pushFix, team } from "../kit/team.ts";

const canMount =
  Bun.which("unshare") !== null && Bun.spawnSync(["unshare", "-rm", "mount", "--bind", "/tmp", "/tmp"]).success;
if (!canMount) console.warn("unshare cannot mount a folder read-only here, so no test reads a read-only .git");

/** A script that says when it has begun, and then hangs until it is released. */
function gate(root) {
  return {
    script: `touch ${root}/reached; while [ ! -e ${root}/released ]; do sleep 0.05; done`,
    async reached() {
      while (!existsSync(`${root}/reached`)) await Bun.sleep(20);
    },
    release: () => Bun.write(`${root}/released`, ""),
  };
}

/** An executor that has pushed its fix, and has fetched `other`, which is assigned too. */
function withAnotherBean() {
  return prebuilt(["withAnotherBean"], async () => {
    const story = await claimed();
    const { coordinator, executor } = story;
    await pushFix(executor);
    await coordinator.git("pull", "-q");
    const other = await newBean(coordinator, "Another task", "-d", "Do it.");
    await coordinator.ok("assign", other, "--check", CHECK);
    await executor.ok("fetch", other);
    await executor.git("pull", "-q");
    return { ...story, other };
  });
}

describe.concurrent("while the remote hangs", () => {
  test.each(["fetch", "push"])(
    "in a %s, local commands finish, and nothing that either wrote is lost",
    async (phase) => {
      const { root, id, other, remote, coordinator, executor } = await withAnotherBean();
      const { script, reached, release } = gate(root);
      if (phase === "push") await hook(remote, "pre-receive", script);
      else await executor.git("config", "remote.origin.uploadpack", `${script}; git-upload-pack`);

      let hasEnded = false;
      const hanging = executor
        .with({ BATON_REMOTE_TIMEOUT: "10m" })
        .ok("ready", id)
        .finally(() => (hasEnded = true));
      await reached();
      executor.write("notes.txt", "Unfinished\n");
      for (const words of [
        ["prime"],
        ["list"],
        ["show", id],
        ["status", "--offline"],
        ["log", id, "--offline"],
        ["progress", id, "Written meanwhile", "--offline"],
        ["claim", other, "--offline"],
        ["review", "capture"],
        ["review", "observation", "add", "--track", "agent:a", "--title", "Seen"],
      ])
        await executor.ok(...words);
      expect(hasEnded).toBe(false);
      await release();
      await hanging;

      await executor.ok("sync");
      expect((await coordinator.json("log", id)).state).toBe("ready-to-close");
      expect(await lines(coordinator, id)).toContain("progress Written meanwhile");
      expect((await coordinator.json("log", other)).state).toBe("claimed");
      expect((await executor.json("check", "--ledger")).exit).toBe(0);
    },
  );
});

test("commands that wait for one whose remote never answers fail with it, and do not each wait again", async () => {
  const { root, id, executor } = await claimed();
  await executor.git("config", "remote.origin.uploadpack", `echo >> ${root}/connections; sleep 60; git-upload-pack`);
  const impatient = executor.with({ BATON_REMOTE_TIMEOUT: "8s" });
  const results = await Promise.all([impatient.json("sync"), impatient.json("gate", id), impatient.json("ready", id)]);
  expect(results).toMatchObject(Array(3).fill({ code: "UNREACHABLE", timed_out: true }));
  expect(executor.read(`${root}/connections`)).toBe("\n");
});

describe.skipIf(!canMount).concurrent("in a read-only .git", () => {
  function readOnly(place, ...words) {
    const script =
      'mount --bind .git .git && mount -o remount,bind,ro .git && ! touch .git/probe 2>/dev/null && exec "$@"';
    return place.run(["unshare", "-rm", "sh", "-c", script, "sh", BINARY, ...words]);
  }

  async function expectSameAsWritable(place, id) {
    const reads = [["prime"], ["list"], ["show", id], ["log", id, "--offline"], ["status", "--offline"]];
    const results = [];
    for (const words of reads) results.push(await readOnly(place, ...words));
    for (const [index, words] of reads.entries()) {
      expect(results[index]).toEqual(await place.baton(...words));
      expect(results[index]).toMatchObject({ code: 0, stdout: expect.stringContaining(id) });
    }
  }

  test("reading gives what it gives in a writable one, with an unread note and offline work", async () => {
    const { id, coordinator, executor } = await claimed();
    await coordinator.ok("note", id, "Mind the last page");
    await executor.ok("sync");
    await commitFix(executor);
    await executor.ok("ready", id, "--offline");
    await expectSameAsWritable(executor, id);
  });

  test("reading works in a clone that has only pulled, where Baton has never written", async () => {
    const { id, executor } = await assigned();
    await executor.git("switch", "-q", "work");
    await expectSameAsWritable(executor, id);
  });

  test("reading works in a repository with no remote", async () => {
    const { coordinator } = await team();
    await coordinator.git("remote", "remove", "origin");
    const id = await newBean(coordinator);
    await coordinator.ok("assign", id, "--check", CHECK);
    await expectSameAsWritable(coordinator, id);
  });

  test("the board is written without the diff of a revision that this clone has not fetched", async () => {
    const { coordinator, executor } = await assigned();
    coordinator.write("paging.txt", "exclusive\n");
    await coordinator.sh("baton review capture --summary 'Fix paging'; baton sync");
    await executor.sh(
      "git clone -q --no-local -b work $(git remote get-url origin) ../fresh; baton -C ../fresh status",
    );
    expect(await readOnly(executor.at("../fresh"), "board", "--out", "../board.html")).toMatchObject({ code: 0 });
    expect(executor.read("../board.html")).toContain("is read-only");
  });

  test("a revision is compared with the working tree", async () => {
    const { coordinator: place } = await team();
    await place.sh("echo exclusive > paging.txt; baton review capture --summary Fix; echo later > new.txt");
    expect((await readOnly(place, "review", "diff", "--live")).stdout).toContain("+later");
    expect((await readOnly(place, "review", "gate")).stderr).toContain("it differs in new.txt");
  });

  test("log and status say why they cannot fetch, and a write fails with the cause", async () => {
    const { id, executor } = await claimed();
    for (const words of [["log", id], ["status"]]) {
      const { code, stdout, stderr } = await readOnly(executor, ...words);
      expect([code, stdout, stderr]).toEqual([0, expect.stringContaining(id), expect.stringContaining("is read-only")]);
    }
    expect((await readOnly(executor, "doctor")).stdout).toContain("is read-only");
    for (const words of [
      ["ready", id],
      ["progress", id, "Half way"],
      ["review", "capture", "--allow-empty"],
      ["handoff", id, "Fix the rest."],
      ["hooks", "install"],
      ["update", id, "-p", "high"],
      ["wait", id],
    ])
      expect(await readOnly(executor, ...words)).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/read-only.*hint: .*sandbox.*MCP tools/is),
      });
  });
});

describe.concurrent("offline work in a linked working tree", () => {
  const workedInLinkedTree = () => prebuilt(["workedInLinkedTree"], workInLinkedTree);
  async function workInLinkedTree() {
    const story = await assigned();
    await story.executor.git("worktree", "add", "-q", "../linked", "work");
    const linked = story.executor.at("../linked");
    await linked.ok("claim", story.id, "--offline");
    await commitFix(linked);
    await linked.ok("ready", story.id, "--offline");
    return { ...story, linked };
  }

  test("is named by doctor and status in the main one, whose sync delivers it", async () => {
    const { id, coordinator, executor, linked } = await workedInLinkedTree();
    expect((await executor.baton("doctor")).stdout).toContain(`the offline work on ${id} (in the working tree linked)`);
    expect(await executor.ok("status")).toContain("baton sync");
    expect((await executor.json("sync")).delivered).toMatchObject([{ id, pushed: ["work"] }]);
    expect(await linked.git("status", "--porcelain", "--branch")).toBe("## work...origin/work");
    await linked.ok("gate", id);
    expect((await coordinator.json("verify", id)).state).toBe("closed");
  });

  test("outlives git worktree remove", async () => {
    const { id, coordinator, executor } = await workedInLinkedTree();
    await executor.git("worktree", "remove", "../linked");
    expect((await executor.json("sync")).delivered).toMatchObject([{ id, pushed: ["work"] }]);
    expect((await coordinator.json("verify", id)).state).toBe("closed");
  });

  test("whose working tree is gone is given up if a note came, with a way to go on", async () => {
    const { id, coordinator, executor } = await workedInLinkedTree();
    await coordinator.ok("note", id, "Mind the last page");
    await executor.git("worktree", "remove", "../linked");
    expect((await executor.json("sync")).hint).toContain(`baton claim ${id}`);
    await executor.ok("claim", id);
  });

  test("waits for its own executor to read a note, however often another working tree syncs", async () => {
    const { id, coordinator, executor, linked } = await workedInLinkedTree();
    await coordinator.ok("note", id, "Mind the last page");
    for (const _ of [1, 2]) expect((await executor.json("sync")).hint).toContain(`baton -C ${linked.directory} sync`);
    expect((await linked.baton("sync")).stderr).toContain("Mind the last page");
    expect((await executor.json("sync")).delivered).toMatchObject([{ id }]);
  });
});
