import { expect, test } from "bun:test";
import { SANDBOXES } from "../kit/hosted.ts";
import { assignInto, commitFeature, MERGES, project, pushToMain, stateOfBean } from "../kit/landing.ts";
import { assigned, commitFix, lines, prebuilt } from "../kit/team.ts";

/** A bean for the executor `hosted`. The target has moved since it was assigned. */
function handed(flags = []) {
  return prebuilt(["hosted", flags], async () => {
    const crew = await project();
    const id = await assignInto(crew.coordinator, "one", { flags: ["--executor", "hosted", ...flags] });
    await pushToMain(await crew.clone("admin"), "sed -i s/^9$/nine/ lines.txt");
    return { ...crew, id, from: `bean/${id}`, sentence: await crew.coordinator.ok("sentence", id) };
  });
}

async function readyIn(kind, story, options = {}) {
  const sandbox = await SANDBOXES[kind](story, { from: story.from, ...options });
  await sandbox.place.ok("claim", story.sentence, "--here");
  await commitFeature(sandbox.place, "one", "sed -i s/^1$/one/ lines.txt");
  await sandbox.place.ok("ready", story.id, "-m", "Added one");
  return sandbox;
}

/** A story with a sandbox in which the work is ready, before its turn ends. */
async function handedAndReady(kind) {
  const story = await handed();
  return { ...story, ...(await readyIn(kind, story)) };
}

async function readyOnWeb() {
  const story = await prebuilt(["readyOnWeb"], () => handedAndReady("claudeWeb"));
  return { ...story, endTurn: () => story.place.git("push", "-q", "origin", story.branch) };
}

async function expectLanded({ coordinator, remote, id }) {
  expect(await coordinator.json("land", id)).toMatchObject({ exit: 0, state: "closed" });
  expect(await remote.git("ls-tree", "-r", "--name-only", "main")).not.toContain("deliveries");
  expect(await remote.git("show", "main:lines.txt")).toMatch(/^one\n2\n.*\nnine$/s);
  expect((await coordinator.baton("audit", id)).code).toBe(0);
}

test.each(Object.keys(SANDBOXES))(
  "in %s, the sentence and the hints take the work to the coordinator",
  async (kind) => {
    const story = await handed();
    const { coordinator, remote, id, sentence, from } = story;
    const { place, branch, endTurn } = await SANDBOXES[kind](story, { from });
    const start = await place.git("branch", "--show-current");
    const first = await place.baton("claim", sentence);
    if (kind === "codexCloud") expect(first.stderr).toContain("So you work as with --here");
    else {
      expect(first.code).toBe(4);
      expect(await place.sh(/`(baton claim .* --here)`/.exec(first.stderr)[1])).toContain("Stay on this branch");
    }
    expect(await place.git("branch", "--show-current")).toBe(start);

    await place.sh("echo mine > staged.txt; git add staged.txt");
    const blocked = await place.baton("report", id, "blocked", "The mirror answers 403");
    expect(blocked).toMatchObject({ code: 0, stderr: expect.stringContaining(`.baton/deliveries/${id}.json`) });
    expect(await place.git("status", "--porcelain")).toBe("A  staged.txt");
    await place.sh("git rm -qf staged.txt");
    await endTurn();
    expect(await coordinator.ok("status")).toContain(`a delivery waits on ${branch}`);
    await coordinator.ok("sync");
    expect(await stateOfBean(coordinator, id)).toMatchObject({ state: "claimed", failure: "stopped" });

    await place.ok("report", id, "started", "The mirror is back");
    await commitFeature(place, "one", "sed -i s/^1$/one/ lines.txt");
    const ready = await place.ok("ready", id, "--push", "-m", "Added one");
    expect(ready).toContain("Nobody has this yet");
    expect(ready).not.toContain("Your part is finished");
    await endTurn();
    expect(await coordinator.ok("sync")).toContain(`Pushed the work to ${from}`);
    expect(await remote.git("ls-tree", "-r", "--name-only", from)).not.toContain("deliveries");
    expect(await stateOfBean(coordinator, id)).toMatchObject({ state: "ready-to-close", failure: null });
    // Copilot's commits reach the handed branch as Claude's do, so landing them would show nothing more.
    if (kind === "copilot") return;
    await expectLanded(story);
    expect((await stateOfBean(coordinator, id)).state).toBe("closed");
    expect((await coordinator.json("sync")).delivered).toEqual([]);
  },
);

/** A sandbox with no remote has asked a question, and its turn has ended. */
async function asked() {
  const story = await handed();
  const sandbox = await SANDBOXES.codexCloud(story, { from: story.from });
  await sandbox.place.ok("claim", story.sentence);
  await sandbox.place.ok("report", story.id, "blocked", "Which word?");
  await sandbox.endTurn();
  return { ...story, ...sandbox };
}

test("each turn may have a new sandbox with no remote: after an answer, midway, and after changes are requested", async () => {
  const story = await asked();
  const { coordinator, remote, id, sentence, from } = story;
  const { events } = await coordinator.json("wait", id, "--timeout", "1m");
  expect(events.at(-1)).toMatchObject({ line: `${id}: blocked Which word?`, provisional: true });
  await coordinator.ok("sync");
  expect((await coordinator.baton("note", id, "Write one")).stderr).toContain(`start it again from ${from}`);

  const second = await SANDBOXES.codexCloud(story, { from, name: "second" });
  expect(await second.place.baton("claim", sentence)).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/blocked Which word\?.*\n.*note Write one/),
  });
  await commitFeature(second.place, "one", "sed -i s/^1$/one/ lines.txt");
  await second.place.ok("progress", id, "It is written");
  await second.endTurn();

  const third = await SANDBOXES.codexCloud(story, { from: second.branch, name: "third" });
  expect((await third.place.baton("claim", sentence)).stderr).toContain("already holds");
  await third.place.ok("ready", id);
  await third.endTurn();
  expect((await coordinator.baton("land", id)).stderr).toContain(`waits on ${second.branch}, ${third.branch};`);
  await coordinator.ok("sync");
  await coordinator.ok("verify", id, "--request-changes", "Say it in capitals");

  const { place, branch, endTurn } = await SANDBOXES.codexCloud(story, { from, name: "fourth" });
  expect((await place.baton("claim", sentence)).stderr).toContain("already holds");
  await place.sh(`echo ONE > one.txt; git commit -qam Capitals; baton ready ${id}`);
  await endTurn();
  expect((await coordinator.baton("land", id)).stderr).toContain(`a delivery waits on ${branch}; \`baton sync\``);
  await coordinator.ok("sync");
  await expectLanded(story);
  expect(await remote.git("show", "main:one.txt")).toBe("ONE");
});

test("work that missed a note is taken on the coordinator's word, unless the note amends the contract", async () => {
  const story = await asked();
  const { coordinator, id, place, branch, endTurn } = story;
  await coordinator.ok("sync");
  await coordinator.ok("note", id, "Write one");
  await commitFeature(place, "one", "sed -i s/^1$/one/ lines.txt");
  await place.ok("ready", id);
  await endTurn();
  const told = ["sync", "--from", branch, "--told"];
  expect(await coordinator.baton("sync")).toMatchObject({ code: 3, stderr: expect.stringContaining(told.join(" ")) });
  expect(await coordinator.ok("status")).toContain(`baton ${told.join(" ")}`);
  expect((await coordinator.baton(...told, "--as", "hosted")).stderr).toContain("post a note");
  await coordinator.ok("note", id, "Check more", "--setup", "true");
  expect((await coordinator.baton(...told)).stderr).toContain("was amended after its checks ran");
  await coordinator.ok("note", id, "No, as it was", "--setup", "");
  await coordinator.ok(...told);
  await expectLanded(story);
});

test("files that were changed after the evidence close nothing until they are checked, nor does a conflict until it is merged", async () => {
  const story = await handed();
  const { coordinator, remote, id, sentence, from } = story;
  const { place, endTurn } = await readyIn("codexCloud", story);
  await place.sh("echo later >> one.txt");
  await endTurn();
  const refused = await coordinator.baton("sync");
  expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining("not the ones that its checks ran on") });
  expect((await coordinator.baton("land", id)).code).toBe(3);
  expect(await remote.git("ls-tree", "--name-only", from)).not.toContain("one.txt");
  // It is refused once, and not at every sync.
  await coordinator.ok("sync");
  expect(await coordinator.ok("status")).toMatch(/NEEDS YOU.*was refused: the files.*run `ready` again/s);
  await place.sh(`git commit -qam Later; baton ready ${id}`);
  await endTurn();

  // Another sandbox leaves that delivery alone.
  const other = await SANDBOXES.claudeWeb(story);
  await other.place.ok("claim", await assignInto(coordinator, "two"), "--here");
  expect((await other.place.json("sync")).delivered).toEqual([]);
  await coordinator.ok("sync");
  expect(await remote.git("show", `${from}:one.txt`)).toBe("one\nlater");

  // A sandbox with no remote cannot merge the target, so the verifier does.
  const person = await story.clone("person");
  await pushToMain(person, "sed -i s/^1$/uno/ lines.txt");
  expect((await coordinator.baton("land", id)).stderr).toContain(`merge main into ${from} yourself`);
  await person.sh(`git fetch -q; git switch -q ${from}; git merge -q --no-edit -X ours origin/main; git push -q`);
  const second = await SANDBOXES.codexCloud(story, { from, name: "second" });
  await second.place.ok("claim", sentence);
  await second.place.ok("ready", id);
  await second.endTurn();
  await coordinator.ok("sync");
  await expectLanded(story);
});

test("a delivery that lost its claim closes nothing, and its branch stays", async () => {
  const story = await readyOnWeb();
  const { coordinator, remote, id, from, place, branch, endTurn } = story;
  const rival = await story.clone("rival");
  await rival.ok("claim", id);
  await endTurn();
  // Both have the same name, so neither may be told what is true of the other.
  await rival.ok("sync");
  expect(await place.ok("status", id)).toContain("has lost");
  for (const command of ["ready", "gate"])
    expect((await place.baton(command, id)).stderr).toContain("Leave the work to its holder");
  const before = await remote.git("rev-parse", from, branch);
  const lost = await coordinator.baton("sync");
  expect(lost).toMatchObject({ code: 3, stderr: expect.stringMatching(/has lost\n.*the delivery is on claude\//) });
  expect(await remote.git("rev-parse", from, branch)).toBe(before);
  expect(await stateOfBean(coordinator, id)).toMatchObject({ state: "claimed", failure: null });
});

test.each([
  ["claudeWeb", "squash", "main"],
  ["copilot", "rebase", "main"],
  ["codexCloud", "merge", "the handed branch"],
])("the pull request of %s also delivers, by a %s into %s", async (kind, style, into) => {
  const story = await (kind === "claudeWeb" ? readyOnWeb() : handedAndReady(kind));
  const { coordinator, id, from, branch, endTurn } = story;
  await endTurn();
  const forge = await story.clone("forge");
  await pushToMain(forge, "sed -i s/^5$/five/ lines.txt");
  if (into === "main") await pushToMain(forge, MERGES[style](branch));
  else await forge.sh(`git switch -q ${from}; ${MERGES[style](branch)}; git push -q`);
  await forge.git("push", "-q", "origin", `:${branch}`);
  await coordinator.ok("sync");
  expect(await stateOfBean(coordinator, id)).toMatchObject({ state: "ready-to-close", failure: null });
  await expectLanded(story);
});

test("--from takes a diff that the platform laid on another branch", async () => {
  const story = await handed();
  const { coordinator } = story;
  const { branch, endTurn } = await readyIn("codexCloud", story, { onto: "main" });
  await endTurn();
  expect((await coordinator.json("sync")).delivered).toEqual([]);
  expect((await coordinator.baton("sync", "--from", "main")).stderr).toContain("main has no delivery");
  await coordinator.ok("sync", "--from", branch);
  await expectLanded(story);
});

test("delivered work that needs a review is captured for it", async () => {
  const story = await handed(["--review"]);
  const { coordinator, id } = story;
  await (await readyIn("claudeWeb", story)).endTurn();
  await coordinator.ok("sync");
  expect((await coordinator.baton("land", id)).code).toBe(3);
  const [revision] = (await coordinator.json("review", "revision", "list")).entries;
  await coordinator.ok(
    "review",
    "assessment",
    "add",
    "--revision",
    revision.id,
    "--track",
    "human:dana",
    "--assessment",
    "accepted",
  );
  await expectLanded(story);
});

test("a bean with no target is delivered, and a claim that a rule stops says so by the same way", async () => {
  const story = await assigned([
    "--check",
    "tests=grep -q exclusive paging.txt",
    "--pin",
    "tool=cmd:cat $HOME/version",
    "--expect",
    "tool=1",
  ]);
  const { coordinator, id, sentence } = story;
  const { place, endTurn } = await SANDBOXES.claudeWeb(story);
  await place.sh("echo 2 > ~/version");
  expect((await place.baton("claim", sentence, "--here")).code).toBe(3);
  await endTurn();
  await coordinator.ok("sync");
  expect((await lines(coordinator, id)).at(-1)).toStartWith("blocked");
  await place.sh("echo 1 > ~/version");
  await place.ok("claim", sentence, "--here");
  await commitFix(place);
  await place.ok("ready", id);
  await endTurn();
  await coordinator.sh(`echo 1 > ~/version; baton sync; baton verify ${id}`);
  expect((await stateOfBean(coordinator, id)).state).toBe("closed");
});

test("a remote under another name, an alias and an epic's sentence each get a hint that works", async () => {
  const { clone, root, url, id, sentence } = await handed();
  const place = await clone();
  const epic = await place.baton("claim", "Do the next bean under demo-e7p1 into main of repo acme/demo.", "--here");
  expect(epic).toMatchObject({ code: 2, stderr: expect.stringContaining("one bean's sentence") });
  await place.sh(`ln -s ${url} ${root}/acme/renamed.git; git remote set-url origin ${root}/acme/renamed.git`);
  const renamed = await place.baton("claim", sentence);
  expect(renamed).toMatchObject({ code: 3, stderr: expect.stringContaining("add --here") });
  await place.sh(/`(git config baton.remote origin)`/.exec(renamed.stderr)[1]);
  await place.ok("claim", sentence);
  await place.sh(`git config --unset baton.remote; git config url.${root}/acme/.insteadOf work:
    git remote set-url origin work:demo.git`);
  expect((await place.json("claim", sentence)).id).toBe(id);
});
