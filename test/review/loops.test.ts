import { describe, expect, test } from "bun:test";
import { newBean } from "../kit/team.ts";
import { AUTHOR, acting, assess, captured, codes, PARSER, REVIEWER } from "./story.ts";

/** Runs a script in which `shore` stands for `baton review`, and gives the document of its last command. */
async function shore(place, script) {
  const output = await place.sh(`shore() { baton review "$@"; }\n${script}`);
  return JSON.parse(output.split(/^(?=\{)/m).at(-1));
}

describe.concurrent("the four loops", () => {
  test.each(["one clone", "two clones"])("an author, a reviewer, a response and a landing, in %s", async (where) => {
    const story = await captured();
    const { author, id } = story;
    const reviewer = where === "one clone" ? story.reviewer : acting(await story.clone("reviewer"), "claude");
    const carry = async (from, to) => where === "one clone" || [await from.ok("sync"), await to.ok("sync")];
    const [mine, theirs] = [AUTHOR, REVIEWER].map((track) => `--revision ${id} ${track.join(" ")}`);

    const open = await shore(
      author,
      `
      shore observation add ${mine} --title "Whitespace is kept" --file src/parser.rs --start-line 4 --end-line 6 --body "Only the token changed."
      shore observation add ${mine} --title "The suite ran" --body "After the last edit."
      shore validation add ${mine} --check-name "just check" --status passed --command "just check" --exit-code 0 --summary "All of it."
      shore input-request open ${mine} --title "Document it?" --reason manual-decision-required --mode advisory --body "The task is silent."
      shore observation list ${mine} --pretty
      shore validation list ${mine} --include-body --pretty
      shore input-request list ${mine} --status open --pretty`,
    );
    expect(open.inputRequests).toMatchObject([
      { title: "Document it?", mode: "advisory", reasonCode: "manual_decision_required", trackId: "agent:codex-41" },
    ]);
    expect(open.inputRequests[0].body).toBeUndefined();
    await carry(author, reviewer);

    expect(
      (await shore(reviewer, `shore observation list ${mine} --include-body --pretty`)).observations,
    ).toMatchObject([
      {
        title: "Whitespace is kept",
        body: "Only the token changed.",
        status: "active",
        verificationStatus: "untrusted_key",
        writer: { actorId: "actor:agent:codex" },
        target: { kind: "range", filePath: "src/parser.rs", side: "new", startLine: 4, endLine: 6 },
      },
      { title: "The suite ran", target: { kind: "revision" } },
    ]);
    await shore(
      reviewer,
      `
      shore validation add ${theirs} --check-name "just check" --status passed --command "just check" --exit-code 0 --summary "Again."
      shore input-request open ${theirs} --title "Split the cleanup?" --reason manual-decision-required --mode advisory --body "Your call."
      shore assessment add ${theirs} --assessment accepted-with-follow-up --summary "Sound."`,
    );
    await carry(reviewer, author);

    const call = await shore(author, `shore assessment show ${theirs} --include-summary --pretty`);
    expect(call).toMatchObject({
      current: { status: "resolved", assessment: "accepted_with_follow_up" },
      assessments: [{ summary: "Sound." }],
    });
    const [request] = (await shore(author, `shore input-request list ${theirs} --status open --include-body --pretty`))
      .inputRequests;
    const response = await shore(
      author,
      `shore input-request respond ${request.id} --outcome approved --reason "as a follow-up"`,
    );
    expect(response).toMatchObject({
      inputRequestId: request.id,
      outcome: "approved",
      inputRequestResponseId: expect.any(String),
    });
    expect((await shore(author, `shore revision show ${id}`)).commitRange).toMatchObject({ anchored: false });

    await author.sh("git commit -qam Parser; git push -q");
    const commit = await author.git("rev-parse", "HEAD");
    await shore(
      author,
      `shore association record ${mine} --commit ${commit}
      shore observation add ${mine} --tag state-change:landed --title "landed as ${commit}"`,
    );
    expect((await shore(author, `shore revision show ${id}`)).commitRange).toMatchObject({
      anchored: true,
      mergeStatus: "open",
      currentCommits: [{ commitOid: commit, condition: "live" }],
    });
    await author.git("push", "-q", "origin", "work:main");
    await carry(author, reviewer);
    await reviewer.git("fetch", "-q");
    expect((await shore(reviewer, "shore revision list --ref main")).entries).toMatchObject([
      { revisionId: id, mergeStatus: "merged" },
    ]);
    expect(
      (await shore(reviewer, "shore history --ref main --filter tag:state-change:landed")).entries[0],
    ).toMatchObject({
      eventType: "review_observation_recorded",
    });
    expect((await shore(reviewer, `shore input-request show ${request.id} --include-body`)).inputRequest).toMatchObject(
      { status: "responded", responses: [{ reason: "as a follow-up" }] },
    );
    expect((await reviewer.json("check", "--ledger")).exit).toBe(0);
  });

  test("a fact is valid, and has its principal, once the key and the delegation are on the trust branch", async () => {
    const { author, id, clone } = await captured();
    await author.review("observation", "add", ...AUTHOR, "--title", "Mine");
    const { didKey } = await author.json("review", "key", "show");
    const owner = await clone("owner");
    await owner.ok(
      "review",
      "identity",
      "delegate",
      "codex",
      "--principal",
      "dana@example.com",
      "--from",
      "2026-01-01",
    );
    await owner.ok("key", "enroll", "--signer", didKey, "--actor", "codex");
    await owner.sh("git commit -qm Trust; git push -q");
    await author.git("fetch", "-q");
    expect((await author.review("observation", "list", "--revision", id)).observations).toMatchObject([
      { verificationStatus: "valid", principal: { actorId: "actor:git-email:dana@example.com", status: "resolved" } },
    ]);
  });

  test("a squash is told from another change, and a withdrawn commit stays withdrawn", async () => {
    const { author } = await captured();
    await author.sh(`git commit -qam One; echo more >> src/parser.rs; git commit -qam Two`);
    const { id } = (await author.review("capture", "--base", "main")).revision;
    await author.sh(
      `git switch -q main; echo x > other; git add other; git commit -qm Other; git merge -q --squash work; git commit -qm Squash`,
    );
    const record = (commit) => author.review("association", "record", "--revision", id, ...AUTHOR, "--commit", commit);
    expect((await record("main")).diagnostics).toMatchObject([
      { code: "divergent_commit_association", sameChange: true },
    ]);
    const other = await record("main~");
    expect(other.diagnostics).toMatchObject([
      { code: "commit_association_content_mismatch" },
      { code: "divergent_commit_association", sameChange: false },
    ]);
    await author.review("association", "withdraw", other.commitAssociationId, ...AUTHOR);
    await record("main~");
    const list = await author.review("association", "list", "--revision", id);
    expect([list.currentCommits.length, list.withdrawnCommits.length]).toEqual([2, 1]);
  });

  test("a bean shows its revision and open requests, and a form is filled from the revision", async () => {
    const { author, reviewer, id } = await captured();
    const bean = await newBean(author);
    const { revision } = await author.review(
      "capture",
      "--path",
      "src",
      "--bean",
      bean,
      "--supersedes",
      id,
      "--summary",
      "Spell out five",
    );
    await author.review("input-request", "open", ...AUTHOR, "--title", "May I?", "--reason", "unsafe-action");
    await author.review(
      "validation",
      "run",
      ...AUTHOR,
      "--check-name",
      "spelling",
      "--fresh",
      "--",
      "grep",
      "five",
      "src/parser.rs",
    );
    const shown = { revisionId: revision.id, state: "current", openRequests: [{ title: "May I?", mode: "operative" }] };
    expect((await author.json("show", bean)).reviews).toMatchObject([shown]);
    expect((await author.json("status")).reviews).toMatchObject([shown]);
    expect(await author.ok("status")).toContain("May I?");
    await assess(reviewer, revision.id, "needs-changes", "--summary", "Six is not spelt out");
    expect(await author.ok("form", "new", "completion", "--from", revision.id)).toMatch(/src\/parser\.rs.*spelling/s);
    expect(await reviewer.ok("form", "new", "review-verdict", "--from", revision.id)).toContain("Six is not spelt out");
  });
});

describe.concurrent("verdicts", () => {
  test("a verdict stays on the revision that it names, and none is inferred among two", async () => {
    const { author, reviewer, id } = await captured();
    author.write("src/parser.rs", "rewritten\n");
    const second = (await author.review("capture")).revision.id;
    const unnamed = await reviewer.review("assessment", "add", ...REVIEWER, "--assessment", "accepted");
    expect(unnamed).toMatchObject({ code: "AMBIGUOUS_REVISION", candidates: [id, second] });
    await author.review("capture", "--supersedes", id);
    const written = await assess(reviewer, id, "accepted");
    expect([written.revisionId, codes(written)]).toEqual([id, ["stale_by_superseding_revision"]]);
    expect(await author.review("assessment", "show")).toMatchObject({
      revisionId: second,
      current: { status: "unassessed" },
    });
    expect((await author.review("gate")).exit).toBe(3);
  });

  test("the gate wants another's acceptance, no call against, and no open operative request", async () => {
    const { author, reviewer, coordinator, id } = await captured();
    const reasons = async () => (await author.review("gate", id)).reasons.map(({ code }) => code);
    const own = await author.baton("review", "assessment", "add", ...AUTHOR, "--assessment", "accepted");
    expect(own.stderr).toContain("its author's own assessment");
    expect(await author.ok("review", "assessment", "show", "--format", "text")).toContain("author's own");
    expect(await reasons()).toEqual(["not_accepted"]);

    await assess(reviewer, id, "accepted");
    await author.review("validation", "add", ...AUTHOR, "--check-name", "lint", "--status", "failed");
    expect(await author.review("gate", id)).toMatchObject({ passed: true, current: { status: "resolved" } });

    const third = acting(coordinator, "cursor");
    const against = await assess(third, id, "needs-changes");
    const request = await third.review(
      "input-request",
      "open",
      ...REVIEWER,
      "--title",
      "Why?",
      "--reason",
      "ambiguous-state",
    );
    expect((await author.review("assessment", "show")).current.status).toBe("contested");
    await assess(author, id, "accepted", "--replaces", against.assessmentId);
    expect(await reasons()).toEqual(["call_against", "operative_request"]);

    await assess(third, id, "accepted", "--replaces", against.assessmentId);
    await author.review("input-request", "respond", request.inputRequestId, "--outcome", "approved");
    expect((await author.review("gate", id)).exit).toBe(0);
  });

  test("accepting one file is no verdict on the revision", async () => {
    const { author, reviewer, id } = await captured();
    await assess(reviewer, id, "accepted", "--file", "src/parser.rs");
    expect(await author.review("gate")).toMatchObject({ passed: false, current: { status: "unassessed" } });
    expect((await reviewer.json("form", "new", "review-verdict", "--from", id)).exit).toBe(1);
  });

  test("a named key signs when it is asked for, and a missing one is refused", async () => {
    const { coordinator } = await captured();
    const observe = (key) =>
      coordinator.json("review", "observation", "add", ...AUTHOR, "--title", key, "--sign-key", key);
    expect(await observe("default")).toMatchObject({ code: "NO_KEY" });
    const { didKey } = await coordinator.json("review", "key", "init", "--name", "work");
    expect(await coordinator.ok("key", "show", "work", "--did")).toBe(didKey);
    expect(await coordinator.ok("event", (await observe("work")).eventId)).toContain(didKey);
  });

  test("each kind of bad write is refused by name, and records nothing", async () => {
    const { author, id } = await captured();
    const before = await author.git("rev-parse", "refs/baton/ledger");
    const observe = ["observation", "add", "--title", "x"];
    for (const [words, code, cause] of [
      [[...observe, ...AUTHOR, "--file", "src/lexer.rs"], "INVALID_ANCHOR", "no file src/lexer.rs"],
      [[...observe, ...AUTHOR, "--file", "src/parser.rs", "--start-line", "13"], "INVALID_ANCHOR", "has 12 lines"],
      [
        [...observe, ...AUTHOR, "--file", "src/parser.rs", "--start-line", "3", "--end-line", "2"],
        "INVALID_ANCHOR",
        "is before",
      ],
      [[...observe, ...AUTHOR, "--start-line", "3"], "USAGE", "needs --file"],
      [[...observe, "--track", "Agent Codex"], "USAGE", "is not a track"],
      [[...observe, "--track", "system:x"], "USAGE", "reserved"],
      [[...observe, ...AUTHOR, "--revision", "ffff0000"], "NOT_FOUND", "no revision ffff0000"],
      [[...observe, ...AUTHOR, "--supersedes", id], "USAGE", "not the id of an observation"],
      [["assessment", "add", ...AUTHOR, "--assessment", "lgtm"], "USAGE", '"lgtm" is not one of accepted'],
      [["capture", "--staged"], "EMPTY_CHANGE", "empty"],
      [["capture", "--path", "docs"], "EMPTY_CHANGE", "under docs"],
      [["capture", "--path", "../x"], "USAGE", '--path "../x"'],
      [["checkout", id, "paging.txt"], "EXISTS", "not an empty folder"],
      [["capture", "--base", "nowhere"], "NOT_FOUND", '"nowhere" is not a commit'],
    ]) {
      expect(await author.review(...words)).toMatchObject({
        success: false,
        code,
        error: expect.stringContaining(cause),
      });
    }
    expect(await author.git("rev-parse", "refs/baton/ledger")).toBe(before);
  });
});

describe.concurrent("evidence", () => {
  test("a check is measured on the captured code only, and each result is kept", async () => {
    const { author, root } = await captured();
    const run = (...flags) =>
      author.review(
        "validation",
        "run",
        ...AUTHOR,
        "--check-name",
        "tests",
        ...flags,
        "--",
        `grep five src/parser.rs && ! test -e ${root}/broken`,
      );
    expect(await run()).toMatchObject({ status: "passed", exitCode: 0, output: "line five" });
    await author.sh(`touch ${root}/broken`);
    expect((await run()).exit).toBe(5);
    await author.sh(`rm ${root}/broken`);
    author.write("src/parser.rs", PARSER);
    expect(await run()).toMatchObject({ code: "DRIFT", changed: ["src/parser.rs"] });
    expect(await run("--fresh")).toMatchObject({ status: "passed" });
    await author.review("validation", "add", ...AUTHOR, "--check-name", "tests", "--status", "skipped");
    const { validationChecks } = await author.review("validation", "list");
    expect(validationChecks.map(({ status, evidence }) => `${status} ${evidence}`)).toEqual([
      "passed measured",
      "failed measured",
      "passed measured",
      "skipped asserted",
    ]);
  });

  test("the diff has observations in place, and shows drift and what changed since an earlier capture", async () => {
    const { author, id } = await captured();
    const anchor = ["--file", "src/parser.rs", "--start-line", "5"];
    const first = await author.review("observation", "add", ...AUTHOR, "--title", "A first thought", ...anchor);
    await author.review(
      "observation",
      "add",
      ...AUTHOR,
      "--title",
      "Spelt out",
      ...anchor,
      "--supersedes",
      first.observationId,
    );
    const diff = await author.ok("review", "diff");
    expect(diff).toMatch(/\+line five\n.*Spelt out/);
    expect(diff).not.toContain("A first thought");
    author.write("src/parser.rs", author.read("src/parser.rs").replace("line 11", "line eleven"));
    const live = await author.ok("review", "diff", "--live");
    expect(live.match(/^[-+]line.*/gm)).toEqual(["-line 11", "+line eleven"]);
    await author.review("capture", "--supersedes", id);
    expect((await author.ok("review", "diff", "--since", id)).match(/^[-+]line.*/gm)).toEqual([
      "-line 11",
      "+line eleven",
    ]);
  });

  test("history is filtered, and its pages add up to the whole", async () => {
    const { author, reviewer, id } = await captured();
    for (const title of ["One", "Two", "Three"])
      await author.review("observation", "add", ...AUTHOR, "--title", title, "--tag", title.toLowerCase());
    await assess(reviewer, id, "needs-changes");
    const titles = async (...flags) =>
      (await author.review("history", ...flags)).entries.map(({ summary }) => summary.title);
    expect(await titles("--event-type", "review-observation-recorded", "--filter", "-tag:two")).toEqual([
      "One",
      "Three",
    ]);
    expect(await titles(...REVIEWER)).toEqual(await titles("--tail", "1"));
    const paged = [];
    for (let cursor = []; cursor; ) {
      const page = await author.review("history", "--limit", "4", ...cursor);
      paged.push(...page.entries);
      cursor = page.nextCursor && ["--cursor", page.nextCursor];
    }
    expect(paged).toHaveLength(6);
    expect(paged).toEqual((await author.review("history")).entries);
    expect(await author.review("history", "--filter", "colour:red")).toMatchObject({ code: "USAGE" });
  });
});

test.concurrent("a landing that leaves out a new file of the revision is pointed out", async () => {
  const { author, id } = await captured();
  author.write("NEWS", "Five is spelt out\n");
  await author.review("capture", "--supersedes", id);
  await author.git("commit", "-qam", "Spell it out");
  expect(codes(await author.review("association", "record", ...AUTHOR, "--commit", "HEAD"))).toEqual([
    "commit_association_incomplete",
  ]);
});
