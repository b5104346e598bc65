import { describe, expect, test } from "bun:test";
import { machine } from "../kit/sandbox.ts";
import { assigned, everythingIn, newBean, stateOf, team } from "../kit/team.ts";

const TASK = "Fix the cache digest.";
const FILES = { "gone.txt": "x\n", "both.txt": "1\n", "run.sh": "echo\n", folder: "a file\n", ".gitignore": "*.log\n" };

async function handedOff(work = "echo mine > paging.txt") {
  const crew = await team(FILES);
  const author = crew.coordinator;
  const id = await newBean(author);
  await author.sh(`git add -A; git commit -qm Bean; git push -q; ${work}`);
  await author.ok("handoff", id, TASK, "--push");
  return { ...crew, id, author, next: await crew.clone() };
}

async function expectNothingChanges(place, words, code) {
  const before = await stateOf(place);
  const refused = await place.json("resume", ...words);
  expect([refused.exit, refused.code, await stateOf(place)]).toEqual([3, code, before]);
  expect((await place.json("handoff", "--list")).handoffs).toHaveLength(1);
  return refused;
}

describe.concurrent("resume", () => {
  test("brings back every kind of change in another clone, and the author keeps its own", async () => {
    const { coordinator: author, clone } = await team(FILES);
    const id = await newBean(author);
    await author.sh(`git switch -qc private; echo u > unpushed.txt; git add unpushed.txt; git commit -qm Unpushed
      echo stashed > both.txt; git stash -q
      echo 2 > both.txt; echo s > staged.txt; git add both.txt staged.txt; echo 3 > both.txt
      rm gone.txt folder; mkdir folder; echo in > folder/in.txt; chmod +x run.sh; ln -s paging.txt link
      printf '\\000\\377\\r\\n' > 'bin ary'; printf 'a\\r\\nb' > ./-é.txt`);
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
    expect((await author.json("handoff", "--list")).handoffs).toEqual([]);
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
    ["a changed file", "echo local > both.txt"],
    ["a staged file", "echo local > other.txt; git add other.txt"],
    ["an untracked file in the way", "echo local > new.txt"],
    ["an ignored file in the way", "echo local > kept.log"],
    ["commits of its own", "git switch -q work; git commit -q --allow-empty -m Local"],
  ])("changes nothing over %s", async (_, local) => {
    const { next } = await handedOff(
      "echo n > new.txt; echo k > kept.log; git add -f kept.log; git commit -qm Unpushed",
    );
    await next.sh(local);
    await expectNothingChanges(next, [], "LOCAL_WORK");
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
    expect((await next.baton("resume")).stderr).toContain(`baton release ${id}`);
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
    expect((await next.json("resume")).hint).toContain("dana@example.com has to run `baton sync`");
    await author.ok("sync", "--allow-snapshot", held.payload.state.checkpoint.slice(0, 12));
    await next.ok("resume");
    expect(next.read(".env")).toContain("AKIA");
  });

  test.each([
    [
      "an unpushed commit that was undone",
      3,
      "echo password=hunter33 > s.ini; git add s.ini; git commit -qm s; git rm -q s.ini; git commit -qm t",
    ],
    ["a file over 50 MiB", 3, "dd if=/dev/zero of=big bs=1048576 count=51 2>/dev/null"],
    ["code that only speaks of tokens", 0, "echo 'const token = nextToken(); password = args.password' > a.ts"],
    ["a sample key that the remote has already", 0, "echo more >> sample.txt"],
  ])("with %s makes sync exit %i", async (_, code, work) => {
    const { coordinator: author } = await team({ "sample.txt": "password=hunter22\n" });
    await author.sh(work);
    const { payload } = await author.json("handoff", TASK, "--yes");
    expect((await author.baton("sync")).code).toBe(code);
    await author.ok("sync", "--withhold-snapshot", payload.state.checkpoint);
  });
});
