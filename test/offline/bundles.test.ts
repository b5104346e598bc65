import { describe, expect, test } from "bun:test";
import { machine } from "../kit/sandbox.ts";
import { assigned, CHECK, commitFix, enrolledOwner, lines, newBean, repository, stateOf, team } from "../kit/team.ts";

/** Carries a new bundle from one machine to another, and gives what applying it said. */
async function carry(from, to, ...words) {
  await from.ok("bundle", "create", "../../../stick.bundle", ...words);
  return to.json("bundle", "apply", "../../../stick.bundle");
}

async function newRepository(root) {
  const place = machine(root, "vault");
  await place.git("init", "-q");
  return place;
}

const everything = async (place) =>
  `${await place.git("for-each-ref")}\n${await stateOf(place)}\n${await place.sh("cat .git/baton/brought/* 2>/dev/null || :")}`;

describe.concurrent("bundles", () => {
  test.each(["a remote", "no remote"])(
    "carry a whole relay, with an input and a correction, for a coordinator with %s",
    async (where) => {
      const { root, coordinator } = await team();
      if (where === "no remote") await coordinator.git("remote", "remove", "origin");
      const input = await repository(root, "catalogue", { "word.txt": "exclusive\n" });
      const id = await newBean(coordinator);
      const sentence = await coordinator.ok(
        "assign",
        id,
        "--check",
        CHECK,
        "--pin",
        `catalogue=git:${input.url}#main`,
        "--fresh",
        "catalogue",
      );
      const vault = await newRepository(root);
      await carry(coordinator, vault, id);
      const { inputs } = await vault.json("claim", sentence);
      await vault.sh(`cp ${inputs[1].copy}/word.txt paging.txt; git commit -qam Fix; baton ready ${id}`);

      await coordinator.ok("note", id, "Say so in NEWS", "--check", "news=test -s NEWS");
      expect((await carry(vault, coordinator)).waiting).toHaveLength(2);
      expect(await coordinator.json("sync")).toMatchObject({ code: "AMENDED" });
      await carry(coordinator, vault);
      await vault.sh(
        `baton log ${id}; echo Fixed > NEWS; git add NEWS; git commit -qm News; baton ready ${id} -m Again`,
      );
      await carry(vault, coordinator, "--since", "origin/work");
      const once = await everything(coordinator);
      expect(await coordinator.json("bundle", "apply", "../../../stick.bundle")).toMatchObject({
        events: 0,
        waiting: [],
      });
      expect(await everything(coordinator)).toBe(once);
      await coordinator.ok("sync");
      expect((await coordinator.json("verify", id)).state).toBe("closed");
      expect((await coordinator.json("bundle", "apply", "../../../stick.bundle")).waiting).toEqual([]);

      await carry(coordinator, vault);
      const { state, events } = await vault.json("log", id);
      expect([state, events.some(({ provisional }) => provisional)]).toEqual(["closed", false]);
      expect(await lines(vault, id)).toEqual(await lines(coordinator, id));
      expect(await vault.git("rev-parse", "HEAD")).toBe(await coordinator.git("rev-parse", "work"));
    },
  );

  test("tell both sides when a claim has lost, and keep the work on both", async () => {
    const { root, coordinator, executor, sentence, id, remote } = await assigned();
    await coordinator.ok("bundle", "create", "../../../stick.bundle");
    const vault = machine(root, "vault");
    await vault.sh("git clone -q ../../../stick.bundle .; baton bundle apply ../../../stick.bundle");
    await vault.ok("claim", sentence, "--as", "vault");
    await commitFix(vault);
    await vault.ok("ready", id);
    await executor.ok("claim", sentence);
    const before = await remote.git("for-each-ref");
    await carry(vault, coordinator);
    for (const [place, lost] of [
      [coordinator, await coordinator.json("sync")],
      [vault, await carry(coordinator, vault)],
    ]) {
      expect([lost.exit, lost.holder]).toEqual([3, "actor:agent:executor"]);
      expect(await place.git("show", `${lost.kept[0]}:paging.txt`)).toBe("exclusive");
    }
    expect(await remote.git("for-each-ref")).toBe(before);
  });

  test("enrol no key unless a person accepts that", async () => {
    const story = await assigned();
    await story.executor.git("fetch", "-q");
    const owner = await enrolledOwner(story);
    await owner.ok("note", story.id, "Signed");
    const train = story.executor.with({ BATON_OFFLINE: "1" });
    const standing = async () => (await train.json("log", story.id)).events.at(-1).verification;
    expect((await carry(owner, train)).branches).toEqual([]);
    expect(await standing()).toBe("untrusted_key");
    await train.ok("bundle", "apply", "../../../stick.bundle", "--accept-trust");
    expect(await standing()).toBe("valid");
  });

  test("carry snapshots, and hold back one with a secret", async () => {
    const { root, coordinator } = await team();
    coordinator.write("paging.txt", "exclusive\n");
    const { revision } = await coordinator.json("review", "capture");
    const vault = await newRepository(root);
    await carry(coordinator, vault);
    expect(await vault.ok("review", "diff", revision.id)).toContain("+exclusive");
    coordinator.write(".env", `TOKEN=ghp_${"a1B2".repeat(9)}\n`);
    const held = (await coordinator.json("review", "capture")).revision;
    expect(await coordinator.json("bundle", "create", "../../../stick.bundle")).toMatchObject({
      code: "SNAPSHOT_HELD",
    });
    await vault.ok("bundle", "apply", "../../../stick.bundle");
    expect((await vault.json("review", "diff", held.id)).code).toBe("SNAPSHOT_MISSING");
  });

  test("that are cut short, plain, or of another project are refused, and no file of the user's is replaced", async () => {
    const { root, coordinator, executor } = await assigned();
    const { maker: stranger } = await repository(root, "other", { "other.txt": "x\n" });
    await coordinator.sh("echo x > new.txt; git add new.txt; git commit -qm New; git push -q");
    await coordinator.sh(
      `baton bundle create ${root}/good; git bundle create -q ${root}/plain main; head -c $(($(wc -c < ${root}/good) - 300)) ${root}/good > ${root}/cut`,
    );
    const before = await everything(executor);
    for (const name of ["plain", "cut", "acme/demo.git/config"])
      expect((await executor.json("bundle", "apply", `${root}/${name}`)).code).toBe("INVALID_BUNDLE");
    expect((await stranger.json("bundle", "apply", `${root}/good`)).code).toBe("WRONG_REPOSITORY");
    expect((await executor.json("bundle", "create", "paging.txt")).code).toBe("EXISTS");
    expect(await everything(executor)).toBe(before);
  });
});

test.concurrent("each side of an air gap is told what waits, and what a bundle leaves out", async () => {
  const { root, coordinator, id, sentence } = await assigned();
  const vault = await newRepository(root);
  await carry(coordinator, vault);
  await vault.ok("claim", sentence);
  await commitFix(vault);
  expect((await vault.baton("bundle", "create", "../early.bundle")).stderr).toContain("leaves out 1 commit on work");
  expect((await vault.json("bundle", "create", "../unmounted/a.bundle")).code).toBe("FILE_ERROR");
  await vault.ok("ready", id);
  await carry(vault, coordinator);
  expect((await coordinator.json("status")).handoffs[0].turn.commands).toEqual(["baton sync"]);
  expect((await coordinator.json("verify", id)).hint).toContain("baton sync");
  await coordinator.sh(`baton sync; baton verify ${id}`);
  await carry(coordinator, vault);
  expect((await vault.json("doctor")).checks.at(-1)).toMatchObject({ name: "records", status: "ok" });
});
