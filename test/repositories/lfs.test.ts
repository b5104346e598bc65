import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { giteaRepository, withoutGitea } from "../kit/gitea.ts";
import { lacks } from "../kit/programs.ts";
import { machine, sandbox } from "../kit/sandbox.ts";
import { follow, newBean, prebuilt, stateOf } from "../kit/team.ts";
import { planOf } from "../runs/story.ts";
import { LOCAL_LFS, lfsCloneOf, lfsTeam, objectFile, oidOf, TRACK, withoutGitLfs } from "./lfs-story.ts";

const TASK = "Fix the model.";
const CHECK = "tests=grep -qx second assets/model.bin";

/** A pushed handoff with four versions of LFS files: two committed, one staged and one unstaged. */
function handedOff() {
  return prebuilt("handedOffWithLfs", async () => {
    const story = await lfsTeam();
    await story.coordinator.sh(`cd assets; echo draft > model.bin; git commit -qam Draft; echo second > model.bin; git commit -qam Second
      echo staged > new.bin; git add new.bin; echo unstaged > new.bin; echo mine > ../paging.txt`);
    await story.coordinator.ok("handoff", story.id, TASK, "--push");
    return story;
  });
}

describe.skipIf(lacks("git-lfs")).concurrent("Git LFS", () => {
  test("a handoff carries every version of a file, and a resume that lacks one changes nothing", async () => {
    const { root, url, coordinator: author, remote, id } = await handedOff();
    const next = await lfsCloneOf({ root, url }, "next");
    await remote.sh(`rm ${objectFile("unstaged\n")}`);
    const before = await stateOf(next);
    const refused = await next.json("resume", id);
    expect([refused.exit, refused.code, await stateOf(next)]).toEqual([4, "LFS_MISSING", before]);
    expect(refused.lfs_missing).toEqual([{ path: "assets/new.bin", oid: oidOf("unstaged\n") }]);

    await follow(author, refused.hint);
    await next.git("config", "lfs.fetchexclude", "*");
    await next.with({ GIT_LFS_SKIP_SMUDGE: "1" }).ok("resume", id);
    expect(await stateOf(next)).toBe(await stateOf(author));
    for (const content of ["staged\n", "draft\n"]) expect(next.read(`.git/${objectFile(content)}`)).toBe(content);
  });

  test("a snapshot stays here if its content is lost, or git-lfs is missing, or its text has a secret", async () => {
    const { coordinator: author, remote, id } = await lfsTeam();
    const snapshots = () => remote.git("for-each-ref", "refs/baton/snapshots");
    author.write("assets/new.bin", "weights\n");
    await author.ok("handoff", id, TASK);
    expect(await withoutGitLfs(author).json("sync")).toMatchObject({ code: "LFS_NOT_SET_UP" });
    await author.sh(`rm .git/${objectFile("weights\n")}`);
    const lost = await author.json("sync");
    expect([lost.exit, lost.code, await snapshots()]).toEqual([3, "LFS_MISSING", ""]);
    await follow(author, lost.hint);

    author.write("assets/new.bin", `token ghp_${"a1B2".repeat(9)}\n`);
    author.write("assets/large.bin", Buffer.alloc(51 * 1024 * 1024));
    const { held } = await author.json("handoff", id, TASK, "--push");
    expect(held[0].files).toEqual([{ path: "assets/new.bin", reason: expect.stringContaining("secret") }]);
    expect(existsSync(remote.path(objectFile(author.read("assets/new.bin"))))).toBe(false);
  });

  test("doctor and resume name a filter that is not set up, and doctor's remedy brings the content", async () => {
    const { id, clone } = await handedOff();
    const next = await clone();
    const diagnosis = async (place) => (await place.json("doctor")).checks.find(({ name }) => name === "lfs");
    expect((await diagnosis(withoutGitLfs(next))).finding).toContain("git-lfs is not installed");
    expect(await next.json("resume", id)).toMatchObject({ code: "LFS_NOT_SET_UP" });
    await follow(next, (await diagnosis(next)).remedy);
    expect([next.read("assets/model.bin"), (await diagnosis(next)).status]).toEqual(["first\n", "ok"]);
  });

  test("a review is rebuilt and checked with its content, from the server that its own .lfsconfig names", async () => {
    const { root, coordinator: author, remote, clone } = await lfsTeam();
    await author.sh(`git init -q --bare ${root}/media.git; git config -f .lfsconfig lfs.url file://${root}/media.git
      git config -f .lfsconfig lfs.fetchexclude '*'; echo second > assets/model.bin`);
    const { revision } = await author.json("review", "capture");
    await author.ok("sync");
    expect(existsSync(remote.path(objectFile("second\n")))).toBe(false);

    const reviewer = await clone("reviewer");
    await reviewer.ok("sync");
    await reviewer.ok("review", "checkout", revision.id, "../rebuilt");
    expect(reviewer.read("../rebuilt/assets/model.bin")).toBe("second\n");
    const check = 'grep -qx second assets/model.bin && touch assets/model.bin && test -z "$(git status --porcelain)"';
    const flags = ["--revision", revision.id, "--track", "agent:claude", "--check-name", "model", "--fresh"];
    await reviewer.ok("review", "validation", "run", ...flags, "--", "sh", "-c", check);
  });

  test("a run's branch and snapshot bring their content, and a restore that lacks some stays on its branch", async () => {
    const { coordinator: agent, remote, lfsClone } = await lfsTeam();
    agent.write("plan.yml", planOf({ steps: [{ check: "true" }, { check: "false" }] }));
    const id = await agent.ok("run", "start", "--plan", "plan.yml", "--as", "codex");
    agent.write("assets/model.bin", "second\n");
    await agent.ok("run", "attempt", id, "--approach", "Retrain");
    agent.write("assets/new.bin", "unfinished\n");
    await agent.ok("run", "stop", id);

    const next = await lfsClone("next");
    const before = await stateOf(next);
    await remote.sh(`mv ${objectFile("unfinished\n")} aside`);
    expect([(await next.json("run", "restore", id)).code, await stateOf(next)]).toEqual(["LFS_MISSING", before]);
    await remote.sh(`mv aside ${objectFile("unfinished\n")}`);
    await next.ok("run", "restore", id);
    expect(await next.sh("cat assets/model.bin assets/new.bin")).toBe("second\nunfinished");
  });

  test("ready refuses content that never reached the server, and verify sees what `baton push` uploaded", async () => {
    const { coordinator, id, lfsClone } = await lfsTeam();
    const sentence = await coordinator.ok("assign", id, "--check", CHECK);
    const executor = await lfsClone("executor");
    await executor.ok("claim", sentence);
    await executor.sh("echo draft > assets/model.bin; git commit -qam Draft; git push -q --no-verify");
    const refused = await executor.json("ready", id, "--unchecked", "No time");
    expect([refused.exit, refused.code]).toEqual([4, "LFS_MISSING"]);
    await follow(executor, refused.hint);
    await executor.sh(
      `echo second > assets/model.bin; git commit -qam Second; baton push ${id} work; baton ready ${id}`,
    );
    expect((await coordinator.json("verify", id)).state).toBe("closed");
  });

  test.skipIf(withoutGitea())("a handoff travels through the LFS server of a forge", async () => {
    const [forge, root] = [await giteaRepository(), sandbox()];
    const [author, next] = ["author", "next"].map((name) => machine(root, name).with(forge.gitEnv));
    await author.sh(`git init -q; ${LOCAL_LFS}; ${TRACK}; baton init; git remote add origin ${forge.cloneUrl}`);
    const id = await newBean(author);
    await author.sh("git add -A; git commit -qm Start; git push -qu origin main; echo weights > model.bin");
    await author.ok("handoff", id, TASK, "--push");
    await next.sh(`git clone -q ${forge.cloneUrl} .; ${LOCAL_LFS}; baton resume ${id}`);
    expect(next.read("model.bin")).toBe("weights\n");
  });
});
