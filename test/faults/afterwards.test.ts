// What happens between a command that was cut short and its second run.
import { describe, expect, test } from "bun:test";
import { chmodSync, readdirSync, renameSync } from "node:fs";
import { sandbox } from "../kit/sandbox.ts";
import { beanPath, CHECK, claimed, lines, newBean, OWNER, prebuilt, team, teamWithOwner } from "../kit/team.ts";
import { started, TAP } from "../runs/story.ts";
import { canKill, kill } from "./faults.ts";

async function killBeforeAnswer(place, ...words) {
  const scratch = sandbox();
  expect((await kill(place, words, { call: "write", count: 1, path: `${scratch}/out` }, scratch)).code).not.toBe(0);
}

/** The same machine, where `git` is a script that finds the real one in `$git`. */
function withGit(place, script) {
  place.write("../wrapper/git", `#!/bin/sh\ngit=${Bun.which("git")}\n${script}`);
  chmodSync(place.path("../wrapper/git"), 0o755);
  return place.with({ PATH: `${place.path("../wrapper")}:${place.env.PATH}` });
}

describe.skipIf(!canKill).concurrent("after a kill", () => {
  test("the same line is said again once another has followed it", async () => {
    const { executor, id } = await claimed();
    await killBeforeAnswer(executor, "report", id, "blocked", "No mirror");
    await executor.ok("progress", id, "Found one");
    await executor.ok("report", id, "blocked", "No mirror");
    const said = await lines(executor, id);
    expect(said.slice(-3).map((line) => line.split(" ")[0])).toEqual(["blocked", "progress", "blocked"]);
  });

  test("right after its push, assign removes the draft and land moves the local target when they are run again", async () => {
    const { coordinator, clone } = await team();
    await coordinator.git("switch", "-q", "main");
    const id = await newBean(coordinator);
    async function killAndRepeat(ref, ...words) {
      const script = `case "$*" in *push*:refs/heads/${ref}*) $git "$@"; kill -9 $PPID;; *) exec $git "$@";; esac`;
      expect((await withGit(coordinator, script).baton(...words)).code).not.toBe(0);
      await coordinator.ok(...words);
    }
    await killAndRepeat("bean", "assign", id, "--into", "main", "--check", CHECK);
    expect(await coordinator.git("status", "--porcelain")).toBe("");
    await (await clone()).sh(
      `baton claim ${id}; echo exclusive > paging.txt; git commit -qam Fix; baton ready ${id} --push`,
    );
    await killAndRepeat("main", "land", id);
    expect(coordinator.read("paging.txt")).toBe("exclusive\n");
    expect((await lines(coordinator, id)).filter((line) => line.startsWith("assigned"))).toHaveLength(1);
  });

  test("between deleting a snapshot and writing its tombstone, purge is finished by running it again", async () => {
    const { coordinator: author, owner, remote } = await teamWithOwner();
    const { payload } = await author.json("handoff", await newBean(author), "Fix the login.", "--push");
    const words = ["purge", payload.state.checkpoint, "--why", "A leak", ...OWNER];
    const script = `case "$*" in *push*snapshots*) $git "$@"; kill -9 $PPID;; *) exec $git "$@";; esac`;
    expect((await withGit(owner, script).baton(...words)).code).not.toBe(0);
    expect(await remote.git("for-each-ref", "refs/baton/snapshots")).toBe("");
    expect(await owner.json(...words)).toMatchObject({ kind: "snapshot", already: false });
  });

  test("another process with the same pid is not taken for the killed one", async () => {
    const { coordinator: place } = await team();
    await killBeforeAnswer(place, "create", "Once");
    const folder = place.path(".git/baton/unfinished");
    for (const name of readdirSync(folder))
      renameSync(`${folder}/${name}`, `${folder}/${name.replace(/\.\d+/, `.${process.pid}`)}`);
    await place.ok("create", "Once");
    expect(await place.json("list")).toHaveLength(1);
  });

  test("of git in a checkout, the lock is named, and then the claim goes through with the user's edit kept", async () => {
    const names = Array.from({ length: 20 }, (_, index) => `file${index}`);
    const { coordinator, clone } = await team(Object.fromEntries(names.map((name) => [name, "old\n"])));
    const executor = await clone();
    await coordinator.sh("for f in file*; do echo new > $f; done; git commit -qam New; git push -q");
    const id = await newBean(coordinator);
    await coordinator.ok("assign", id, "--check", CHECK);
    executor.write("paging.txt", "mine\n");
    await withGit(
      executor,
      `case " $* " in *" switch "*) ;; *) exec $git "$@";; esac
      strace -qq -o /dev/null -e inject=unlink:signal=KILL:when=10 $git "$@"; kill -9 $PPID`,
    ).baton("claim", id);
    expect(await executor.git("status", "--porcelain")).toContain(" M file");

    const { code, hint } = await executor.json("claim", id);
    expect(code).toBe("GIT_LOCKED");
    await executor.sh(/`(rm .*)`/.exec(hint)[1]);
    await executor.ok("claim", id);
    expect(await executor.git("status", "--porcelain")).toBe("M paging.txt");
    expect(names.map((name) => executor.read(name))).toEqual(names.map(() => "new\n"));
  });
});

test("a lock that git left on a tracking ref is named, and not blamed on the remote", async () => {
  const { coordinator, executor, id } = await claimed();
  executor.write(".git/refs/baton-remotes/origin/baton/ledger.lock", "");
  await coordinator.ok("note", id, "Mind the last page");
  for (const words of [["log", id], ["doctor"]]) {
    const { code, stdout, stderr } = await executor.baton(...words);
    expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/git has left a lock: .*ledger\.lock/)]);
  }
});

test("a checkout that wrote its files and the index, but could not move HEAD, is finished by the next run", async () => {
  const { coordinator, clone } = await team({ changed: "old\n" });
  const executor = await clone();
  await coordinator.sh("echo new | tee changed added; git add -A; git commit -qm New; git push -q");
  const id = await newBean(coordinator);
  await coordinator.ok("assign", id, "--check", CHECK);
  // As on a disk that fills just then: HEAD cannot be written, and neither can a file that is put back.
  executor.write(".git/HEAD.lock", "");
  const full = withGit(executor, '[ "$1" = checkout-index ] && exit 128; exec $git "$@"');
  expect((await full.baton("claim", id)).code).toBe(1);

  await executor.sh("rm .git/HEAD.lock");
  await executor.ok("claim", id);
  expect(await executor.git("status", "--porcelain")).toBe("");
  expect([executor.read("changed"), executor.read("added")]).toEqual(["new\n", "new\n"]);
});

describe.concurrent("after `run restore` has lost a file to a full disk, its next run", () => {
  function stoppedRun() {
    return prebuilt(["stopped run to restore"], async () => {
      const story = await started({ steps: [{ check: "true" }, { check: TAP }] });
      const { agent, clone, id, attempt } = story;
      const person = await clone();
      await attempt("a");
      await agent.ok(
        "run",
        "stop",
        id,
        "--question",
        "Keep it?",
        "--option",
        "Yes: it stays",
        "--option",
        "No: it goes",
      );
      return { ...story, person };
    });
  }

  /** A copy of the clone does not take over the note that the cut run leaves, so each test cuts its own. */
  async function tornRestore() {
    const { person, id } = await stoppedRun();
    const full = withGit(
      person,
      `case " $* " in *" switch "*) printf a > failing.txt; exit 128;; *" checkout-index "*) exit 128;; esac; exec $git "$@"`,
    );
    expect((await full.json("run", "restore", id)).code).toBe("GIT_ERROR");
    expect(await person.git("status", "--porcelain")).toBe("D failing.txt");
    return { person, id };
  }

  test("does not take the missing file for the user's work", async () => {
    const { person, id } = await tornRestore();
    await person.ok("run", "restore", id);
    expect([await person.git("status", "--porcelain"), person.read("failing.txt")]).toEqual(["", "a\n"]);
  });

  test("passes over a note that the disk cut short", async () => {
    const { person, id } = await tornRestore();
    const notes = `.git/baton/unfinished/${readdirSync(person.path(".git/baton/unfinished"))[0]}`;
    const checkout = person.read(notes).split("\n").at(-1);
    person.write(notes, `${person.read(notes)}\n${checkout.slice(0, checkout.indexOf(" ") + 3)}`);
    await person.ok("run", "restore", id);
    expect(person.read("failing.txt")).toBe("a\n");
  });

  test.each(["failing.txt", "paging.txt"])("keeps what the user has written to %s since", async (path) => {
    const { person, id } = await tornRestore();
    person.write(path, "mine\n");
    expect((await person.json("run", "restore", id)).code).toBe("LOCAL_CHANGES");
    expect([await person.git("branch", "--show-current"), person.read(path)]).toEqual(["main", "mine\n"]);
  });
});

test("a draft that git half replaced with the published bean is put back, and the next run assigns once", async () => {
  const { coordinator } = await team();
  const id = await newBean(coordinator);
  const path = beanPath(coordinator, id);
  const draft = coordinator.read(path);
  const full = withGit(
    coordinator,
    `case "$*" in *" checkout "*) printf %s --- > ${path}; sleep 0.1; exit 128;; esac; exec $git "$@"`,
  );
  expect((await full.json("assign", id, "--check", CHECK)).code).toBe("GIT_ERROR");
  expect(coordinator.read(path)).toBe(draft);

  await coordinator.ok("assign", id, "--check", CHECK);
  expect(await coordinator.git("status", "--porcelain")).toBe("");
  expect(await lines(coordinator, id)).toHaveLength(1);
});
