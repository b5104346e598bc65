import { describe, expect, test } from "bun:test";
import { machine } from "../kit/sandbox.ts";
import { assigned, everythingIn, follow, newBean, stateOf, team } from "../kit/team.ts";
import { expectNothingChanges, FILES, handedOff, TASK } from "./story.ts";

describe.concurrent("resume", () => {
  test("brings back every kind of change in another clone, and the author keeps its own", async () => {
    const { coordinator: author, clone } = await team(FILES);
    const id = await newBean(author);
    await author.sh(`git switch -qc private; echo u > unpushed.txt; git add unpushed.txt; git commit -qm Unpushed
      echo stashed > both.txt; git stash -q
      echo 2 > both.txt; echo s > staged.txt; git add both.txt staged.txt; echo 3 > both.txt
      rm gone.txt folder; mkdir folder; echo in > folder/in.txt; chmod +x run.sh; ln -s paging.txt link
      printf '\\000\\377\\r\\n' > 'bin ary'; printf 'a\\r\\nb' > ./-é.txt
      echo i > 'in 100%.txt'; git add -N 'in 100%.txt'`);
    const before = await stateOf(author);
    const { payload } = await author.json("handoff", id, TASK);
    expect(payload.state).toEqual({ checkpoint: expect.any(String), branch: "private", uncommitted: true });
    await author.ok("sync");
    expect(await stateOf(author)).toBe(before);
    expect((await author.json("resume")).restored).toBe(false);

    const next = await clone();
    expect(await next.ok("resume", id.slice(-4))).toStartWith(`Task: ${TASK}\nDeliverable: change\n`);
    expect(await stateOf(next)).toBe(before.replace(/stash@.*\n/, ""));
  });

  test("works before the first commit, and leaves out ignored files and a nested repository", async () => {
    const author = machine();
    await author.sh(
      "git init -q; baton init; echo '*.log' > .gitignore; echo x > a.log; git init -q inner; echo y > inner/y",
    );
    const { stderr } = await author.baton("handoff", TASK, "--yes");
    expect(stderr).toContain("inner/ is a repository of its own");
    await author.sh("rm -rf beans .gitignore a.log inner");
    await author.git("init", "-q", "../again");
    const next = author.at("../again");
    await next.git("fetch", "-q", author.directory, "refs/baton/*:refs/baton/*");
    await next.ok("resume");
    expect(await next.sh("ls -A")).toBe(".beans.yml\n.git\n.gitignore\nbeans");
  });

  test("takes the latest handoff whatever the clocks say, and tells a second pickup of the first", async () => {
    const { author, id, next, clone } = await handedOff();
    await author.with({ BATON_NOW: "2020-01-01" }).ok("handoff", id, "Fix the newer thing.", "--push");
    expect(await next.ok("handoff", "--list")).toMatch(/^[^\n]*Fix the newer thing.$/);
    expect(await next.ok("handoff", "--resume", id, "--as", "first")).toContain("Fix the newer thing.");
    expect((await author.json("handoff", "--list")).handoffs).toMatchObject([
      { picked_up: { actor: "actor:agent:first" } },
    ]);
    expect((await next.baton("resume", "--as", "first")).stderr).toBe("");
    expect((await (await clone("late")).baton("resume")).stderr).toContain("first already picked this up");
  });

  test("lays the files on a branch that has gone on, and never moves one back", async () => {
    const { next } = await handedOff();
    await next.sh("git switch -q work; git commit -q --allow-empty -m Later; echo n > notes.txt");
    await next.ok("resume");
    expect([await next.git("log", "-1", "--format=%s"), next.read("paging.txt"), next.read("notes.txt")]).toEqual([
      "Later",
      "mine\n",
      "n\n",
    ]);
  });

  test.each([
    ["a changed file", "echo local > both.txt", "git stash"],
    ["a staged file", "echo local > other.txt; git add other.txt", "git stash"],
    ["an untracked file in the way", "echo local > new.txt", "git stash"],
    ["an ignored file in the way", "echo local > kept.log", "move the ignored files elsewhere, and resume"],
    ["commits of its own", "git switch -q work; git commit -q --allow-empty -m Local", "git branch -m work"],
    ["commits on no branch", "git switch -qd; git commit -q --allow-empty -m Local", "`git branch NAME`"],
    ["a rebase", "git commit -q --allow-empty -m Local; git rebase -q -x false HEAD~ || :", "git rebase --abort"],
    ...["assume-unchanged", "skip-worktree"].map((mark) => [
      `an edit marked ${mark}`,
      `git update-index --${mark} run.sh; echo local > run.sh`,
      `git update-index --no-${mark} -- run.sh`,
    ]),
  ])("changes nothing over %s, and says what clears it", async (_, local, step) => {
    const { next } = await handedOff(
      "echo r > run.sh; echo n > new.txt; echo k > kept.log; git add -f kept.log; git commit -qm Unpushed; git config baton.unignore kept.log",
    );
    await next.sh(local);
    expect((await expectNothingChanges(next, [], "LOCAL_WORK")).hint).toContain(step);
  });

  test("uses a branch of its own where another working tree has the handoff's, or with no remote points there", async () => {
    const { author, id } = await handedOff();
    await author.sh("git worktree add -q ../other main; git worktree add -q --detach ../third");
    await author.at("../other").ok("resume");
    expect(await author.at("../other").git("branch", "--show-current")).toBe("work+other");
    await author.git("remote", "remove", "origin");
    expect((await author.at("../third").json("resume")).hint).toEndWith(`${author.directory} resume ${id}\``);
  });

  test("says that it moves a branch forward", async () => {
    const { author } = await handedOff("git commit -q --allow-empty -m Unpushed");
    await author.git("reset", "-q", "--hard", "HEAD~");
    expect((await author.baton("resume")).stderr).toContain("Moved work forward by 1 commit");
  });

  test("stops on a closed bean, until it is reopened", async () => {
    const { next, id, clone } = await handedOff();
    await (await clone("closer")).sh(
      `git switch -q work; baton update ${id} -s completed; git commit -qam Close; git push -q`,
    );
    const drift = await expectNothingChanges(next, [id], "DRIFT");
    expect(drift).toMatchObject({ assumed: { status: "todo" }, now: { status: "completed" } });
    expect(drift.hint).toMatch(/--reopen.*--reanchor ID.*--abandon/);
    await next.ok("resume", id, "--reopen");
    expect([(await next.json("show", id)).status, next.read("paging.txt")]).toEqual(["todo", "mine\n"]);
    expect(await next.json("resume", id)).toMatchObject({ how: "resumed", restored: false });
    await next.git("checkout", "-q", "beans");
    expect((await next.json("resume", id)).code).toBe("DRIFT");
  });

  test("stops on a bean that is gone, until the handoff is moved", async () => {
    const { author, id } = await handedOff();
    await author.ok("delete", "-f", id);
    expect((await expectNothingChanges(author, [], "DRIFT")).error).toContain("is gone");
    const other = await newBean(author);
    expect((await author.json("resume", "--reanchor", other)).payload.seam).toEqual({
      anchor_bead: other,
      resolution: "explicit",
      related: [id],
    });
    expect((await author.json("resume", id)).code).toBe("NOT_FOUND");
  });

  test("stops on a bean that someone else has claimed since, until it is abandoned", async () => {
    const { coordinator, executor, clone, id } = await assigned();
    await coordinator.ok("handoff", id, TASK, "--push");
    await executor.ok("claim", id);
    const next = await clone("next");
    expect((await expectNothingChanges(next, ["--reopen"], "DRIFT")).now.holder).toBe("actor:agent:executor");
    await next.ok("resume", "--abandon");
    expect((await next.json("handoff", "--list")).handoffs).toEqual([]);

    await executor.ok("handoff", id, TASK, "--push");
    expect((await next.baton("resume")).stderr).toContain(`baton resume ${id} --claim`);
  });
});

describe.concurrent("a snapshot", () => {
  test("with a key in an untracked .env is held back, while the events go", async () => {
    const { coordinator: author, clone, remote } = await team();
    author.write(".env", `AWS_KEY=AKIA${"A1".repeat(8)}\n`);
    const held = await author.json("handoff", TASK, "--yes", "--push");
    expect([held.exit, held.error]).toEqual([3, expect.stringContaining(".env")]);
    expect((await author.json("sync")).code).toBe("SNAPSHOT_HELD");
    expect(await everythingIn(remote)).not.toContain("AKIA");
    const next = await clone();
    const { hint } = await next.json("resume");
    expect(hint).toContain("dana@example.com has to run `baton sync`");
    await follow(author, hint);
    await next.ok("resume");
    expect(next.read(".env")).toContain("AKIA");
  });

  test("is held back by sync for each kind of hazard, and for nothing harmless, until it is withheld", async () => {
    const { coordinator: author } = await team({ "sample.txt": "password=hunter22\n" });
    // Code that only speaks of tokens, and an edit beside a sample key that the remote has already.
    await author.sh("echo 'const token = nextToken(); password = args.password' > a.ts; echo more >> sample.txt");
    await author.ok("handoff", TASK, "--yes");
    await author.ok("sync");

    const token = `ghp_${"a1".repeat(18)}`;
    await author.sh(`echo password=hunter33 > undone.ini; git add undone.ini; git commit -qm Add
      git rm -q undone.ini; git commit -qm Undo; git commit -q --allow-empty -m 'Use ${token}'
      echo STRIPE_KEY=${"9f8e".repeat(8)} > .env; cp paging.txt ${token}.txt
      dd if=/dev/zero of=big bs=1048576 count=51 2>/dev/null`);
    const { payload } = await author.json("handoff", TASK, "--yes");
    const { exit, held } = await author.json("sync");
    expect(exit).toBe(3);
    expect(held.flatMap(({ files }) => files.map(({ path, reason }) => `${path} ${reason}`))).toEqual([
      "big is over 50 MiB",
      expect.stringMatching(/^\.env seems to hold a secret/),
      expect.stringMatching(/^undone\.ini seems to hold a secret/),
      expect.stringMatching(/\.txt seems to hold a secret in its name/),
      expect.stringMatching(/^commit \w+ seems to hold a secret in its message/),
    ]);
    await author.ok("sync", "--withhold-snapshot", payload.state.checkpoint);
  });
});
