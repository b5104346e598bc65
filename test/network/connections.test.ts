import { describe, expect, test } from "bun:test";
import { protectMain, readyToLand } from "../kit/landing.ts";
import { beforeNextPush, counting } from "../kit/network.ts";
import { assigned, CHECK, claimed, enrolledOwner, hook, newBean, OWNER, pushFix, team } from "../kit/team.ts";

const made = (connections) => ({ code: 0, connections });

test.concurrent("each step of a relay makes two connections, and a quiet status one", async () => {
  const { id, sentence, executor, coordinator, published } = await assigned();
  const [asExecutor, asCoordinator] = [await counting(executor), await counting(coordinator)];
  expect(await asExecutor("claim", sentence)).toEqual(made(2));
  expect(await asExecutor("progress", id, "Found it")).toEqual(made(2));
  expect(await published(id)).toContain("Found it");
  expect(await asCoordinator("note", id, "Go on")).toEqual(made(2));
  await coordinator.ok("status");
  expect(await asCoordinator("status")).toEqual(made(1));
  await executor.ok("log", id);
  await pushFix(executor);
  expect(await asExecutor("ready", id)).toEqual(made(2));
  expect(await asCoordinator("verify", id)).toEqual(made(2));
});

test.concurrent("a purge in the ledger's past costs a new clone's claim no connection", async () => {
  const story = await assigned();
  const { id, sentence, clone } = story;
  const owner = await enrolledOwner(story);
  const { event } = await owner.json("note", id, "The word is swordfish", ...OWNER);
  await owner.ok("purge", event, "--why", "A secret", ...OWNER);
  expect(await (await counting(await clone("fresh")))("claim", sentence)).toEqual(made(2));
});

describe.concurrent("a push that a hook declines", () => {
  test("is sent twice, and then counts as refused", async () => {
    const { id, coordinator, remote } = await readyToLand();
    await coordinator.ok("verify", id);
    await protectMain(remote);
    expect(await (await counting(coordinator))("land", id)).toEqual({ code: 4, connections: 7 });
  });

  test("gets through if the hook failed only once", async () => {
    const { id, coordinator, remote } = await readyToLand();
    await coordinator.ok("verify", id);
    await hook(remote, "pre-receive", "[ -e failed ] || { touch failed; exit 1; }");
    expect(await coordinator.json("land", id)).toMatchObject({ exit: 0, state: "closed" });
  });
});

test.concurrent("a claim that loses its bean to another sends no inbox", async () => {
  const { sentence, executor, clone } = await assigned();
  const [run, rival] = [await counting(executor), await clone("rival")];
  rival.write(`${rival.home}/sentence`, sentence);
  await beforeNextPush(executor, rival, 'baton claim "$(cat ~/sentence)"');
  expect(await run("claim", sentence)).toEqual({ code: 3, connections: 3 });
});

test.concurrent("a check's clone has the remote's commit and tags, and nothing else of the clone that it borrows from", async () => {
  const seen = "git for-each-ref --format='%(refname)'; git config --local --get alias.mine; ls; git describe";
  const { id, executor, remote } = await claimed(["--check", `seen=${seen}`]);
  await pushFix(executor);
  await remote.git("tag", "-a", "-m", "One", "v1", "main");
  await executor.sh("git branch private; git tag mine; git config alias.mine status; touch untracked");
  const { stdout } = await executor.baton("ready", id, "--json");
  expect(stdout).toContain("refs/remotes/origin/work");
  expect(stdout).toMatch(/v1-\d+-g/);
  expect(stdout).not.toMatch(/refs\/heads\/private|refs\/tags\/mine|refs\/baton|\\nstatus\\n|\\nuntracked\\n/);
});

describe.concurrent("a shallow clone", () => {
  async function longHistory() {
    const crew = await team();
    await crew.coordinator.sh(`git switch -q main; for n in $(seq 60); do git commit -q --allow-empty -m $n; done
      git push -q; git switch -q work; git merge -q main; git push -q`);
    const sentence = await crew.coordinator.ok("assign", await newBean(crew.coordinator), "--check", CHECK);
    return { ...crew, sentence };
  }

  test("fetches only the end of each branch for a claim, and loses none of the history that it had", async () => {
    const { clone, sentence } = await longHistory();
    for (const branch of ["main", "work"]) {
      const executor = await clone(branch, "--depth=1", "-b", branch);
      await executor.ok("claim", sentence);
      expect(Number(await executor.git("rev-list", "--count", "--remotes"))).toBeLessThan(20);
      await executor.ok("release", sentence.match(/demo-\w+/)[0], "--why", "Later");
    }
    const deep = await clone("deep", "--depth=30");
    await deep.ok("claim", sentence);
    expect(await deep.git("rev-list", "--count", "main")).toBe("30");
  });
});

test.concurrent("loose objects are packed every so often, unless git's own packing is off", async () => {
  const { id, coordinator } = await assigned();
  const packs = async () => /packs: (\d+)/.exec(await coordinator.git("count-objects", "-v"))[1];
  for (const [setting, expected] of [
    ["0", "0"],
    ["6700", "1"],
  ]) {
    await coordinator.git("config", "gc.auto", setting);
    coordinator.write(".git/baton/unpacked-writes", ".".repeat(31));
    await coordinator.ok("note", id, `With ${setting}`, "--offline");
    expect(await packs()).toBe(expected);
  }
  expect(await coordinator.git("count-objects")).toStartWith("0 objects");
  await coordinator.sh("git fsck --no-dangling; baton sync; baton check --ledger");
});

test.concurrent("a large tree of the ledger is packed too, but not a large file of the user's", async () => {
  const { id, coordinator } = await assigned();
  await coordinator.sh(`git config gc.auto 6700; head -c 600000 /dev/urandom | git hash-object -w --stdin
    empty=$(git hash-object -w /dev/null)
    large=$(head -c 600000 /dev/urandom | base64 | tr / _ | fold -w 76 | sed "s/^/100644 blob $empty\t/" | git mktree)
    top=$( (git ls-tree refs/baton/ledger; printf '040000 tree %s\\tlarge\\n' $large) | git mktree)
    git update-ref refs/baton/ledger $(git commit-tree -m Large -p refs/baton/ledger $top)`);
  const largeLoose = async () => (await coordinator.sh("find .git/objects/?? -size +512k")).split("\n");
  expect(await largeLoose()).toHaveLength(2);
  coordinator.write(".git/baton/unpacked-writes", ".".repeat(31));
  await coordinator.ok("note", id, "Go on", "--offline");
  const [left, another] = await largeLoose();
  expect([await coordinator.git("cat-file", "-t", left.slice(13).replace("/", "")), another]).toEqual([
    "blob",
    undefined,
  ]);
});
