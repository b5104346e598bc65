import { describe, expect, test } from "bun:test";
import { counting } from "../kit/network.ts";
import { lacks } from "../kit/programs.ts";
import { assigned, CHECK, claimed, commitFix, follow, hook, newBean, prebuilt, pushFix, team } from "../kit/team.ts";
import { SETTINGS } from "./settings.ts";

describe.concurrent("a partial clone", () => {
  const served = () =>
    prebuilt(["relays for partial clones"], async () => {
      const story = await assigned();
      await story.remote.sh("git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true");
      for (const title of ["Second", "Third"])
        await story.coordinator.ok("assign", await newBean(story.coordinator, title, "-d", "Do it."), "--check", CHECK);
      return story;
    });

  test("makes one more connection than a full one at first, and then as many", async () => {
    const { id, clone, coordinator } = await served();
    const [full, partial] = await Promise.all(
      [await clone("full", "--no-local"), await clone("partial", "--filter=blob:none")].map(counting),
    );
    const first = await full("status");
    expect(await partial("status")).toEqual({ code: 0, connections: first.connections + 1 });
    await coordinator.ok("note", id, "Something new");
    expect(await partial("log", id)).toEqual(await full("log", id));
    expect(await partial("status", "--offline")).toEqual({ code: 0, connections: 0 });
  });

  test("works offline after `fetch`, with no connection, and its work comes back", async () => {
    const { id, clone, coordinator } = await served();
    const laptop = await clone("laptop", "--filter=blob:none", "--no-checkout");
    await laptop.sh("git switch -q --orphan empty");
    await laptop.ok("fetch", id);
    const run = await counting(laptop);
    expect(await run("claim", id, "--offline")).toEqual({ code: 0, connections: 0 });
    await commitFix(laptop);
    expect(await run("ready", id, "--offline")).toEqual({ code: 0, connections: 0 });
    await laptop.ok("sync");
    expect((await coordinator.json("verify", id)).state).toBe("closed");
  });

  test("without trees reads its relays over a few connections, and works offline", async () => {
    const { id, clone, executor } = await served();
    await executor.ok("claim", id);
    await pushFix(executor);
    await executor.sh(`baton release ${id} --why Later`);
    const laptop = await clone("laptop", "--filter=tree:0");
    const run = await counting(laptop);
    const first = await run("status");
    expect(first.connections - (await run("status")).connections).toBeLessThanOrEqual(2);
    await laptop.ok("fetch", id);
    for (const words of [["claim", id], ["ready", id], ["status"]])
      expect(await run(...words, "--offline")).toEqual({ code: 0, connections: 0 });
  });

  test("that lacks a bean's file while the remote is down sees no breach", async () => {
    const { id, url, clone, executor } = await served();
    const partial = await clone("partial", "--filter=blob:none");
    await partial.ok("status");
    await executor.ok("claim", id);
    await partial.sh(
      `git fetch -q; git fetch -q --no-filter origin refs/baton/ledger:refs/baton/ledger; mv ${url} ${url}.away`,
    );
    for (const flags of [[], ["--offline"]]) {
      const { handoffs } = await partial.json("status", ...flags);
      expect(handoffs.find((each) => each.id === id)).toMatchObject({ state: "claimed", failure: null });
    }
  });
});

test.concurrent("a sparse checkout that leaves out the store is told how to add it", async () => {
  const { clone } = await assigned();
  const sparse = await clone("sparse", "--sparse", "-b", "work");
  expect(await sparse.ok("doctor")).toContain("sparse-checkout add beans");
  await follow(sparse, (await sparse.baton("list")).stderr);
  expect(await sparse.json("list")).toHaveLength(1);
});

test.concurrent("a fetch goes on past the time limit while bytes arrive", async () => {
  const { id, coordinator, executor } = await assigned();
  await coordinator.sh("head -c 400000 /dev/urandom > asset; git add asset; git commit -qm Asset; git push -q");
  // Twenty pieces, a third of a second apart.
  const trickle = `while dd bs=20000 count=1 of=$HOME/piece 2>/dev/null && [ -s $HOME/piece ]; do cat $HOME/piece; [ $(wc -c < $HOME/piece) -lt 4000 ] || sleep 0.3; done`;
  await executor.git("config", "remote.origin.uploadpack", `slow() { git-upload-pack "$1" | ${trickle}; }; slow`);
  await executor.with({ BATON_REMOTE_TIMEOUT: "4s" }).ok("fetch", id);
  expect(await executor.git("cat-file", "-s", "origin/work:asset")).toBe("400000");
});

describe.concurrent("two working trees of one clone", () => {
  test("each claim a bean on one branch, push with plain git, and get them closed", async () => {
    const { id, coordinator, executor, remote } = await claimed();
    await coordinator.git("pull", "-q");
    const other = await newBean(coordinator, "Add notes", "-d", "Write them.");
    await coordinator.ok("assign", other, "--check", "notes=test -f notes.txt");
    await executor.git("worktree", "add", "-q", "--detach", "../second");
    const second = executor.at("../second");
    const firstHead = await executor.git("rev-parse", "HEAD");

    await second.ok("claim", other);
    await second.sh("echo notes > notes.txt; git add notes.txt; git commit -qm Notes");
    expect((await second.json("ready", other)).code).toBe("UNPUSHED_WORK");
    await second.sh(`git push -q; git commit -qm More --allow-empty; baton push ${other} work; baton ready ${other}`);
    expect(await second.git("status", "--porcelain", "--branch")).toBe("## work+second...origin/work");
    expect(await executor.git("rev-parse", "HEAD")).toBe(firstHead);

    await executor.git("pull", "-q");
    await pushFix(executor);
    await executor.ok("ready", id);
    for (const each of [id, other]) expect((await coordinator.json("verify", each)).state).toBe("closed");
    expect(await remote.git("branch", "--format=%(refname:short)")).toBe("main\nwork");
  });

  test("the second can work offline, and hand off under the branch's real name", async () => {
    const { id, coordinator, executor, clone } = await assigned();
    await executor.sh("git switch -q work; git worktree add -q --detach ../second");
    const second = executor.at("../second");
    await second.ok("claim", id, "--offline");
    await commitFix(second);
    await second.sh(
      `baton ready ${id} --offline; baton sync; echo half > notes.txt; baton handoff ${id} 'Fix the rest.' --push`,
    );
    await second.ok("resume", id);
    const next = await clone("next");
    await next.ok("resume", id);
    expect([await next.git("branch", "--show-current"), next.read("notes.txt")]).toEqual(["work", "half\n"]);
    expect((await coordinator.json("verify", id)).state).toBe("closed");
  });

  test("hints name the tree that holds a claim, and the way back once it is gone", async () => {
    const { id, executor } = await assigned();
    await executor.git("worktree", "add", "-q", "../linked", "work");
    await executor.at("../linked").ok("claim", id, "--as", "bot");
    expect((await executor.json("claim", id, "--as", "bot")).hint).toEndWith(executor.path("../linked"));
    await executor.git("worktree", "remove", "../linked");
    expect((await executor.json("claim", id, "--as", "other")).hint).not.toContain("release");
    const { hint } = await executor.json("claim", id, "--as", "bot");
    expect((await executor.json("ready", id, "--as", "bot")).hint).toBe(hint);
    await follow(executor, hint);
    await executor.ok("claim", id, "--as", "bot");
  });
});

describe.skipIf(lacks("ssh-keygen")).concurrent("with commit.gpgsign", () => {
  const SIGN = "git config gpg.format ssh; git config commit.gpgsign true; git config user.signingkey ~/key";

  test("a key that cannot sign stops a publication, and doctor names it", async () => {
    const { coordinator, remote } = await team();
    await coordinator.sh(SIGN);
    const tip = await remote.git("rev-parse", "work");
    const id = await newBean(coordinator);
    expect((await coordinator.json("assign", id, "--check", CHECK)).code).toBe("SIGNING_FAILED");
    expect((await coordinator.baton("doctor")).stdout).toMatch(/problem +commits/);
    expect(await remote.git("rev-parse", "work")).toBe(tip);
    await coordinator.sh(`ssh-keygen -q -t ed25519 -N '' -f ~/key; baton assign ${id} --check t=true`);
  });

  test("the ledger and snapshots are signed where they are branches, also events from before signing was on", async () => {
    const { coordinator, remote } = await team({ ".baton/config.yml": "refs:\n  prefix: refs/heads/baton/\n" });
    await hook(remote, "pre-receive", SETTINGS.signed.receive);
    await coordinator.sh("baton create Paging; git add -A; git commit -qm Bean");
    coordinator.write("../form.md", "status: in_progress\nprogress: Half\ndecisions: None\nnext: The rest\n");
    await coordinator.ok(
      "form",
      "save",
      "checkpoint",
      "../form.md",
      "--slug",
      "early",
      "--bean",
      (await coordinator.json("list"))[0].id,
    );
    await coordinator.sh(
      `ssh-keygen -q -t ed25519 -N '' -f ~/key; ${SIGN}; git commit -q --amend --no-edit; echo more >> paging.txt`,
    );
    await coordinator.ok("review", "capture");
    expect(await coordinator.json("sync")).toMatchObject({ sent: 3, snapshots: [expect.any(String)] });
  });

  test("doctor warns a clone that does not sign, where everyone else does", async () => {
    const { coordinator, clone } = await team();
    await coordinator.sh(
      `ssh-keygen -q -t ed25519 -N '' -f ~/key; ${SIGN}; git commit -q --amend --no-edit; git push -qf origin HEAD:main`,
    );
    expect(await (await clone("unsigned")).ok("doctor")).toMatch(/warning +commits/);
  });
});

test.concurrent("a linked working tree finds a remote whose path is relative to the main one", async () => {
  const { id, executor, root } = await assigned();
  await executor.sh(
    `git remote set-url origin ../../../acme/demo.git; git worktree add -q --detach ${root}/a/b/c/d/linked`,
  );
  const linked = executor.at(`${root}/a/b/c/d/linked`);
  await linked.ok("claim", id);
  await commitFix(linked);
  expect((await linked.json("ready", id, "--push")).exit).toBe(0);
});
