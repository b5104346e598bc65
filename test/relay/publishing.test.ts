import { describe, expect, test } from "bun:test";
import { testsAll } from "../kit/depth.ts";
import { assigned, CHECK, claimed, commitFix, hook, lines, newBean, pushFix, readied, team } from "../kit/team.ts";

/** The README promises these results for 16 clones. */
const RACERS = testsAll ? 16 : 4;
const ACTORS = testsAll ? 8 : 3;
const CROWD = [...Array(RACERS).keys()];

async function expectOneWinner(story, places, claim) {
  const results = await Promise.all(places.map(claim));
  const winners = results.filter(({ exit }) => exit === 0);
  expect(winners).toHaveLength(1);
  for (const loser of results.filter(({ exit }) => exit !== 0)) {
    expect({ exit: loser.exit, code: loser.code }).toEqual({ exit: 3, code: "ALREADY_CLAIMED" });
    expect(loser.holder).toBe(winners[0].actor);
  }
  const note = `Claimed by ${winners[0].actor} — ${winners[0].claim}`;
  expect((await story.published(story.id)).match(/Claimed by .*/g)).toEqual([note]);
  expect((await lines(story.coordinator, story.id)).filter((line) => line.startsWith("started"))).toHaveLength(1);
  const tip = await story.remote.git("rev-parse", "work");
  for (const place of places) expect(await place.git("log", "--oneline", "--branches", "--not", tip)).toBe("");
}

describe("a race", () => {
  test(`of ${RACERS} clones for one bean has one winner`, async () => {
    const story = await assigned();
    const clones = await Promise.all(CROWD.map((n) => story.clone(`agent-${n}`)));
    await expectOneWinner(story, clones, (clone, n) => clone.json("claim", story.sentence, "--as", `agent-${n}`));
  });

  test(`of ${RACERS} clones under one actor, in one second, has one winner`, async () => {
    const story = await assigned();
    const clones = await Promise.all(CROWD.map((n) => story.clone(`agent-${n}`)));
    await expectOneWinner(story, clones, (clone) => clone.json("claim", story.sentence));
  });

  test(`of ${ACTORS} actors in one clone has one winner`, async () => {
    const story = await assigned();
    const places = Array(ACTORS).fill(story.executor);
    await expectOneWinner(story, places, (place, n) => place.json("claim", story.sentence, "--as", `agent-${n}`));
  });

  test("for git's configuration is waited out", async () => {
    const { executor, sentence } = await assigned();
    // The other writer lets go of the lock once it has been in the way.
    const git = `${Bun.which("git")} "$@"; code=$?; [ $code != 255 ] || rm ${executor.path(".git/config.lock")}; exit $code`;
    executor.write(`${executor.home}/shim/git`, `#!/bin/sh\n${git}\n`);
    await executor.sh("chmod +x ~/shim/git; touch .git/config.lock");
    await executor.with({ PATH: `${executor.home}/shim:${executor.env.PATH}` }).ok("claim", sentence);
    expect(await executor.git("config", "branch.work.remote")).toBe("origin");
  });

  test(`of ${RACERS} clones for ${RACERS} beans on one branch is won by all`, async () => {
    const { coordinator, clone, remote } = await team();
    const sentences = [];
    for (const n of CROWD) {
      sentences.push(
        await coordinator.ok("assign", await newBean(coordinator, `Task ${n}`, "-d", "Do it."), "--check", CHECK),
      );
    }
    const clones = await Promise.all(CROWD.map((n) => clone(`agent-${n}`)));
    const results = await Promise.all(clones.map((place, n) => place.json("claim", sentences[n])));
    expect(results.map(({ exit }) => exit)).toEqual(Array(RACERS).fill(0));
    expect((await remote.git("grep", "-l", "^status: in-progress", "work")).split("\n")).toHaveLength(RACERS);
    expect(await remote.git("rev-list", "--merges", "work")).toBe("");
  });
});

describe.concurrent("publishing a bean", () => {
  const MESS = "echo s > staged.txt; git add staged.txt; echo d >> dirty.txt; echo u > untracked.txt";
  const STATUS = "M dirty.txt\nA  staged.txt\n?? untracked.txt";

  /** Runs a command among staged, dirty and unpushed work, and then pushes that commit as a user would. */
  async function amidWork(place, remote, name, run) {
    await place.sh(`echo ${name} > ${name}.txt; git add ${name}.txt; git commit -qm ${name} ${name}.txt; ${MESS}`);
    await run();
    expect(await remote.git("ls-tree", "--name-only", "work")).not.toMatch(new RegExp(`staged|untracked|${name}`));
    expect(await remote.git("show", "work:dirty.txt")).toBe("clean");
    expect(await place.git("status", "--porcelain")).toBe(STATUS);
    await place.git("push", "-q");
    expect(await remote.git("show", `work:${name}.txt`)).toBe(name);
  }

  test("pushes nothing else, and leaves a plain git push working", async () => {
    const { coordinator, clone, remote } = await team({ "dirty.txt": "clean\n" });
    const id = await newBean(coordinator);
    await coordinator.sh(MESS);
    const sentence = await coordinator.ok("assign", id, "--check", CHECK);
    expect(await coordinator.git("status", "--porcelain")).toBe(STATUS);
    expect(await remote.git("diff", "--name-only", "main", "work")).toMatch(/^beans\/[^\n]*$/);

    const executor = await clone();
    await executor.git("switch", "-q", "work");
    await amidWork(executor, remote, "before-claim", () => executor.ok("claim", sentence));
    await pushFix(executor);
    await amidWork(executor, remote, "before-ready", () => executor.ok("ready", id, "--leave-behind"));
    await amidWork(coordinator, remote, "before-verify", () => coordinator.ok("verify", id));
  });

  test("works from another branch, which stays checked out", async () => {
    const { coordinator, id } = await readied();
    await coordinator.git("switch", "-q", "main");
    await coordinator.ok("verify", id.slice(-4));
    expect(await coordinator.git("branch", "--show-current")).toBe("main");
    expect(await coordinator.git("rev-parse", "work")).toBe(await coordinator.git("rev-parse", "origin/work"));
    expect((await coordinator.json("show", id)).status).toBe("completed");
  });

  test("names the command to run where the local branch cannot follow", async () => {
    const { coordinator, id } = await readied();
    coordinator.write("paging.txt", "mine\n");
    const { code, stderr } = await coordinator.baton("verify", id);
    expect(code).toBe(0);
    expect(stderr).toContain("git pull --no-rebase --no-edit --autostash origin work");
    expect(coordinator.read("paging.txt")).toBe("mine\n");
  });

  test("that is new, on a branch that is not checked out, moves it there", async () => {
    const { coordinator } = await team();
    await coordinator.git("switch", "-q", "main");
    const id = await newBean(coordinator);
    await coordinator.ok("assign", id, "--branch", "work", "--check", CHECK);
    expect((await coordinator.json("assign", id, "--due", "1h")).exit).toBe(0);
    await coordinator.git("switch", "-q", "work");
    expect((await coordinator.json("show", id)).body).toContain("Page 2 repeats");
  });

  test("that is new, where the branch cannot follow, prints a command that works", async () => {
    const { coordinator, clone } = await team();
    await (await clone()).sh("git switch -q work; echo theirs > paging.txt; git commit -qam Theirs; git push -q");
    coordinator.write("paging.txt", "mine\n");
    const id = await newBean(coordinator);
    const { stderr } = await coordinator.baton("assign", id, "--check", CHECK);
    await coordinator.sh(`git checkout -q paging.txt; ${/run on work: (.*)/.exec(stderr)[1]}`);
    expect((await coordinator.json("show", id)).tags).toEqual(["handoff"]);
  });

  test("brings the store's config along where the branch lacks it", async () => {
    const { coordinator, remote } = await team();
    await coordinator.sh("git rm -q .beans.yml; git commit -qm 'No store'; git push -q; baton init");
    await coordinator.ok("assign", await newBean(coordinator), "--check", CHECK);
    expect(await remote.git("show", "work:.beans.yml")).toContain("path: beans");
    expect(await coordinator.git("status", "--porcelain", "--untracked-files=no")).toBe("");
  });

  test("decides alone where the remote takes no ledger, whose events the commits carry", async () => {
    const { coordinator, clone, remote } = await team();
    await hook(remote, "update", 'case "$1" in refs/heads/*) ;; *) exit 1 ;; esac');
    const id = await newBean(coordinator);
    const sentence = await coordinator.ok("assign", id, "--check", CHECK);
    const executor = await clone();
    await executor.ok("claim", sentence);
    expect(await remote.git("for-each-ref", "refs/baton")).toBe("");
    expect((await (await clone("late")).json("claim", sentence)).code).toBe("ALREADY_CLAIMED");
    expect((await coordinator.json("log", id)).state).toBe("claimed");
  });

  test("that the remote refuses leaves no claim and no event", async () => {
    const { executor, sentence, id, remote } = await assigned();
    await hook(remote, "pre-receive", "echo protected >&2; exit 1");
    const refused = await executor.json("claim", sentence);
    expect({ exit: refused.exit, code: refused.code }).toEqual({ exit: 4, code: "PUSH_REFUSED" });
    expect(refused.details.join()).toContain("protected");
    expect((await executor.json("log", id)).events).toHaveLength(1);
    expect(await executor.git("log", "--oneline", "origin/work..work")).toBe("");
  });

  test("twice from the holding tree changes nothing", async () => {
    const { executor, sentence, remote } = await claimed();
    const tip = await remote.git("rev-parse", "work");
    expect((await executor.json("claim", sentence)).already).toBe(true);
    expect(await remote.git("rev-parse", "work")).toBe(tip);
  });

  test("as ready a second time changes nothing", async () => {
    const { executor, id, remote } = await readied();
    const tip = await remote.git("rev-parse", "work");
    await executor.ok("ready", id);
    expect(await remote.git("rev-parse", "work")).toBe(tip);
  });

  test("waits with a progress line while there is unpushed work", async () => {
    const { executor, id, published } = await claimed();
    expect((await executor.json("progress", id, "Reproduced it")).published).toBe(true);
    await commitFix(executor);
    expect((await executor.json("progress", id, "Mended it")).published).toBe(false);
    expect(await published(id)).not.toContain("Mended it");
    await executor.git("push", "-q");
    await executor.ok("ready", id);
    expect((await published(id)).match(/Reproduced it|Mended it/g)).toEqual(["Reproduced it", "Mended it"]);
  });
});
