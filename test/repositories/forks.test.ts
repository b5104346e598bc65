import { describe, expect, test } from "bun:test";
import { assigned, claimed, commitFix, follow, hook, lines, newBean, team } from "../kit/team.ts";
import { planOf } from "../runs/story.ts";

/** A copy of the team's repository, at `OWNER/demo.git`. */
async function copyOf({ root, url, coordinator }, owner = "fork") {
  const copy = `${root}/${owner}/demo.git`;
  await coordinator.git("clone", "-q", "--mirror", url, copy);
  return coordinator.at(copy);
}

const refsOf = (place) => place.git("for-each-ref");

const DIVERSIONS = {
  pushurl: (fork) => `git remote set-url --push origin ${fork}`,
  pushInsteadOf: (fork, url) => `git config url.${fork}.pushInsteadOf ${url}`,
  "a first of two push URLs": (fork, url) =>
    `git remote set-url --push origin ${fork}; git remote set-url --push --add origin ${url}`,
};

describe.concurrent("the repository that is fetched from decides", () => {
  async function claimedPastFork(how) {
    const story = await assigned();
    const { id, url, executor, clone } = story;
    const fork = await copyOf(story);
    const before = await refsOf(fork);
    await executor.sh(DIVERSIONS[how](fork.directory, url));
    const { code, stderr } = await executor.baton("claim", id);
    expect(code, stderr).toBe(0);
    expect(await (await clone("rival")).json("claim", id, "--as", "second")).toMatchObject({ code: "ALREADY_CLAIMED" });
    expect(await refsOf(fork)).toBe(before);
    return { ...story, warned: stderr };
  }

  test.each(["pushInsteadOf", "a first of two push URLs"])("a claim, where %s sends pushes to a fork", async (how) => {
    await claimedPastFork(how);
  });

  test("a claim and what is pushed: work that went to the push URL is not ready, and the hint pushes it", async () => {
    const { id, executor, coordinator, remote, warned } = await claimedPastFork("pushurl");
    expect(warned).toContain(`push this work with \`baton push ${id}`);
    expect(await executor.ok("doctor")).toMatch(/warning +pushes/);
    await commitFix(executor);
    await executor.git("push", "-q");
    const refused = await executor.json("ready", id);
    expect(refused).toMatchObject({ code: "UNPUSHED_WORK", unpushed: [expect.stringContaining("Fix paging")] });
    await follow(executor, refused.hint);
    await executor.ok("ready", id);
    expect((await coordinator.json("verify", id)).state).toBe("closed");
    expect(await remote.git("show", "work:paging.txt")).toBe("exclusive");
  });

  test("what is pushed: neither a fork's remote nor another branch counts", async () => {
    const story = await assigned();
    const { id, url, sentence, executor } = story;
    const fork = await copyOf(story);
    await executor.sh(
      `git remote set-url origin ${fork.directory}; git remote add upstream ${url}; git switch -q work`,
    );
    await executor.ok("claim", sentence);
    await commitFix(executor);
    await executor.sh("git push -q; git push -q upstream HEAD:elsewhere");
    const refused = await executor.json("ready", id);
    expect(refused.code).toBe("UNPUSHED_WORK");
    await follow(executor, refused.hint);
    await executor.ok("ready", id);
  });

  test("a claim by id in a fork, which has a copy of the assignment", async () => {
    const story = await assigned();
    const { id, url, executor, clone } = story;
    await executor.sh(`git remote set-url origin ${(await copyOf(story)).directory}; git remote add upstream ${url}`);
    await executor.ok("claim", id, "--as", "first");
    await executor.ok("gate", id);
    expect((await (await clone("rival")).json("claim", id, "--as", "second")).code).toBe("ALREADY_CLAIMED");
  });

  test("for a handoff, a review, a run and offline work too", async () => {
    const story = await claimed();
    const { id, executor, coordinator, remote, clone } = story;
    const fork = await copyOf(story);
    for (const place of [executor, coordinator]) await place.sh(DIVERSIONS.pushurl(fork.directory));
    await commitFix(executor);
    await executor.git("push", "-q");
    const before = await refsOf(fork);

    await executor.ok("handoff", id, "Fix the rest.", "--push");
    const next = await clone("next", "--no-local");
    await next.ok("resume", id);
    expect(next.read("paging.txt")).toBe("exclusive\n");

    await executor.sh(`baton review capture --base HEAD^; baton ready ${id} --offline; baton sync`);
    expect(await remote.git("show", "work:paging.txt")).toBe("exclusive");
    await next.ok("sync");
    expect(
      await next.ok("review", "diff", (await next.json("review", "revision", "list")).entries[0].revisionId),
    ).toContain("+exclusive");

    coordinator.write("../plan.yml", planOf({ steps: [{ check: "true" }] }));
    const run = await coordinator.ok("run", "start", "--plan", "../plan.yml", "--as", "codex");
    coordinator.write("new.txt", "new\n");
    await coordinator.ok("run", "attempt", run, "--approach", "Add it");
    expect(await remote.git("show", `agent/${run}:new.txt`)).toBe("new");
    expect(await refsOf(fork)).toBe(before);
  });
});

describe.concurrent("a push URL with the same name as the fetched repository", () => {
  test("is used where it leads there, as an ssh alias does", async () => {
    const { root, id, url, executor, coordinator, remote } = await assigned();
    await executor.sh(
      `mkdir ${root}/alias; ln -s ${root}/acme ${root}/alias/acme; git remote set-url --push origin ${root}/alias/acme/demo.git`,
    );
    await hook(remote, "pre-receive", `echo "$PWD" >> ${root}/pushes`);
    await executor.ok("claim", id);
    expect((await lines(coordinator, id)).at(-1)).toStartWith("started");
    expect(await executor.ok("doctor")).toContain(`confirms each one at ${url}`);
  });

  test("wins no claim where it is another repository", async () => {
    const story = await assigned();
    const { id, executor, clone } = story;
    await executor.sh(DIVERSIONS.pushurl((await copyOf(story, "elsewhere/acme")).directory));
    const result = await executor.json("claim", id);
    expect([result.exit, result.code]).toEqual([4, "TWO_REPOSITORIES"]);
    await (await clone("rival")).ok("claim", id);
    expect((await executor.json("gate", id)).code).toBe("NOT_HOLDER");
  });
});

test.concurrent("a remote that is set up as a mirror still takes Baton's pushes", async () => {
  const { coordinator, published } = await team();
  await coordinator.git("config", "remote.origin.mirror", "true");
  const id = await newBean(coordinator);
  await coordinator.ok("assign", id, "--check", "tests=true");
  expect(await published(id)).toContain("handoff");
});
