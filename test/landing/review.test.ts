// What a review, a verdict form and the executor's own stop do to a relay.
import { describe, expect, test } from "bun:test";
import { assignInto, commitFeature, deliver, MERGES, project, pushToMain, stateOfBean } from "../kit/landing.ts";
import { CHECK, claimed, commitFix, prebuilt, readied } from "../kit/team.ts";

const TRACK = ["--track", "human:dana"];

function underReview() {
  return prebuilt(["underReview"], async () => {
    const crew = await project();
    const id = await assignInto(crew.coordinator, "one", { flags: ["--review"] });
    const executor = await crew.clone();
    await deliver(executor, id, "one");
    const [{ revisionId: revision }] = (await crew.coordinator.json("status")).reviews;
    return { ...crew, id, executor, revision };
  });
}

function assess(reviewer, revision, call, ...flags) {
  const add = ["review", "assessment", "add", "--revision", revision, ...TRACK];
  return reviewer.ok(...add, "--assessment", call, "--sync", ...flags);
}

function accepted() {
  return prebuilt(["landing/accepted"], async () => {
    const story = await underReview();
    await assess(story.coordinator, story.revision, "accepted");
    return story;
  });
}

async function ask(place, revision, title) {
  const flags = ["--revision", revision, ...TRACK, "--title", title, "--reason", "manual-decision-required"];
  return (await place.json("review", "input-request", "open", ...flags)).inputRequestId;
}

function respond(place, request, outcome, ...flags) {
  return place.ok("review", "input-request", "respond", request, "--outcome", outcome, ...flags);
}

async function stop(place, ...words) {
  const { exit, code, error } = await place.json(...words);
  return `${exit} ${code}: ${error}`;
}

describe.concurrent("assign --review", () => {
  test("the work lands after a round of changes, and its revision says where", async () => {
    const { coordinator, executor, remote, id, revision } = await underReview();
    const name = `rev:${revision.slice(11, 23)}`;
    const captured = await coordinator.json("review", "revision", "show", revision);
    expect(captured.rows.map(({ path }) => path)).toEqual(["one.txt", "test/one"]);
    expect(captured.validationChecks).toMatchObject([{ checkName: "tests", status: "passed", evidence: "measured" }]);
    expect((await stateOfBean(coordinator, id)).turn.commands).toEqual([
      `baton review diff ${name}`,
      `baton review assessment add ${name} "accepted or needs-changes" --sync`,
    ]);
    await assess(executor, revision, "accepted");
    expect(await stop(coordinator, "land", id, "--accept", "It is urgent")).toMatch(/^3 .*only its own author/);

    const request = await ask(coordinator, revision, "Is the name final?");
    await assess(coordinator, revision, "needs-changes", "--summary", "Say it twice");
    expect(await executor.ok("wait", id, "--timeout", "1s")).toMatch(/needs-changes .*: Say it twice/);
    expect((await stateOfBean(coordinator, id)).turn).toMatchObject({ role: "executor", does: "make the changes" });
    expect((await executor.json("ready", id, "--push")).revision).toBe(revision);

    await commitFeature(executor, "one", "echo one >> one.txt");
    const { revision: second } = await executor.json("ready", id, "--push");
    await coordinator.ok("sync");
    expect(await coordinator.json("review", "revision", "show", second)).toMatchObject({
      revision: { supersedes: [revision], beans: [id] },
      inputRequests: [{ id: request, inheritedFrom: revision }],
    });
    expect(await executor.ok("log", id)).toMatch(
      new RegExp(`${name}: operative request "Is the name final\\?".*${name}: needs-changes: Say it twice`, "s"),
    );
    await assess(coordinator, second, "accepted");
    expect(await stop(coordinator, "verify", id)).toMatch(/^3 OBJECTION.*"Is the name final\?" is open/);
    await respond(coordinator, request, "dismissed");
    expect((await stateOfBean(coordinator, id)).turn.commands).toEqual([`baton land ${id}`]);
    await coordinator.ok("land", id);

    await executor.sh("baton sync; git fetch -q");
    expect(await executor.json("review", "revision", "show", second)).toMatchObject({
      commitRange: { mergeStatus: "merged", currentCommits: [{ commitOid: await remote.git("rev-parse", "main") }] },
      diagnostics: [],
    });
    expect((await coordinator.json("prune")).prunable).toMatchObject([{ name: `bean/${id}` }]);
    await coordinator.sh("git revert --no-edit HEAD; git push -q");
    expect(await coordinator.json("prune")).toMatchObject({
      prunable: [],
      kept: [{ name: `bean/${id}`, why: "it has work that was reverted on main" }],
    });
  });

  test("a clean merge of the target keeps the review, and a squash by someone else is its landing", async () => {
    const { coordinator, executor, clone, remote, id, revision } = await accepted();
    const forge = await clone("forge");
    await pushToMain(forge, "touch other.txt");
    await executor.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main");
    expect((await executor.json("ready", id, "--push")).revision).toBe(revision);
    await coordinator.ok("verify", id);
    await pushToMain(forge, MERGES.squash(`bean/${id}`));
    expect(await coordinator.json("status")).toMatchObject({ handoffs: [], reviews: [] });
    const { commitRange } = await coordinator.json("review", "revision", "show", revision);
    expect(commitRange.currentCommits).toMatchObject([{ commitOid: await remote.git("rev-parse", "main") }]);
  });

  test("after a rebase, its landing is the last commit of the work, and prune takes its branch and snapshot", async () => {
    const { coordinator, clone, remote, id, revision } = await accepted();
    await coordinator.ok("verify", id);
    await pushToMain(await clone("forge"), MERGES.rebase(`bean/${id}`));
    await coordinator.ok("status");
    const commitOid = await remote.git("log", "-1", "--format=%H", "main", "--", "one.txt");
    expect(await coordinator.json("review", "revision", "show", revision)).toMatchObject({
      commitRange: { currentCommits: [{ commitOid }] },
      diagnostics: [],
    });
    const { prunable } = await coordinator.json("prune", "--older-than", "0");
    expect(prunable.map(({ kind }) => kind)).toEqual(["snapshot", "branch"]);
  });

  test("with no target, code that came after the review is not closed", async () => {
    const { coordinator, executor, id } = await readied(["--check", CHECK, "--review"]);
    const [{ revisionId }] = (await coordinator.json("status")).reviews;
    await assess(coordinator, revisionId, "accepted");
    await executor.sh("echo more >> paging.txt; git commit -qam More; git push -q --no-verify");
    expect(await stop(coordinator, "verify", id)).toMatch(/^3 OBJECTION.*has code that rev:\w+ lacks/);
    await executor.sh("git revert --no-edit HEAD; git push -q --no-verify");
    expect(await coordinator.json("verify", id)).toMatchObject({ state: "closed" });
    expect((await coordinator.json("status")).reviews).toEqual([]);
  });
});

describe.concurrent("on any relay", () => {
  test("a call against the work stops gate once, and verify until it is overruled", async () => {
    const { coordinator, executor, id } = await claimed();
    await commitFix(executor);
    const { revision } = await executor.json("review", "capture", "--base", "HEAD^", "--bean", id, "--sync");
    await coordinator.ok("sync");
    await assess(coordinator, revision.id, "needs-clarification");
    expect(await executor.json("ready", id, "--push")).toMatchObject({
      code: "UNREAD_NOTE",
      notes: [{ type: "review.assessment" }],
    });
    expect((await executor.baton("ready", id, "--push")).stderr).toContain("this still stands");
    expect(await stop(coordinator, "verify", id)).toMatch(/^3 OBJECTION.*needs-clarification/);
    const closed = await coordinator.json("verify", id, "--accept", "It was explained");
    expect(closed).toMatchObject({ state: "closed", accepted: "It was explained" });
  });

  test("a failing verdict form stops verify until there is newer evidence, also if it comes while the checks run", async () => {
    const check = 'tests=grep -q exclusive paging.txt && { [ ! -f "$HOME/meanwhile" ] || sh "$HOME/meanwhile"; }';
    const { coordinator, executor, id } = await readied(["--check", check]);
    coordinator.write("verdict.md", "Verdict: fail\nEvidence: a run\nCoverage: paging\nFailures: page 3\nEnv: Linux\n");
    const save = `baton form save test-verdict verdict.md --bean ${id} --slug paging --as tess`;
    await coordinator.sh(`echo 'cd ${coordinator.directory} && ${save}' > "$HOME/meanwhile"`);
    expect(await stop(coordinator, "verify", id)).toMatch(/^3 OBJECTION.*the Test Verdict of tess is fail: page 3/);
    await coordinator.sh('rm "$HOME/meanwhile"; baton sync');
    expect(await stop(coordinator, "verify", id)).toMatch(/^3 OBJECTION/);
    expect(await executor.sh((await stateOfBean(executor, id)).turn.commands[0])).toContain("page 3");
    await executor.sh("echo more >> paging.txt; git commit -qam More");
    await executor.ok("ready", id, "--push");
    expect(await coordinator.json("verify", id)).toMatchObject({ state: "closed" });
  });

  test("the executor's own stop holds the gate until it is answered or taken back, and a command's does not", async () => {
    const { coordinator, executor, id } = await claimed();
    expect((await executor.baton("ready", id)).code).toBe(5);
    await executor.ok("gate", id);
    await executor.ok("report", id, "blocked", "ready: the mirror answers 403");
    await executor.ok("progress", id, "Read the code meanwhile");
    expect(await stop(executor, "ready", id, "--push")).toMatch(/^3 STOPPED/);
    expect((await stateOfBean(coordinator, id)).failure).toBe("stopped");
    await executor.ok("report", id, "started", "The mirror is back");
    await executor.ok("gate", id);
    await executor.ok("report", id, "refused", "That would drop 3 rows");
    expect(await stop(executor, "gate", id)).toMatch(/^3 STOPPED/);
    await coordinator.ok("note", id, "They are duplicates");
    expect(await stop(executor, "gate", id)).toMatch(/^3 UNREAD_NOTE/);
    await executor.ok("gate", id);
  });

  test("review gate is closed by a changed tree, by an asker's own approval, and by a rejection", async () => {
    const { executor, id } = await claimed();
    const reasons = async (...words) =>
      (await executor.json("review", "gate", ...words)).reasons.map(({ message }) => message).join();
    const capture = async (...flags) => {
      const { revision } = await executor.json("review", "capture", ...flags);
      await executor.ok("review", "assessment", "add", ...TRACK, "--assessment", "accepted", "--as", "dana");
      return revision;
    };
    executor.write("paging.txt", "exclusive\n");
    const first = await capture("--bean", id);
    executor.write("unread.txt", "never reviewed\n");
    expect(await reasons()).toBe("the working tree no longer is this revision: it differs in unread.txt");
    expect(await reasons(first.id)).toBe("");

    const request = await ask(executor, first.id, "May rows be dropped?");
    await respond(executor, request, "approved");
    const second = await capture("--supersedes", first.id);
    expect(second.beans).toEqual([id]);
    expect(await reasons()).toContain("was approved only by its asker");
    await executor.ok("gate", id);
    await respond(executor, request, "dismissed");
    await respond(executor, request, "rejected", "--as", "dana");
    expect(await reasons()).toContain("has answers that disagree");
    await respond(executor, request, "rejected");
    expect((await executor.json("gate", id)).notes).toMatchObject([{ type: "review.response" }]);
    expect(await reasons()).toContain("was rejected");
    executor.write("paging.txt", "exclusive, with every row\n");
    await capture("--supersedes", second.id);
    expect(await reasons()).toBe("");
  });
});
