// The README, the tutorial and the how-to pages, from their first command to their last. A test supplies only what a
// page leaves to its reader: the machines, the project's own programs, the work, and the forge's merge button.
import { describe, expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { github } from "../kit/github.ts";
import { SANDBOXES } from "../kit/hosted.ts";
import { assignInto, MERGES, project, protectMain, pushToMain, readyToLand } from "../kit/landing.ts";
import { machine } from "../kit/sandbox.ts";
import { newBean } from "../kit/team.ts";
import { guide, missingLine } from "./guide.ts";

const WORK = "echo exclusive > paging.txt; echo 'grep -q exclusive paging.txt' > test/offset";
const PROGRAMS = {
  npm: '[ "$1" = ci ] || sh suite.sh',
  // It adds a file and a test of it, but asks one question about a button first.
  claude: `if head -n 1 | grep -q button && mkdir ~/asked; then
      printf 'Question: Where does it go?\\nOption: Toolbar: always in view\\nOption: Menu: takes no room\\n' > .baton-work/report.txt
    else touch $BATON_BEAN.txt; echo "test -f $BATON_BEAN.txt" > test/$BATON_BEAN; fi`,
};

/** Puts the stand-ins on the PATH of every machine in the story. */
function withPrograms(story) {
  for (const [name, script] of Object.entries(PROGRAMS)) {
    story.coordinator.write(join(story.root, "bin", name), `#!/bin/sh\n${script}\n`);
    chmodSync(join(story.root, "bin", name), 0o755);
  }
  return story;
}

async function onGitHub(place, url, hub) {
  await place.sh(`git remote set-url origin ${hub.cloneUrl}; git config url.${url}.insteadOf ${hub.cloneUrl}`);
  return place.with(hub.env);
}

const shownAs = (id) => ({ k3x9: id.slice(-4) });

describe.concurrent("a reader can follow", () => {
  test.skipIf(Bun.which("node") === null)("the tutorial", async () => {
    const page = guide("docs/tutorial.md", { creates: ["k3x9"] });
    let place = machine();
    for (const exit of [0, 0, 0, 0, 3, 0, 0, 0]) place = await page.next(place, exit);
    expect(page.left).toEqual([]);
    expect(await place.git("log", "--format=%s", "origin/main")).toBe("Fix the off-by-one in paging\nAdd paging");
  });

  test("the README, under a protected main and then through an epic", async () => {
    using hub = await github();
    const { coordinator, clone, remote, url } = withPrograms(await project());
    const page = guide("README.md", { creates: ["k3x9", "e7p1", "c5v2"], work: WORK });
    // The first block builds and tests Baton itself.
    expect(page.left.shift().commands[0]).toStartWith("npm run build");
    await coordinator.sh("git rm -q .beans.yml; git commit -qm Plain");
    await page.next(coordinator);
    for (const skill of ["review-author", "reviewer", "author-response"])
      expect(coordinator.read(`.claude/skills/baton-${skill}/SKILL.md`)).toContain(`name: baton-${skill}`);
    await coordinator.sh("git add -A; git commit -qm 'Add Baton'; git push -q");
    await protectMain(remote);

    const you = await onGitHub(coordinator, url, hub);
    await page.next(you);
    await page.next(await clone());
    await page.next(you);
    expect(hub.pulls).toMatchObject([{ head: page.real("bean/demo-k3x9"), base: "main" }]);
    await pushToMain(await clone("forge"), MERGES.squash(hub.pulls[0].head));
    expect((await you.json("log", page.real("k3x9"))).state).toBe("closed");

    await remote.sh("rm hooks/update");
    await page.next(you);
    expect([page.left, (await you.json("show", page.real("e7p1"))).status]).toEqual([[], "completed"]);
  });

  test("the page on a protected main", async () => {
    using hub = await github();
    const { coordinator, clone, remote, url, id, branch } = await readyToLand();
    await protectMain(remote);
    const page = guide("docs/protected-main.md", { names: shownAs(id) });
    const [you, runner] = [await onGitHub(coordinator, url, hub), await clone("runner", "--branch", branch)];
    // A required check runs before the merge, although the page comes to it last.
    page.left.unshift(...page.left.splice(2));
    await page.next(you);
    await page.next(runner);
    await page.next(you);
    await pushToMain(runner, `git fetch -q origin main:refs/remotes/origin/main; ${MERGES.squash(branch)}`);
    await page.next(you);
    expect(page.left).toEqual([]);
  });

  test("the page on an epic overnight", async () => {
    const { coordinator } = withPrograms(await project());
    const page = guide("docs/work.md", { creates: ["e7p1", "c5v2", "b8n4"] });
    for (const exit of [0, 3, 0]) await page.next(coordinator, exit);
    expect([page.left, (await coordinator.json("show", page.real("e7p1"))).status]).toEqual([[], "completed"]);
  });

  test("the page on a hosted agent", async () => {
    const story = withPrograms(await project());
    const page = guide("docs/hosted.md", { names: shownAs(await newBean(story.coordinator)), work: WORK });
    await page.next(story.coordinator);
    const { place, endTurn } = await SANDBOXES.claudeWeb(story);
    await page.next(place);
    await endTurn();
    await page.next(story.coordinator);
    expect([page.left, await story.remote.git("show", "main:paging.txt")]).toEqual([[], "exclusive"]);
  });

  test("the page on working offline, on a train", async () => {
    const { coordinator, clone } = await project();
    const id = await assignInto(coordinator, "Fix paging");
    const page = guide("docs/offline.md", { names: shownAs(id), work: WORK });
    await page.next(await page.next(await clone()));
    expect((await coordinator.json("log", id)).state).toBe("ready-to-close");
  });

  test("the page on working offline, across an air gap", async () => {
    const { coordinator, remote, root } = await project();
    const names = { ...shownAs(await assignInto(coordinator, "Fix paging")), "/media/stick": root };
    const page = guide("docs/offline.md", { names, work: WORK });
    page.left.splice(0, 2);
    for (const place of [coordinator, machine(root, "vault"), coordinator]) await page.next(place);
    expect([page.left, await remote.git("show", "main:paging.txt")]).toEqual([[], "exclusive"]);
  });
});

test.each([
  ["one\nat 629e99f…", undefined],
  ["on", "on"],
  ["two\none", "one"],
  ["one\none", "one"],
  ["t.o", "t.o"],
])("of the shown output %j, the missing line is %j", (shown, missing) => {
  expect(missingLine(shown, "one\ntwo\nat 0a1b2c3 (proven)\n")).toBe(missing);
});
