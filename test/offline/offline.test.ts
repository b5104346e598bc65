import { describe, expect, test } from "bun:test";
import { assigned, CHECK, claimed, commitFix, lines, newBean, repository, stateOf, team } from "../kit/team.ts";
import { onTrain, without, workedOffline } from "./story.ts";

const kinds = (all) => all.map((line) => line.split(" ")[0]);

describe.concurrent("an executor that is offline", () => {
  test("works from a plain git pull, and one sync delivers the claim, the commits and the evidence", async () => {
    const crew = await team();
    const { coordinator, remote, url } = crew;
    const executor = await crew.clone();
    const id = await newBean(coordinator);
    const sentence = await coordinator.ok("assign", id, "--check", CHECK);
    await executor.git("pull", "-q");
    await without(executor, [url], async (train) => {
      expect(await train.json("claim", sentence)).toMatchObject({ provisional: true, actor: "actor:agent:executor" });
      expect((await train.json("ready", id)).exit).toBe(5);
      await commitFix(train);
      await train.ok("progress", id, "Found it");
      for (const words of [
        ["gate", id],
        ["push", id, "work"],
      ])
        expect((await train.json(...words)).code).toBe("OFFLINE");
      expect(await train.json("ready", id, "-m", "Fixed")).toMatchObject({
        delivered: false,
        results: [{ status: "passed" }],
      });
      expect(await train.ok("log", id)).toContain("[not delivered]");
    });
    expect((await executor.json("gate", id)).code).toBe("PROVISIONAL");
    await coordinator.sh("echo x > other.txt; git add other.txt; git commit -qm Meanwhile; git push -q");

    expect((await executor.json("sync")).delivered).toMatchObject([{ id, pushed: ["work"] }]);
    expect(await remote.git("log", "--first-parent", "--format=%s", "-4", "work")).toBe(
      `Mark ${id} ready to close\nMerge the offline work on ${id}\nClaim ${id}\nMeanwhile`,
    );
    expect(await executor.git("status", "--porcelain", "--branch")).toBe("## work...origin/work");
    expect(await crew.published(id)).toMatch(/Claimed by actor:agent:executor.*Found it.*This was done offline/s);
    const refs = await remote.git("for-each-ref");
    expect((await executor.json("sync")).delivered).toEqual([]);
    expect(await remote.git("for-each-ref")).toBe(refs);
    expect((await coordinator.json("audit", id)).findings).toEqual([]);
    await coordinator.ok("verify", id);
    expect(kinds(await lines(coordinator, id))).toEqual([
      "assigned",
      "started",
      "blocked",
      "progress",
      "done",
      "verified",
    ]);
    expect((await coordinator.json("check", "--ledger")).exit).toBe(0);
  });

  test("is told at sync that its claim lost; its work is kept, and the winner's bean is untouched", async () => {
    const { executor, remote, clone, id, sentence } = await workedOffline();
    await (await clone("rival")).ok("claim", sentence, "--as", "rival");
    const [refs, state] = [await remote.git("for-each-ref"), await stateOf(executor)];
    const lost = await executor.json("sync");
    expect([lost.exit, lost.code, lost.holder]).toEqual([3, "ALREADY_CLAIMED", "actor:agent:rival"]);
    expect(lost.not_delivered).toContain(`${id}: progress Found it`);
    expect(await executor.git("show", `${lost.kept[0]}:paging.txt`)).toBe("exclusive");
    expect((await executor.json("sync")).exit).toBe(0);
    expect([await remote.git("for-each-ref"), await stateOf(executor)]).toEqual([refs, state]);
  });

  test("is stopped once by a note, and has its evidence withdrawn by an amendment", async () => {
    const [noted, amended] = await Promise.all([workedOffline(), workedOffline()]);
    await noted.coordinator.ok("note", noted.id, "Mind the last page");
    await amended.coordinator.ok("note", amended.id, "One more", "--check", "more=test -s paging.txt");
    for (const [{ executor, remote }, code, words] of [
      [noted, "UNREAD_NOTE", "Mind the last page"],
      [amended, "AMENDED", "One more"],
    ]) {
      const before = await remote.git("for-each-ref");
      const stopped = await executor.json("sync");
      expect([stopped.exit, stopped.code, stopped.kept.length, await remote.git("for-each-ref")]).toEqual([
        3,
        code,
        1,
        before,
      ]);
      expect(stopped.details[0]).toContain(`${words}`);
      await executor.ok("sync");
    }
    await noted.coordinator.ok("verify", noted.id);
    expect((await amended.coordinator.json("log", amended.id)).state).toBe("claimed");
    await amended.executor.sh(`git push -q; baton ready ${amended.id}`);
    expect((await amended.coordinator.json("verify", amended.id)).results).toHaveLength(2);
  });

  test.each([false, true])("has the pins that it could not measure measured at sync (moved: %p)", async (moves) => {
    const crew = await team();
    const input = await repository(crew.root, "catalogue", { "a.txt": "a\n" });
    const id = await newBean(crew.coordinator);
    const sentence = await crew.coordinator.ok(
      "assign",
      id,
      "--check",
      CHECK,
      "--pin",
      `catalogue=git:${input.url}#main`,
    );
    const executor = await crew.clone();
    expect((await onTrain(executor).json("claim", sentence)).unmeasured).toEqual(["catalogue"]);
    await commitFix(executor);
    await onTrain(executor).ok("ready", id);
    if (moves) await input.maker.sh("git commit -q --allow-empty -m More; git push -q");
    expect(await executor.json("sync")).toMatchObject(
      moves ? { code: "PIN_MISMATCH", kept: [expect.any(String)] } : { success: true },
    );
    expect(kinds(await lines(crew.coordinator, id))).toEqual(
      moves ? ["assigned", "blocked"] : ["assigned", "started", "done"],
    );
    expect((await crew.published(id)).includes(`have \`${input.head}\``)).toBe(!moves);
  });

  test("works from the inputs that fetch collected, and its result in another repository is delivered", async () => {
    const crew = await team();
    const input = await repository(crew.root, "catalogue", { "a.txt": "a\n" });
    const id = await newBean(crew.coordinator);
    const sentence = await crew.coordinator.ok(
      "assign",
      id,
      "--pin",
      `catalogue=git:${input.url}#main`,
      "--fresh",
      "catalogue",
      "--push-to",
      `${input.url}#cache/*`,
      "--check-with",
      `cache=${input.url}#cache/main`,
      "--check",
      "index=test -s ../cache/index.txt",
    );
    await crew.coordinator.ok("note", id, "Sorted, please");
    const executor = await crew.clone();
    await executor.ok("fetch", sentence);
    await without(executor, [crew.url, input.url], async (train) => {
      const { inputs, unmeasured } = await train.json("claim", sentence);
      expect(unmeasured).toEqual([]);
      expect(await train.ok("log", id)).toContain("Sorted, please");
      await train
        .at(inputs[1].copy)
        .sh("git switch -qc cache/main; echo a > index.txt; git add -A; git commit -qm Index");
      await train.ok("ready", id);
    });
    expect((await executor.json("sync")).delivered[0].pushed).toEqual([`${input.url}#cache/main`]);
    await crew.coordinator.ok("verify", id);
  });

  test.each([
    [
      "edits another bean",
      "OTHER_BEAN",
      ({ executor }) => executor.sh("cp beans/* beans/demo-zzzz--mine.md; git add -A; git commit -qm Bean"),
    ],
    [
      "conflicts with the remote's",
      "CONFLICT",
      ({ coordinator }) => coordinator.sh("git pull -q; echo other > paging.txt; git commit -qam Other; git push -q"),
    ],
  ])("does not deliver work that %s", async (_, code, spoil) => {
    const story = await claimed();
    await commitFix(story.executor);
    await spoil(story);
    await onTrain(story.executor).ok("ready", story.id);
    const before = await story.remote.git("rev-parse", "work");
    expect(await story.executor.json("sync")).toMatchObject({ code, kept: [expect.any(String)] });
    expect(await story.remote.git("rev-parse", "work")).toBe(before);
  });

  test("can give the bean back, and checks its submodules from its own copy", async () => {
    const crew = await team();
    const library = await repository(crew.root, "lib", { "lib.txt": "x\n" });
    const allow = ["-c", "protocol.file.allow=always"];
    await crew.coordinator.sh(
      `git ${allow.join(" ")} submodule -q add ${library.url} lib; git commit -qm Lib; git push -q`,
    );
    const id = await newBean(crew.coordinator);
    const sentence = await crew.coordinator.ok("assign", id, "--check", "lib=test -s lib/lib.txt");
    const executor = await crew.clone();
    await executor.ok("claim", sentence);
    await executor.git(...allow, "submodule", "-q", "update", "--init");
    await without(executor, [crew.url, library.url], (train) =>
      train.sh(`baton ready ${id}; baton release ${id} --why "Not sure after all"`),
    );
    await executor.ok("sync");
    expect(kinds(await lines(crew.coordinator, id))).toEqual(["assigned", "started", "released"]);
  });

  test("gets the channel from a plain git pull where Baton's refs are branches", async () => {
    const { coordinator, clone, id } = await assigned(undefined, {
      ".baton/config.yml": "refs:\n  prefix: refs/heads/baton/\n",
    });
    await coordinator.ok("note", id, "Mind the last page");
    expect(await onTrain(await clone("late")).ok("log", id)).toContain("Mind the last page");
  });
});

test.concurrent("work that answers a note is not left behind by the evidence from before it", async () => {
  const { coordinator, executor, remote, id } = await workedOffline();
  expect((await executor.json("status")).handoffs).toMatchObject([
    { failure: null, turn: { commands: ["baton sync"] } },
  ]);
  await coordinator.ok("note", id, "Say so in NEWS");
  expect((await executor.json("sync")).code).toBe("UNREAD_NOTE");
  await executor.sh("echo Fixed > NEWS; git add NEWS; git commit -qm News");
  expect((await executor.json("sync")).code).toBe("STALE_EVIDENCE");
  await executor.sh(`baton ready ${id} --offline; baton sync`);
  expect(await remote.git("show", "work:NEWS")).toBe("Fixed");
  expect(await executor.git("branch", "--list", "undelivered/*")).toBe("");
});

test.concurrent.each([
  ["online", 3, []],
  ["offline", 0, ["--offline"]],
])("a clone of depth 1 that was made after the assignment claims %s", async (_, later, flags) => {
  const { coordinator, clone, sentence } = await assigned();
  await coordinator.sh(`${"git commit -q --allow-empty -m Later;".repeat(later)} git push -q`);
  const shallow = await clone("shallow", "--depth=1", "--branch=work");
  expect((await shallow.json("claim", sentence, ...flags)).inputs).toMatchObject([{ name: "base", status: "match" }]);
});
