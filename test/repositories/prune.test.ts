import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { CHECK, follow, hook, newBean, prebuilt, pushFix, readied, repository, team } from "../kit/team.ts";
import { releases, running } from "../release/releases.ts";
import { started } from "../runs/story.ts";

const [{ binary: release }] = await releases();
const later = (place) => place.with({ BATON_NOW: "2026-05-01T00:00:00Z" });
const names = (items) => items.map(({ name }) => name).sort();

async function snapshotsIn(place) {
  return (await place.git("for-each-ref", "--format=%(objectname)", "refs/baton/snapshots"))
    .split("\n")
    .filter(Boolean);
}

/** A closed relay on `work`, whose fix was squashed into `main` before the verdict. So the bean's file conflicts. */
function squashed() {
  return prebuilt(["squashed"], async () => {
    const story = await readied();
    await story.coordinator.sh(`git fetch -q; git switch -q main; git merge -q --squash origin/work; git commit -qm Fix
      git push -q; baton verify ${story.id}; git switch -q main`);
    return story;
  });
}

describe.concurrent("prune", () => {
  test("removes a handoff's snapshot long after its bean closed, and no clone sends it back unasked", async () => {
    const { coordinator: author, remote, clone, root } = await team();
    const [done, open] = [await newBean(author), await newBean(author)];
    await author.sh(`git add -A; git commit -qm Beans; git push -q
      echo one > a.txt; baton handoff ${done} 'Fix one.' --push`);
    const [ended] = await snapshotsIn(remote);
    await author.sh(`echo two > a.txt; baton handoff ${open} 'Fix two.' --push
      echo three > a.txt; baton handoff ${open} 'Fix three.' --push`);
    const other = await clone("other");
    await other.sh(`baton sync; git fetch -q origin 'refs/baton/snapshots/*:refs/baton/snapshots/*'`);
    await author.ok("update", done, "-s", "completed");

    expect((await author.json("prune")).prunable).toEqual([]);
    expect(names((await author.json("prune", "--older-than", "0")).prunable)).toEqual([ended]);
    expect(await later(author).json("prune", "--yes", "--offline")).toMatchObject({ removed: [], local_only: true });
    await hook(remote, "update", "case $1 in refs/baton/snapshots/*) exit 1;; esac");
    expect((await later(author).json("prune", "--yes")).exit).toBe(4);
    expect(await snapshotsIn(author)).toContain(ended);
    await remote.sh("rm hooks/update");
    expect((await later(author).json("prune", "--yes")).removed).toMatchObject([
      { name: ended, where: ["here", "remote"] },
    ]);

    await other.sh(`baton sync; baton bundle create ${root}/all.bundle`);
    for (const place of [remote, author]) expect(await snapshotsIn(place)).toHaveLength(2);
    expect(await other.git("bundle", "list-heads", `${root}/all.bundle`)).not.toContain(ended);
    expect(await other.ok("doctor")).not.toContain("not delivered");
    if (release) await running(release, author).sh("baton sync; baton check --ledger; baton status");
    const missing = await (await clone("third", "--no-local")).json("resume", done);
    expect(missing.error).toContain("was pruned by dana@example.com");
    await follow(other, missing.hint);
    expect(await snapshotsIn(remote)).toContain(ended);
  });

  test("keeps every revision of a review until it is merged and no question is open", async () => {
    const { coordinator: author, remote, clone } = await team();
    const track = ["--track", "agent:codex", "--as", "codex"];
    const prunable = async () => (await later(author).json("prune")).prunable;
    author.write("paging.txt", "first\n");
    const first = (await author.json("review", "capture")).revision.id;
    author.write("paging.txt", "second\n");
    await author.ok("review", "capture", "--supersedes", first);
    const question = ["--title", "Why?", "--reason", "ambiguous-state"];
    const { inputRequestId } = await author.json("review", "input-request", "open", ...track, ...question);
    await author.sh(`git commit -qam Fix; baton review association record ${track.join(" ")} --commit HEAD; baton sync
      git push -q origin HEAD:main`);
    expect(await prunable()).toEqual([]);
    await author.ok("review", "input-request", "respond", inputRequestId, "--outcome", "approved");
    await author.git("push", "-qf", "origin", "HEAD^:main");
    expect(await prunable()).toEqual([]);
    await author.git("push", "-q", "origin", "HEAD:main");
    expect((await later(author).json("prune", "--yes")).removed).toHaveLength(2);
    expect(await snapshotsIn(remote)).toEqual([]);
    const reader = await clone("reader", "--no-local");
    await reader.ok("sync");
    expect((await reader.json("review", "diff", first)).error).toContain("was pruned");
  });

  test("keeps a run's snapshots while it goes on, or while they are the only copy of its result", async () => {
    const { agent, attempt, id, remote } = await started();
    const prunable = async () => (await later(agent).json("prune")).prunable;
    await attempt("a");
    expect(await prunable()).toEqual([]);
    agent.write("done.txt", "done\n");
    await attempt("");
    expect(await prunable()).toHaveLength(2);
    await remote.git("branch", "-D", `agent/${id}`);
    expect(await prunable()).toEqual([]);
  });

  test("deletes a squashed branch, unless something on it would be lost or is in use", async () => {
    const { coordinator, executor, remote, id } = await squashed();
    const reason = async (place = coordinator) => (await place.json("prune")).kept[0]?.why;
    expect(await reason(executor)).toContain("checked out");
    const tip = await remote.git("rev-parse", "work");
    const onWork = (script) => executor.sh(`git fetch -q; git reset -q --hard ${tip}; ${script}; git push -qf`);
    await onWork("echo more > b.txt; git add -A; git commit -qm More");
    expect(await reason()).toBe("it has changes that the default branch lacks");
    await onWork("baton create 'Follow up'; git add -A; git commit -qm Bean");
    expect(await reason()).toContain("the open bean");
    await onWork(":");
    await coordinator.sh("git switch -q work; echo mine > c.txt; git add -A; git commit -qm Mine; git switch -q main");
    expect(await reason()).toContain("the local branch has changes");
    await coordinator.git("branch", "-f", "work", tip);

    const next = await newBean(coordinator);
    await coordinator.ok("assign", next, "--check", CHECK, "--branch", "main", "--push-to", "main", "--push-to", "w*");
    expect(await reason()).toBe(`the open relay ${next} uses it`);
    await coordinator.ok("cancel", next);
    expect(await coordinator.ok("prune")).toContain(`branch  work  here, remote  ${id} closed, and main has the work`);
    expect(names((await coordinator.json("prune", "--yes")).removed)).toEqual(["work"]);
    for (const place of [remote, coordinator]) expect(await place.git("branch", "--list", "work")).toBe("");
    expect(await coordinator.ok("log", id)).toContain("closed");
  });

  test("does not delete a branch that moves after it was judged", async () => {
    const { coordinator, remote, url } = await squashed();
    const moved = await remote.git("commit-tree", "-p", "work", "-m", "Late", "work^{tree}");
    coordinator.write("../late", `git -C ${url} update-ref refs/heads/work ${moved}; exec git receive-pack "$@"\n`);
    await coordinator.git("config", "remote.origin.receivepack", `sh ${coordinator.path("../late")}`);
    expect((await coordinator.json("prune", "--yes")).exit).toBe(4);
    expect(await remote.git("rev-parse", "work")).toBe(moved);
  });

  test("removes a cloned input offline once its relay has ended, unless it has work of its own", async () => {
    const { root, coordinator, clone } = await team();
    const { url } = await repository(root, "catalogue", { "a.txt": "a\n" });
    const id = await newBean(coordinator);
    await coordinator.ok("assign", id, "--check", CHECK, "--pin", `c=git:${url}#main`, "--fresh", "c");
    const executor = await clone();
    const copy = executor.at((await executor.json("claim", id)).inputs[1].copy);
    const prune = () => executor.json("prune", "--yes", "--offline");
    expect(await prune()).toMatchObject({ removed: [], kept: [] });
    await pushFix(executor);
    await executor.sh(`baton ready ${id}; baton verify ${id} --as dana@example.com`);

    copy.write("new.txt", "new\n");
    expect((await prune()).kept[0].why).toContain("uncommitted");
    await copy.git("stash", "-qu");
    expect((await prune()).kept[0].why).toContain("not pushed");
    await copy.git("stash", "drop");
    await executor.sh(`git clone -q ${executor.directory} ../second; cd ../second; git remote set-url origin ${root}/acme/demo.git
      baton prune --yes`);
    expect(names((await prune()).removed)).toEqual([copy.directory]);
    expect(existsSync(copy.path(".."))).toBe(false);
  });
});
