import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
import { lacks } from "../kit/programs.ts";
import { BINARY, PROJECT } from "../kit/sandbox.ts";
import { assigned, claimed, follow, team } from "../kit/team.ts";
import { releases, running } from "../release/releases.ts";

const HUSKY = `${process.execPath} ${PROJECT}/node_modules/husky/bin.js`;
const [{ binary: release }] = await releases();

/** A hook that logs the name that it was run under, as a hook manager would use it. */
function addHook(place, path, script = 'basename "$0" >> ~/ran') {
  place.write(path, `#!/bin/sh\n${script}\n`);
  chmodSync(place.path(path), 0o755);
}

/** The hooks that have run since the last call. */
async function ran(place) {
  return (await place.sh("touch ~/ran; cat ~/ran; rm ~/ran")).split("\n").filter(Boolean);
}

async function isBound(place) {
  return (await place.run(["git", "push", "--dry-run", "origin", "HEAD:refs/heads/other"])).stderr.includes("limits");
}

async function diagnosis(place) {
  return (await place.json("doctor", "--offline")).checks.find(({ name }) => name === "hook");
}

describe.concurrent("the push hook", () => {
  test("outlasts husky, and is reported and mended where husky came second", async () => {
    const { executor, id } = await claimed();
    for (const name of ["pre-commit", "pre-push"]) executor.write(`.husky/${name}`, `echo ${name} >> ~/ran\n`);
    expect(await diagnosis(executor)).toBeUndefined();
    await executor.sh(`baton hooks install; ${HUSKY}`);
    const gate = await executor.baton("gate", id);
    expect([gate.code, await isBound(executor)]).toEqual([0, false]);
    expect(gate.stderr).toContain("push hook is off");
    await follow(executor, (await diagnosis(executor)).remedy);

    await executor.sh(`${HUSKY}; rm ~/ran; git commit -q --allow-empty -m More; git push -q`);
    expect(await ran(executor)).toEqual(["pre-commit", "pre-push"]);
    expect(await isBound(executor)).toBe(true);
    expect((await executor.json("gate", id)).hook_faults).toEqual([]);
    expect((await diagnosis(executor)).status).toBe("ok");
  });

  test("runs hooks that are added later, in a linked worktree, after a move, and once it is deleted", async () => {
    const { executor } = await claimed();
    await executor.sh("git config core.hooksPath tools; baton hooks install");
    addHook(executor, "tools/post-rewrite", 'read -r old new; [ -z "$new" ] || echo "$1 read" >> ~/ran');
    await executor.sh("git add tools; git commit -qm Hooks; git worktree add -q --detach ../linked");
    const amend = (place) => place.git("commit", "-q", "--amend", "-m", "Again").then(() => ran(place));
    expect(await amend(executor.at("../linked"))).toEqual(["amend read"]);

    await executor.sh("mv ../demo '../moved [1]'; cd '../moved [1]'; git worktree repair 2>&1");
    const [moved, linked] = [executor.at("../moved [1]"), executor.at("../linked")];
    expect([await amend(moved), await amend(linked), await isBound(moved)]).toEqual([
      ["amend read"],
      ["amend read"],
      true,
    ]);
    await follow(linked, (await diagnosis(linked)).remedy);
    expect([(await diagnosis(linked)).status, await amend(linked)]).toEqual(["ok", ["amend read"]]);

    addHook(moved, "tools/push-to-checkout");
    expect((await diagnosis(moved)).finding).toContain("push-to-checkout");
    await moved.sh("rm -r .git/baton/hooks");
    expect(await amend(moved)).toEqual(["amend read"]);
  });

  test("leaves a hook its name, and wins over a working tree's own setting", async () => {
    const { executor } = await claimed();
    addHook(executor, ".git/hooks/pre-push");
    addHook(executor, "tools/pre-push", "echo tools >> ~/ran; exit 1");
    await executor.sh("baton hooks install; git commit -q --allow-empty -m More; git push -q");
    expect([await ran(executor), await isBound(executor)]).toEqual([["pre-push"], true]);
    await executor.sh(`git config extensions.worktreeConfig true; git config --worktree core.hooksPath tools
      baton hooks install; git commit -q --allow-empty -m More; ! git push -q`);
    expect([await ran(executor), await isBound(executor)]).toEqual([["tools"], true]);
  });

  test("without its executable, stops a push only while a bean is claimed", async () => {
    const { executor, id, root } = await assigned();
    addHook(executor, ".git/hooks/pre-push", "echo own >> ~/ran");
    await executor.ok("hooks", "install");
    executor.write(".git/hooks/pre-push", executor.read(".git/hooks/pre-push").replace(BINARY, `${root}/gone`));
    await executor.sh("mkdir ~/bin; for p in git sh cat ls grep; do ln -s $(command -v $p) ~/bin; done");
    const bare = executor.with({ PATH: `${executor.home}/bin` });
    await bare.git("push", "-q", "origin", "HEAD:refs/heads/before");
    expect(await ran(executor)).toEqual(["own"]);
    await executor.ok("claim", id);
    expect(await isBound(executor)).toBe(true);
    expect((await bare.run(["git", "push", "origin", "HEAD:other"])).stderr).toContain("cannot find baton");
    expect((await bare.json("gate", id)).hook_faults[0]).toContain(`${root}/gone is gone`);
    await bare.ok("hooks", "install");
    expect((await bare.json("gate", id)).hook_faults).toEqual([]);
  });

  test.skipIf(lacks("git-lfs")).each([
    ["before it", "git lfs install; baton hooks install"],
    ["after it", "baton hooks install; git lfs install || :"],
    ["over it", "baton hooks install; git lfs install --force; baton hooks install"],
    ["over it and husky", `${HUSKY}; baton hooks install; git lfs install --force; baton hooks install`],
  ])("runs beside Git LFS that was installed %s", async (_, install) => {
    const { executor, remote, url } = await claimed();
    await executor.sh(`git config lfs.url file://${url}; ${install}; git lfs track '*.bin'; echo large > a.bin
      git add .gitattributes a.bin; git commit -qm Large`);
    expect([await isBound(executor), existsSync(remote.path("lfs/objects"))]).toEqual([true, false]);
    await executor.git("push", "-q");
    expect(await remote.sh("cat lfs/objects/*/*/*")).toBe("large");
  });

  test.skipIf(!release)("of the release is repaired, where a move or a new name had stopped the user's", async () => {
    const { executor, coordinator } = await claimed();
    addHook(executor, "tools/pre-commit");
    await running(release, executor).sh("git config core.hooksPath tools; baton hooks install; mv ../demo ../moved");
    const moved = executor.at("../moved");
    const { finding, remedy } = await diagnosis(moved);
    expect(finding).toContain("every git hook is off");
    await follow(moved, remedy);
    await moved.git("commit", "-q", "--allow-empty", "-m", "More");
    expect([await ran(moved), await isBound(moved)]).toEqual([["pre-commit"], true]);
    expect(await moved.git("config", "--local", "core.hooksPath")).toBe("tools");

    addHook(coordinator, ".git/hooks/pre-push");
    await running(release, coordinator).ok("hooks", "install");
    await follow(coordinator, (await diagnosis(coordinator)).remedy);
    await coordinator.git("push", "-q", "origin", "HEAD:refs/heads/other");
    expect(await ran(coordinator)).toEqual(["pre-push"]);
  });
});

test("Baton's commands run the user's hooks that docs/limits.md says they do", async () => {
  const { coordinator: place } = await team();
  const names =
    "pre-commit prepare-commit-msg commit-msg post-commit pre-merge-commit post-merge post-checkout pre-push";
  for (const name of names.split(" ")) addHook(place, `.git/hooks/${name}`);
  const seen = {};
  async function measure(name, ...args) {
    await ran(place);
    const result = await place.json(...name.split(" "), ...args);
    expect(result.exit, JSON.stringify(result)).toBe(0);
    const hooks = await ran(place);
    if (hooks.length > 0) seen[name] = [...new Set(hooks)];
    return result;
  }
  const { id } = (await measure("create", "Fix paging", "-d", "Page 2 repeats a row.")).bean;
  await measure("assign", id, "--check", "t=true");
  await place.git("switch", "-q", "main");
  await measure("claim", id);
  await place.sh("echo exclusive > paging.txt; git commit -qam Fix");
  await measure("push", id, "work");
  await measure("ready", id);
  await measure("verify", id, "--as", "dana@example.com");
  place.write("paging.txt", "half\n");
  await measure("review capture");
  await measure("handoff", "Fix it.", "--push", "--yes");
  await measure("sync");
  await place.sh("git stash -qu; git switch -q main");
  await measure("resume");
  await place.sh("git stash -qu");
  place.write("../plan.yml", "title: Tidy\nsteps: [{ id: s1, title: One, check: 'true' }]\n");
  const { run } = await measure("run start", "--plan", "../plan.yml", "--as", "codex");
  place.write("one.txt", "one\n");
  await measure("run attempt", run, "--approach", "Move it");
  await place.git("switch", "-q", "main");
  await measure("run restore", run);
  const [checkout, push] = [["post-checkout"], ["pre-push"]];
  expect(seen).toEqual({ claim: checkout, push, "run start": push, "run attempt": push, "run restore": checkout });
});
