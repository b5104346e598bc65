import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { follow, repository, team } from "../kit/team.ts";
import { handedOff, TASK } from "./story.ts";

const MOVE_ON = "git commit -q --allow-empty -m One; git commit -q --allow-empty -m Two; git push -q";

describe.concurrent("an unusual checkout", () => {
  test.each(["--no-sparse-index", "--sparse-index"])("that is sparse (%s) gets the work outside it", async (flag) => {
    const { author, next } =
      await handedOff(`mkdir src far; for f in src/a src/b src/c src/d far/e; do echo 1 > $f; done
      git add -A; git commit -qm More; git push -q; echo 2 > src/a; echo 2 > src/b; git add src/b; rm src/c; echo n > src/new`);
    await next.sh(`git sparse-checkout set ${flag} beans`);
    await next.ok("resume");
    expect(await next.git("status", "--porcelain")).toBe(await author.git("status", "--porcelain"));
    expect(await next.sh("cat src/*")).toBe("2\n2\nn");
    expect(existsSync(next.path("far"))).toBe(false);
    const { state } = (await next.json("handoff", TASK, "--yes")).payload;
    expect(await next.git("rev-parse", `${state.checkpoint}^{tree}`)).toBe(
      await author.git("for-each-ref", "--format=%(tree)", "refs/baton/snapshots"),
    );
  });

  test.each([
    ["clean", "true", "inclusive\n"],
    ["dirty", "echo mine > paging.txt", "mine\n"],
  ])("that is shallow resumes a %s handoff whose branch has moved", async (_, work, content) => {
    const { author, clone } = await handedOff(work);
    await author.sh(MOVE_ON);
    const next = await clone("shallow", "--depth=1", "--branch=work");
    await next.ok("resume");
    expect([await next.git("log", "-1", "--format=%s"), next.read("paging.txt")]).toEqual(["Two", content]);
  });

  test.each([
    ["staged", "git add sub"],
    ["unstaged", "true"],
  ])("with a submodule tells both sides what is left out, and how to get its %s commit", async (_, stage) => {
    const { root, coordinator, clone } = await team();
    const local = { GIT_ALLOW_PROTOCOL: "file" };
    const author = coordinator.with(local);
    const { url } = await repository(root, "library", { "a.txt": "1\n" });
    await author.sh(`git submodule -q add ${url} sub; git commit -qm Sub; git push -q
      git -C sub commit -q --allow-empty -m Inner; ${stage}; echo 2 > sub/a.txt`);
    const next = (await clone("next", "--branch=work")).with(local);
    await next.git("submodule", "-q", "update", "--init");
    const leftOut =
      /uncommitted files in the submodule sub are left out\n.*commit \w+ of the submodule sub is left out/;
    expect((await author.baton("handoff", TASK, "--yes", "--push")).stderr).toMatch(leftOut);
    const { stderr } = await next.baton("resume");
    expect(stderr).toMatch(leftOut);
    await author.git("-C", "sub", "push", "-q");
    await follow(next, stderr);
    expect(await next.git("-C", "sub", "log", "-1", "--format=%s")).toBe("Inner");
  });

  test("with a hidden edit, during a merge, tells both sides what is left out of each", async () => {
    const { warned, next } = await handedOff(`git switch -qc side; echo s > both.txt; git commit -qam Side
      git switch -q work; echo w > both.txt; git commit -qam Work; git merge side || :
      git update-index --assume-unchanged run.sh; echo x > run.sh`);
    for (const warnings of [warned, (await next.baton("resume")).stderr]) {
      expect(warnings).toMatch(/edits to run.sh are left out/);
      expect(warnings).toMatch(/during `git merge`.*lacks the second parent, \w{7}/);
    }
  });
});

describe.concurrent("a branch that on the remote has since been", () => {
  const SQUASH =
    "git switch -q main; git merge -q --squash work; git commit -qm Squashed; git push -q origin main :work";
  const AMEND = "git commit -q --amend -m Amended; git push -qf";

  async function resumedAfter(change, work = "true", cleanUp = "true") {
    const { author, remote, clone } = await handedOff(work);
    await author.sh(change);
    await remote.sh(cleanUp);
    const next = await clone("late", "--no-local");
    const { code, stdout, stderr } = await next.baton("resume");
    expect([code, stdout]).toEqual([0, expect.stringContaining(TASK)]);
    return { next, stdout, stderr };
  }

  test.each([
    ["merged", "git push -q origin work:main :work", "work was merged into main and deleted"],
    ["squashed", SQUASH, "work was deleted, perhaps after a squash merge"],
  ])("%s and deleted is made again, with a warning", async (_, change, warning) => {
    const { next, stderr } = await resumedAfter(change);
    expect([await next.git("branch", "--show-current"), stderr]).toEqual(["work", expect.stringContaining(warning)]);
  });

  test("deleted with its commits leaves the checkout alone, and the handoff is still printed", async () => {
    const { next, stdout, stderr } = await resumedAfter(SQUASH, "true", "git gc -q --prune=now");
    expect(stderr).toContain("the remote no longer has the handoff's commit");
    expect([await next.git("branch", "--show-current"), stdout.includes("on the branch")]).toEqual(["main", false]);
  });

  test("rewritten is taken as it is now, if the handoff was clean", async () => {
    const { next, stderr } = await resumedAfter(AMEND);
    expect(stderr).toContain("was rewritten on the remote");
    expect(await next.git("log", "-1", "--format=%s%d")).toStartWith("Amended (HEAD -> work");
  });

  test("rewritten gets the handoff's files by the command that is given", async () => {
    const { next, stderr } = await resumedAfter(AMEND, "echo mine > paging.txt");
    await follow(next, stderr);
    expect([await next.git("log", "--format=%s"), next.read("paging.txt")]).toEqual(["Amended\nStart", "mine\n"]);
  });
});
