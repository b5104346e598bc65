// Work that a release began is finished by this version. Each store under .git/baton that is no cache decides the
// outcome of a test here, and no test names a store's path, so the layout may change if what it holds is carried over.
import { describe, expect, test } from "bun:test";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { github } from "../kit/github.ts";
import { BINARY, machine, NOW } from "../kit/sandbox.ts";
import {
  CHECK,
  commitFix,
  enrolledOwner,
  hook,
  lines,
  newBean,
  OWNER,
  prebuilt,
  pushFix,
  repository,
  stateOf,
  team,
} from "../kit/team.ts";
import { releases, running } from "./releases.ts";

const TREES = ["a main working tree", "a linked worktree"];

async function treeOf(clone, tree) {
  if (tree === "a main working tree") return clone;
  await clone.git("worktree", "add", "-q", "../linked", "work");
  return clone.at("../linked");
}

async function expectCloses({ coordinator, remote, published, id }) {
  expect((await coordinator.json("verify", id)).state).toBe("closed");
  expect(await remote.git("show", "work:paging.txt")).toBe("exclusive");
  expect(await published(id)).toContain("status: completed");
}

async function kindsOf(place, id) {
  return (await lines(place, id)).map((line) => line.split(" ")[0]);
}

for (const { version, binary } of await releases()) {
  const old = (place) => running(binary, place);

  async function assign(crew, ...flags) {
    const id = await newBean(old(crew.coordinator));
    await old(crew.coordinator).ok("assign", id, "--check", CHECK, ...flags);
    return { ...crew, id, executor: await crew.clone() };
  }

  const assigned = () => prebuilt(["assigned by", version], async () => assign(await team()));

  /** The release has done the whole task offline, in the `executor`'s tree. `main` is that clone's main working tree. */
  function doneOffline(tree) {
    return prebuilt(["done offline by", version, tree], async () => {
      const story = await assigned();
      const executor = await treeOf(story.executor, tree);
      await old(executor).ok("claim", story.id, "--offline");
      await commitFix(executor);
      await old(executor).ok("progress", story.id, "Found it", "--offline");
      await old(executor).ok("ready", story.id, "--offline");
      return { ...story, executor, main: story.executor };
    });
  }

  async function assignWithInput(...flags) {
    const crew = await team();
    const catalogue = await repository(crew.root, "catalogue", { "word.txt": "exclusive\n" });
    return { ...(await assign(crew, "--pin", `catalogue=git:${catalogue.url}#main`, ...flags)), catalogue };
  }

  describe.skipIf(!binary).concurrent(`after an upgrade from ${version}`, () => {
    test.each(TREES)("a claim in %s is still held, with its copy of an input and what it has read", async (tree) => {
      const story = await assignWithInput();
      const { root, coordinator, catalogue, id } = story;
      const executor = await treeOf(story.executor, tree);
      await executor.git("clone", "-q", catalogue.url, `${root}/copy`);
      await old(executor).ok("claim", id, "--copy", `catalogue=${root}/copy`);
      await old(coordinator).ok("note", id, "Read before the upgrade");
      await old(executor).ok("log", id);
      await old(coordinator).ok("note", id, "Still unread");
      // Only a copy that is remembered as measured may have files of its own.
      executor.write(`${root}/copy/built`, "");

      expect(await executor.json("gate", id)).toMatchObject({
        code: "UNREAD_NOTE",
        notes: [{ line: expect.stringContaining("Still unread") }],
      });
      expect((await executor.json("inputs", id)).inputs).toContainEqual(
        expect.objectContaining({ where: `${root}/copy`, status: "match" }),
      );
      await pushFix(executor);
      await executor.ok("ready", id);
      await expectCloses(story);
    });

    test.each(TREES)("offline work in %s is delivered from there", async (tree) => {
      const story = await doneOffline(tree);
      const { coordinator, executor, id } = story;
      expect(await story.remote.git("show", "work:paging.txt")).toBe("inclusive");

      await executor.ok("sync");
      await expectCloses(story);
      expect(await kindsOf(coordinator, id)).toEqual(["assigned", "started", "progress", "done", "verified"]);
    });

    test("offline work in a linked worktree is moved to safety by any command, and outlives that worktree", async () => {
      const story = await doneOffline("a linked worktree");
      await story.main.ok("prime");
      await story.main.git("worktree", "remove", "../linked");
      await story.main.ok("sync");
      await expectCloses(story);
    });

    test("offline work that the release begins again after it was moved loses no line in silence", async () => {
      const { id, ...story } = await assigned();
      const linked = await treeOf(story.executor, "a linked worktree");
      await old(linked).ok("claim", id, "--offline");
      await old(linked).ok("progress", id, "An important finding", "--offline");
      await linked.ok("prime");
      await old(linked).ok("claim", id, "--offline");
      expect((await linked.baton("sync")).stderr).toContain(`not delivered: ${id}: progress An important finding`);
      await linked.ok("gate", id);
    });

    test("a contract whose markdown this version splits otherwise is not taken for edited", async () => {
      const crew = await team();
      const id = await newBean(old(crew.coordinator), "Fix paging", "-d", `Do it.\n\n${"1".repeat(250)}\n---\n\nMore.`);
      await old(crew.coordinator).ok("assign", id, "--check", CHECK);
      const executor = await crew.clone();
      await executor.ok("claim", id);
      await pushFix(executor);
      await executor.ok("ready", id);
      expect((await executor.json("audit", id)).findings).toEqual([]);
      await expectCloses({ ...crew, id });
    });

    test("what was fetched for working offline is still there, and says how old it is", async () => {
      const { executor, catalogue, id } = await assignWithInput("--fresh", "catalogue");
      await old(executor).ok("fetch", id);
      rmSync(catalogue.url, { recursive: true });

      const later = executor.with({ BATON_OFFLINE: "1", BATON_NOW: "2026-03-04T06:00:00Z" });
      expect((await later.json("log", id)).fetched_at).toBe(NOW);
      const { copy } = (await later.json("claim", id)).inputs.find((input) => input.copy);
      expect(executor.read(`${copy}/word.txt`)).toBe("exclusive\n");
    });

    test("a publication whose answer never came is settled, and the local branch follows it", async () => {
      const { coordinator, remote, url, published } = await team();
      const id = await newBean(old(coordinator));
      // The remote takes the push, and is gone before it can say so.
      await hook(remote, "reference-transaction", `[ "$1" != committed ] || { mv ${url} ${url}.away; kill -9 $PPID; }`);
      expect((await old(coordinator).json("assign", id, "--check", CHECK)).exit).toBe(4);
      await coordinator.sh(`mv ${url}.away ${url}; rm ${url}/hooks/reference-transaction`);
      expect(await coordinator.git("rev-parse", "work")).not.toBe(await remote.git("rev-parse", "work"));

      await coordinator.ok("sync");
      expect(await coordinator.git("rev-parse", "work")).toBe(await remote.git("rev-parse", "work"));
      expect(await coordinator.git("status", "--porcelain")).toBe("");
      expect(await published(id)).toContain("Page 2 repeats");
      expect(await kindsOf(coordinator, id)).toEqual(["assigned"]);
    });

    test.skipIf(!existsSync("/dev/full")).each(TREES)(
      "a command that was cut short in %s is not done twice",
      async (tree) => {
        const place = await treeOf(await (await team()).clone(), tree);
        // It writes the bean, and then fails to print its answer.
        expect((await old(place).run(["sh", "-c", "baton create Once > /dev/full"])).code).not.toBe(0);
        const written = await place.sh("ls beans");

        expect((await place.json("create", "Once")).bean.path).toBe(written);
        expect(await place.sh("ls beans")).toBe(written);
      },
    );

    test("a line that waits for its thread is posted, and the thread's comments can be read offline", async () => {
      using hub = await github();
      const crew = await team();
      const story = await assign({ ...crew, coordinator: crew.coordinator.with(hub.env) }, "--report-to", hub.issueUrl);
      const [executor, { id, remote }] = [story.executor.with(hub.env), story];
      await old(executor).ok("claim", id);
      hub.comment(`${id}: mind the last page`);
      await old(executor).ok("log", id);
      await hook(remote, "pre-receive", "echo >> refused; exit 1");
      hub.fail({ method: "POST", status: 403, message: "API rate limit exceeded", headers: { "retry-after": "3600" } });
      expect((await old(executor).json("report", id, "blocked", "No mirror")).exit).toBe(4);
      const refused = remote.read("refused");

      expect((await executor.json("log", id, "--offline")).events).toContainEqual(
        expect.objectContaining({ line: expect.stringContaining("mind the last page") }),
      );
      await executor.ok("report", id, "blocked", "Still none");
      expect(hub.comments.flatMap(({ body }) => body.match(/No mirror|Still none/) ?? [])).toEqual([
        "No mirror",
        "Still none",
      ]);
      expect(remote.read("refused"), "a ledger that the remote refused is not offered again").toBe(refused);
    });

    test.each(["stayed here", "was pushed"])("a handoff that %s is resumed with its files", async (fate) => {
      const { coordinator: author, clone } = await team();
      const id = await newBean(old(author));
      await author.sh(`git add -A; git commit -qm Bean; git push -q; echo unpushed > a.txt; git add a.txt; git commit -qm A
        echo staged > b.txt; git add b.txt; echo half > paging.txt; echo loose > c.txt`);
      const left = await stateOf(author);
      await old(author).ok("handoff", id, "Fix the last page.", ...(fate === "was pushed" ? ["--push"] : []));
      if (fate === "stayed here") await author.sh("git reset -q --hard origin/work; git clean -qfd");

      const next = fate === "was pushed" ? await clone() : author;
      expect(await next.ok("resume", id)).toContain("Fix the last page.");
      expect(await stateOf(next)).toBe(left);
      expect((await next.json("handoff", "--list")).handoffs).toMatchObject([
        { bean: id, picked_up: { at: expect.any(String) } },
      ]);
    });

    test("a snapshot that was withheld stays here, and can still be restored", async () => {
      const { coordinator: author, remote } = await team();
      const id = await newBean(old(author));
      await author.sh("git add -A; git commit -qm Bean; git push -q; echo private > notes.txt");
      const { checkpoint } = (await old(author).json("handoff", id, "Fix the last page.")).payload.state;
      await old(author).ok("sync", "--withhold-snapshot", checkpoint);

      await author.ok("sync");
      expect((await remote.run(["git", "cat-file", "-e", checkpoint])).code).not.toBe(0);
      await author.sh("rm notes.txt; git gc -q --prune=now");
      await author.ok("resume", id);
      expect(author.read("notes.txt")).toBe("private\n");
    });

    test.each(TREES)("a review in %s is assessed and passes its gate", async (tree) => {
      const author = await treeOf(await (await team()).clone(), tree);
      const codex = ["--track", "agent:codex", "--as", "codex"];
      author.write("paging.txt", "exclusive\n");
      const { revision } = await old(author).json("review", "capture", "--as", "codex");
      await old(author).ok("review", "observation", "add", ...codex, "--title", "It moved", "--file", "paging.txt");
      // On another branch, only the tree's own memory of the capture says which revision is meant.
      await author.git("switch", "-qc", "renamed");

      expect((await author.json("review", "observation", "list")).observations).toMatchObject([{ title: "It moved" }]);
      expect((await author.json("review", "gate", revision.id)).exit).not.toBe(0);
      await author.ok("review", "assessment", "add", "--track", "human:dana", "--assessment", "accepted", ...OWNER);
      expect((await author.json("review", "gate", revision.id)).exit).toBe(0);
      expect(await author.ok("review", "diff", revision.id)).toContain("+exclusive");
    });

    test("a stopped run is decided, resumed with its files, and finished", async () => {
      const { coordinator: agent } = await team();
      const steps = [{ id: "s1", title: "Write both", check: "test -e one.txt -a -e two.txt" }];
      agent.write("../plan.yml", JSON.stringify({ title: "Tidy the parser", steps }));
      const run = await old(agent).ok("run", "start", "--plan", "../plan.yml", "--as", "codex");
      agent.write("one.txt", "one\n");
      await old(agent).baton("run", "attempt", run, "--approach", "Only one");
      await old(agent).ok(
        "run",
        "stop",
        run,
        "--question",
        "Both?",
        "--option",
        "Yes: two files",
        "--option",
        "No: one",
      );
      await agent.git("clean", "-qfd");

      await agent.ok("run", "decide", run, "--option", "1", ...OWNER);
      await agent.ok("run", "resume", run, "--restore");
      agent.write("two.txt", "two\n");
      await agent.ok("run", "attempt", run, "--approach", "Both");
      expect(await agent.sh(`git show agent/${run}:one.txt agent/${run}:two.txt`)).toBe("one\ntwo");
      expect((await agent.json("run", "list")).runs).toMatchObject([{ actor: "actor:agent:codex", state: "finished" }]);
    });

    test("a bundle is applied in a new repository, and the work on it comes back", async () => {
      const story = await assignWithInput("--fresh", "catalogue");
      const { root, coordinator, id } = story;
      await old(coordinator).ok("bundle", "create", `${root}/task.bundle`, id);

      const vault = machine(root, "vault");
      await vault.sh(`git init -q; baton bundle apply ${root}/task.bundle`);
      const { copy } = (await vault.json("claim", id)).inputs.find((input) => input.copy);
      await vault.sh(
        `cp ${copy}/word.txt paging.txt; git commit -qam Fix; baton ready ${id}; baton bundle create ${root}/done.bundle`,
      );
      await coordinator.sh(`baton bundle apply ${root}/done.bundle; baton sync`);
      await expectCloses(story);
    });

    test.each(["before", "after"])(
      "offline work in a bundle that is applied %s the upgrade is delivered",
      async (when) => {
        const story = await doneOffline("a main working tree");
        const { root, coordinator, executor } = story;
        await old(executor).ok("bundle", "create", `${root}/done.bundle`, "--offline");
        await (when === "before" ? old(coordinator) : coordinator).ok("bundle", "apply", `${root}/done.bundle`);

        await coordinator.ok("sync");
        await expectCloses(story);
      },
    );

    test.each([".git/hooks", "../own-hooks"])(
      "the push hook holds to the limits, and calls the user's in %s",
      async (folder) => {
        const { root, executor, remote, id } = await assigned();
        executor.write(`${folder}/pre-push`, `#!/bin/sh\necho ran >> ${root}/called\n`);
        await executor.sh(`chmod +x ${folder}/pre-push`);
        if (folder !== ".git/hooks") await executor.git("config", "core.hooksPath", executor.path(folder));
        // The hook names the binary that installed it, so this upgrade replaces that very file.
        const installed = `${root}/baton`;
        copyFileSync(binary, installed);
        await running(installed, executor).sh(`baton claim ${id}; baton hooks install`);
        await executor.sh(`ln -sf ${BINARY} ${installed}; rm -f ${root}/called; baton log ${id}`);

        await commitFix(executor);
        expect((await executor.run(["git", "push", "-q", "origin", "HEAD:main"])).code).not.toBe(0);
        await executor.git("push", "-q");
        expect(await remote.sh("git show main:paging.txt work:paging.txt")).toBe("inclusive\nexclusive");
        expect(executor.read(`${root}/called`)).toBe("ran\n");
      },
    );

    test("a key that was enrolled still signs, and what it signed is still valid", async () => {
      const story = await assigned();
      const owner = await enrolledOwner(story, undefined, old);
      await owner.ok("note", story.id, "Before", ...OWNER);

      const upgraded = machine(story.root, "owner");
      await upgraded.ok("note", story.id, "After", ...OWNER);
      const notes = (await upgraded.json("log", story.id)).events.filter(({ type }) => type === "relay.note");
      expect(notes.map(({ verification }) => verification)).toEqual(["valid", "valid"]);
    });
  });

  describe.skipIf(!binary).concurrent(`in a team that is partly on ${version}`, () => {
    test.each(["coordinator", "executor"])("a relay closes although the %s has not upgraded", async (behind) => {
      const crew = await team();
      const coordinator = behind === "coordinator" ? old(crew.coordinator) : crew.coordinator;
      const executor = behind === "executor" ? old(await crew.clone()) : await crew.clone();
      const id = await newBean(coordinator);
      await executor.ok("claim", await coordinator.ok("assign", id, "--check", CHECK));
      await coordinator.ok("note", id, "Say so in NEWS", "--check", "news=test -s NEWS");
      expect((await executor.json("gate", id)).code).toBe("UNREAD_NOTE");
      await executor.sh("git pull -q; echo Fixed > NEWS; git add NEWS; git commit -qm News");
      await pushFix(executor);
      expect((await executor.json("ready", id)).results).toMatchObject([{ name: "tests" }, { name: "news" }]);

      await expectCloses({ ...crew, coordinator, id });
      for (const place of [coordinator, executor]) {
        const { state, events } = await place.json("log", id);
        expect([state, ...events.map(({ disregarded }) => disregarded)]).toEqual([
          "closed",
          null,
          null,
          null,
          null,
          null,
        ]);
      }
    });
  });
}
