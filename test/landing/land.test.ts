// From a bean's own branch to its target, by Baton.

import { describe, expect, test } from "bun:test";
import {
  assignInto,
  commitFeature,
  INTO_MAIN,
  PROJECT_FILES,
  project,
  protectMain,
  pushToMain,
  readyToLand,
  stateOfBean,
} from "../kit/landing.ts";
import { otherGit } from "../kit/programs.ts";
import { machine, NOW } from "../kit/sandbox.ts";
import { editBean, newBean, OWNER, prebuilt } from "../kit/team.ts";
import { deliverUnchecked, landed, UNCHECKED } from "./stories.ts";

const runsOn = (place) => place.read(`${place.home}/runs`).split("\n").length - 1;

const readyWithFirstLineEdited = () => readyToLand({}, "sed -i s/1/one/ lines.txt");

/** The beans `id` and, a second later, `next` are ready. Each edits the first line of `lines.txt`. */
function twoReady() {
  return prebuilt(["landing/twoReady"], async () => {
    const story = await readyWithFirstLineEdited();
    const next = await assignInto(story.coordinator, "two");
    const second = (await story.clone("second")).with({ BATON_NOW: new Date(Date.parse(NOW) + 1000).toISOString() });
    await deliverUnchecked(second, next, "two", "sed -i s/1/uno/ lines.txt");
    return { ...story, next };
  });
}

describe.concurrent("assign --into", () => {
  test("makes the bean's branch, and leaves the coordinator on a main that it can pull", async () => {
    const { coordinator, remote, clone } = await project();
    const tracked = await newBean(coordinator, "Old", "-d", "Old.");
    await coordinator.sh("git add -A; git commit -qm Plan; git push -q");
    editBean(coordinator, tracked, (text) => `${text}\nAnd more.\n`);
    const main = await remote.git("rev-parse", "main");
    const { branch, contract, text } = await coordinator.json("assign", tracked, ...INTO_MAIN);
    await assignInto(coordinator, "one");
    expect([branch, contract.proof, contract.push_to]).toEqual([`bean/${tracked}`, "required", [branch]]);
    expect(text).toContain("And more.");
    expect(await coordinator.sh("git status --porcelain --branch")).toBe("## main...origin/main");
    expect(await remote.git("rev-parse", "main")).toBe(main);
    expect((await coordinator.json("assign", tracked)).branch).toBe(branch);

    const executor = await clone();
    await executor.ok("claim", tracked);
    await commitFeature(executor, "two");
    expect((await executor.run(["git", "push", "origin", "HEAD:main"])).code).toBe(1);
  });

  test("a blocked bean waits without a stop or a deadline, and then starts from its blocker's work", async () => {
    const { coordinator, clone } = await project();
    const [first, second] = [
      await newBean(coordinator, "one", "-d", "One."),
      await newBean(coordinator, "two", "-d", "Two."),
    ];
    await coordinator.ok("update", first, "--blocking", second);
    for (const id of [first, second]) await coordinator.ok("assign", id, ...INTO_MAIN);
    const executor = await clone();
    expect(await executor.json("claim", second)).toMatchObject({ code: "BLOCKED", blockers: [first] });
    const later = coordinator.with({ BATON_NOW: "2026-03-10T00:00:00Z" });
    expect(await stateOfBean(later, second)).toMatchObject({ failure: null, due: null, blockers: [first] });
    await deliverUnchecked(executor, first, "one");
    await later.ok("land");
    expect(await stateOfBean(later, second)).toMatchObject({
      failure: null,
      due: "2026-03-11T00:00:00Z",
      blockers: [],
    });
    await executor.ok("claim", second);
    expect(executor.read("one.txt")).toBe("one\n");
    await commitFeature(executor, "two");
    expect((await executor.json("ready", second, "--push")).change.files).toBe(2);
  });

  test("refuses a missing target, a target that is the bean's branch, and checks in place", async () => {
    const { coordinator } = await project();
    const id = await newBean(coordinator);
    for (const [flags, message] of [
      [["--into", "mian"], "does not exist"],
      [["--into", "main", "--branch", "main"], "both the bean's branch and its target"],
      [["--into", "main", "--check-on", "in-place"], "cannot run in place"],
    ]) {
      const { code, stderr } = await coordinator.baton("assign", id, "--check", "t=true", ...flags);
      expect([code === 0, stderr]).toEqual([false, expect.stringContaining(message)]);
    }
  });
});

describe.concurrent("land", () => {
  test("puts one squashed commit with a short, completed bean on the target, once", async () => {
    const { coordinator, remote, id, published, result } = await landed();
    expect(result).toMatchObject({ state: "closed", already: false, proof: { verdict: "proven", fixed: ["one"] } });
    expect(await remote.git("log", "--format=%H %an %s %(trailers:key=Baton-Bean,separator=)", "main^..main")).toBe(
      `${result.commit} Erin one Baton-Bean: ${id}`,
    );
    const bean = await published(id, "main");
    expect(bean.match(/^(?:status: .*|## .*)/gm)).toEqual([
      "status: completed",
      "## Task",
      "## Done when",
      "## Evidence",
    ]);
    expect(bean.split(/\s+/).length).toBeLessThan(100);
    expect(coordinator.read("one.txt")).toBe("one\n");
    expect(await coordinator.json("land", id)).toMatchObject({ already: true, commit: result.commit });
    expect(await remote.git("rev-list", "--count", "main")).toBe("2");
  });

  test("lands a bean from a store that was never committed, and leaves the coordinator's tree clean", async () => {
    const { coordinator, clone } = await project();
    await coordinator.sh("git rm -q .beans.yml; git commit -qm Plain; git push -q; baton init");
    const id = await assignInto(coordinator, "one");
    await deliverUnchecked(await clone(), id, "one");
    expect((await coordinator.json("land", id)).state).toBe("closed");
    expect([coordinator.read("one.txt"), await coordinator.git("status", "--porcelain", "-uno")]).toEqual([
      "one\n",
      "",
    ]);
  });

  test("checks the merge again if the target's code moves, and not if only its beans do", async () => {
    const { coordinator, clone, remote, id, published } = await readyWithFirstLineEdited();
    const admin = await clone("admin");
    await pushToMain(admin, "sed -i s/9/nine/ lines.txt");
    expect((await coordinator.json("verify", id)).state).toBe("verified");
    expect(await published(id, `bean/${id}`)).toContain("status: completed");
    const runs = runsOn(coordinator);
    await pushToMain(
      admin,
      `git checkout -q origin/bean/${id}~3 -- beans; sed -i 's/^type:/priority: high\\ntype:/' beans/*`,
    );
    await coordinator.ok("verify", id);
    expect(runsOn(coordinator)).toBe(runs);
    await pushToMain(admin, "touch other.txt");
    await coordinator.ok("land", id, "--strategy", "merge");
    expect(runsOn(coordinator)).toBe(runs + 1);
    expect(await remote.git("show", "main:lines.txt")).toMatch(/^one\n.*\nnine$/s);
    expect(await remote.git("log", "-1", "--format=%P", "main")).toContain(" ");
    expect(await published(id, "main")).toMatch(/status: completed\npriority: high/);
  });

  test("a conflict goes back to the executor, who merges the target and is ready again", async () => {
    const { coordinator, executor, id, next: rival, branch, published } = await twoReady();
    await coordinator.sh(`baton verify ${id}; baton land ${rival}`);
    const refused = await coordinator.json("land", id);
    expect([refused.exit, refused.state, refused.conflicts, refused.landed_since]).toEqual([
      5,
      "claimed",
      ["lines.txt"],
      [rival],
    ]);
    expect(await published(id, branch)).toMatch(/status: in-progress.*## Brief/s);
    expect(await stateOfBean(coordinator, id)).toMatchObject({ attempts: 0, failure: null });
    const merge = /`(git pull [^`]*)`/.exec(await executor.ok("wait", id))[1];
    await executor.sh(
      `${merge} || :; git checkout --theirs lines.txt; git commit -qam Merge; baton ready ${id} --push`,
    );
    expect((await coordinator.json("land", id)).state).toBe("closed");
  });

  test.skipIf(!otherGit("oldest"))("the oldest git merges the lines of a file too, and names a conflict", async () => {
    const { coordinator, clone, remote, id } = await readyWithFirstLineEdited();
    const [old, admin] = [
      coordinator.with({ PATH: `${otherGit("oldest")}:${coordinator.env.PATH}` }),
      await clone("admin"),
    ];
    await pushToMain(admin, "sed -i s/9/nine/ lines.txt");
    expect((await old.json("verify", id)).state).toBe("verified");
    await pushToMain(admin, "sed -i s/1/uno/ lines.txt");
    expect((await old.json("land", id)).conflicts).toEqual(["lines.txt"]);
    expect([await old.git("status", "--porcelain"), await remote.git("rev-list", "--count", "main")]).toEqual([
      "",
      "3",
    ]);
  });

  test("a pair that fails only together goes back, and escalates the second time", async () => {
    const { coordinator, executor, clone, remote, id } = await readyToLand();
    await pushToMain(await clone("admin"), "echo '! test -f one.txt' > test/alone");
    const main = await remote.git("rev-parse", "main");
    const refused = await coordinator.json("land", id);
    expect([refused.exit, refused.state, refused.failing]).toEqual([5, "claimed", ["alone"]]);
    await executor.sh(`baton log ${id}; baton ready ${id} --push`);
    expect((await coordinator.json("land", id)).state).toBe("escalated");
    expect(await remote.git("rev-parse", "main")).toBe(main);
  });

  test("the target's own checks apply, and its own failure is nobody's attempt", async () => {
    const { coordinator, clone, id } = await readyToLand();
    const admin = await clone("admin");
    await pushToMain(admin, "mkdir .baton; echo 'land: {checks: {lint: test -f lint.ok}}' > .baton/config.yml");
    const refused = await coordinator.json("land", id);
    expect([refused.exit, refused.code, refused.failing]).toEqual([3, "TARGET_FAILS", ["lint"]]);
    expect(await stateOfBean(coordinator, id)).toMatchObject({ state: "ready-to-close", attempts: 0 });
    await pushToMain(admin, "touch lint.ok");
    expect((await coordinator.json("land", id)).state).toBe("closed");
  });

  test("code that is pushed later never lands, but a clean merge of the target is no new code", async () => {
    const { coordinator, executor, clone, id } = await readyToLand();
    await pushToMain(await clone("admin"), "touch other.txt");
    await executor.sh("git pull -q --no-rebase --no-edit origin main; git push -q");
    expect((await coordinator.json("verify", id)).state).toBe("verified");
    await executor.sh("git pull -q; echo late > late.txt; git add -A; git commit -qm Late; git push -q");
    const refused = await coordinator.json("land", id);
    expect([refused.exit, refused.state, refused.commits]).toEqual([3, "claimed", [expect.stringContaining("Late")]]);
  });

  test("a change to the trust file, the checks, another bean or the store's place is left to a person", async () => {
    const { coordinator, executor, remote, id } = await readyToLand();
    const additions = {
      ".baton/allowed-signers.json": "{}\n",
      ".Baton/config.yml": "land: {checks: true}\n",
      "beans/demo-mine--mine.md": "---\ntitle: Mine\nstatus: todo\n---\n",
    };
    for (const [path, text] of Object.entries(additions)) executor.write(path, text);
    await executor.sh(`sed -i s/beans$/elsewhere/ .beans.yml
      git add -A; git commit -qm More; git push -q --no-verify; baton ready ${id}`);
    const refused = await coordinator.json("land", id, "--accept", "It looks fine");
    expect([refused.exit, refused.code]).toEqual([3, "NEEDS_A_PERSON"]);
    expect(refused.paths.toSorted()).toEqual([...Object.keys(additions), ".beans.yml"].sort());
    expect((await coordinator.json("land", id, "--pr")).code).toBe("NEEDS_A_PERSON");
    expect(await remote.git("rev-list", "--count", "main")).toBe("1");
  });

  test("what the audit finds stops it, until that is accepted", async () => {
    const { coordinator, executor, id } = await readyToLand();
    await executor.git("push", "-q", "--no-verify", "origin", "HEAD:refs/heads/stray");
    expect((await coordinator.baton("verify", id)).stderr).toContain("stray");
    expect((await coordinator.json("land", id)).code).toBe("OBJECTION");
    expect((await coordinator.json("land", id, "--accept", "A backup")).state).toBe("closed");
  });

  test("is the verifier's or the owner's", async () => {
    const { coordinator, clone } = await project();
    const id = await assignInto(coordinator, "one", { flags: ["--verifier", "ci"] });
    const executor = await clone();
    await deliverUnchecked(executor, id, "one");
    expect((await executor.json("land", id)).code).toBe("NOT_YOUR_ROLE");
    expect((await coordinator.json("land", "--as", "stranger")).beans).toEqual([]);
    expect((await coordinator.json("land", id, ...OWNER)).state).toBe("closed");
  });

  test("with no id, it goes on past a bean that stops", async () => {
    const { coordinator, executor, id, next: other } = await twoReady();
    await executor.sh("mkdir .baton; touch .baton/x; git add -A; git commit -qm More");
    await executor.ok("ready", id, "--push", ...UNCHECKED);
    const result = await coordinator.json("land");
    expect([result.exit, result.id, result.beans.map((bean) => [bean.id, bean.state])]).toEqual([
      3,
      id,
      [[other, "closed"]],
    ]);
    const { reasons, turn } = await stateOfBean(coordinator, id);
    expect([reasons.at(-1), turn.commands]).toEqual([expect.stringContaining(".baton/x"), [`baton verify ${id}`]]);
    expect((await coordinator.baton("verify", id)).stderr).toContain("changes .baton/x");
  });
});

describe.concurrent("the remote", () => {
  test("that refuses the target leaves the bean verified, and status follows what happens to both branches", async () => {
    const { coordinator, executor, clone, remote, id } = await readyToLand();
    await protectMain(remote);
    const refused = await coordinator.baton("land", id);
    const byHand = `bean/${id} into main on the forge (its tip, ${(await remote.git("rev-parse", `bean/${id}`)).slice(0, 7)}`;
    expect([refused.code, refused.stderr.includes(byHand), refused.stderr.includes("--pr")]).toEqual([4, true, false]);
    expect(await stateOfBean(coordinator, id)).toMatchObject({
      state: "verified",
      turn: { does: expect.stringContaining(byHand), commands: [] },
    });
    expect(await coordinator.ok("log", id)).toContain("passes the checks, but the target refused the push");
    await pushToMain(await clone("admin"), "echo 10 >> lines.txt");
    expect((await stateOfBean(coordinator, id)).next).toMatch(/check the merge again.*baton verify/);
    expect(await coordinator.ok("verify", id)).toContain(`\nNext: merge this: ${byHand}`);
    expect((await stateOfBean(coordinator, id)).turn.does).toStartWith("merge this");
    await executor.sh("git pull -q; rm one.txt; git commit -qam Late; git push -q");
    expect((await stateOfBean(coordinator, id)).turn.does).toStartWith("do not merge it");
  });

  test.each([[[]], [["--pr"]]])(
    "is remembered to need the forge after land %j, until it takes a push",
    async (flags) => {
      const { coordinator, remote, id, next } = await twoReady();
      const commands = async () => (await stateOfBean(coordinator, next)).turn.commands;
      await protectMain(remote);
      expect((await coordinator.json("land", id, ...flags)).hint).toContain(`merge bean/${id} into main on the forge`);
      expect(await commands()).toEqual([`baton verify ${next}`]);
      await coordinator.with({ AS_FORGE: "1" }).ok("land", id);
      expect(await commands()).toEqual([`baton land ${next}`]);
    },
  );

  test("that has no atomic pushes moves the target first", async () => {
    const { coordinator, remote, id } = await readyToLand();
    await remote.git("config", "receive.advertiseAtomic", "false");
    expect((await coordinator.json("land", id)).state).toBe("closed");
    expect(await remote.git("show", "main:one.txt")).toBe("one");
  });

  test("may be missing, and then the checked-out target follows", async () => {
    const place = machine();
    for (const [path, text] of Object.entries({ ...PROJECT_FILES, "paging.txt": "x" })) place.write(path, text);
    await place.sh("git init -q; baton init; git add -A; git commit -qm Start; git worktree add -q --detach ../tree");
    const id = await assignInto(place, "one");
    await deliverUnchecked(place.at("../tree"), id, "one");
    expect((await place.json("land", id)).state).toBe("closed");
    expect([place.read("one.txt"), await place.git("status", "--porcelain")]).toEqual(["one\n", ""]);
  });
});
