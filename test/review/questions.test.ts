// The parts of a review that the skills give in their text: questions, and a bean that has no checks.
import { describe, expect, test } from "bun:test";
import { buildReview } from "../../src/review/feedback.ts";
import { renderStep } from "../../src/system/next-step.ts";
import { revisionStep } from "../../src/tasks/review/turn.ts";
import { reading } from "../docs/reading.ts";
import { newBean, prebuilt, team } from "../kit/team.ts";
import { acting } from "./story.ts";

/** A captured change for a bean with no checks. The project's tests need an ignored file, which `install` makes. */
async function capturedWithoutChecks() {
  const story = await prebuilt(["capturedWithoutChecks"], async () => {
    const crew = await team({ ".gitignore": "tool\n", install: "echo true > tool; chmod +x tool\n" });
    const id = await newBean(crew.coordinator, "Fix paging");
    await crew.coordinator.sh("sh install; echo exclusive > paging.txt");
    const { stderr } = await crew.coordinator.baton("review", "capture", id, "--validate", "--sync", "--as", "codex");
    return { ...crew, id, said: stderr, other: await crew.clone("reviewer") };
  });
  return { ...story, author: acting(story.coordinator, "codex"), reviewer: acting(story.other, "claude") };
}

/** A command from the text of a skill, which fails here unless it is there. */
function inSkill(skill, start) {
  return new RegExp(`\`(baton review ${start} .*?)\``).exec(
    reading(`templates/skills/baton-${skill}/SKILL.md`).text,
  )[1];
}

describe.concurrent("a review of a plain bean", () => {
  test("shows the reviewer its question, the answer and its findings, after any number of captures", async () => {
    const { author, reviewer, id } = await capturedWithoutChecks();
    expect(await reviewer.ok("status")).toContain(`next: a reviewer: review it\n    baton review diff ${id}\n`);
    expect((await author.json("status")).reviews[0].turn).toMatchObject({ role: "reviewer", commands: [] });
    await reviewer.sh(inSkill("reviewer", "checkout").replace("k3x9", id));
    const { eventId: finding } = await reviewer.review("observation", "add", id, "No test");
    const { eventId: question } = await reviewer.review("input-request", "open", id, "And sorting?", "--sync");
    expect(await author.ok("review", "diff", id)).toContain("[open, holds up landing]  And sorting?");

    const asFinding = await author.review("observation", "add", id, "Not now", "--responds-to", question);
    expect(asFinding.hint).toContain(`input-request respond ${question.slice(0, 12)}`);
    const asQuestion = await author.review("input-request", "respond", finding, "--outcome", "approved");
    expect(asQuestion.hint).toContain(`--responds-to ${finding}`);
    await author.sh(inSkill("author-response", "input-request respond").replace("5be07a12", question));
    await author.sh(`for n in 1 2; do echo $n > paging.txt; baton review capture ${id} --sync; done`);

    const answered =
      /\[responded, asked on rev:\w+] {2}And sorting\?\n {2}claude, .*\n.*approved \(answered.*\n {4}codex, 20.*\n.*ANSWER/;
    const diff = await reviewer.ok("review", "diff", id);
    expect(diff).toMatch(answered);
    expect(diff).toContain("No test");
    expect(await reviewer.ok("review", "diff", id, "--since", /asked on (rev:\w+)/.exec(diff)[1])).toMatch(answered);
    expect((await reviewer.review("input-request", "list", id, "--status", "all")).inputRequests).toMatchObject([
      { eventId: question, responses: [{ outcome: "approved" }] },
    ]);
  });

  test("runs a command after the set-up, and accepts by the reviewer's own last run", async () => {
    const { author, reviewer, id, said } = await capturedWithoutChecks();
    await author.sh(/`(baton review validation run .*?)`/.exec(said)[1].replace("COMMAND", "./tool"));
    await author.ok("sync");
    const accept = () => reviewer.review("assessment", "add", id, "accepted", "--validate", "--sync");
    const run = () => reviewer.baton("review", "validation", "run", id, "--fresh", "--", "./tool");
    expect(await accept()).toMatchObject({ exit: 2, hint: expect.stringContaining('--fresh -- "INSTALL && COMMAND"') });
    expect((await run()).stderr).toMatch(/hint: it ran in a fresh copy with no set-up(?!.*fix it)/);
    expect((await accept()).error).toContain("your last run errored");
    reviewer.write(".baton/config.yml", "assign:\n  setup: sh install\n");
    expect((await run()).code).toBe(0);
    expect(await accept()).toMatchObject({ assessment: "accepted", sent: true });
  });
});

const call = (name) => ({
  type: "review.assessment",
  actor: "b",
  payload: { call: name, target: { kind: "revision" }, replaces: [] },
});
const ask = (actor) => ({ type: "review.request", actor, payload: { mode: "operative", title: "Why?" } });
const answer = (outcome) => ({ type: "review.response", actor: "a", payload: { request: "0", outcome } });

test.each([
  ["no call", [], "reviewer", "assessment add k3x9"],
  ["an acceptance", [call("accepted")], "author", "gate k3x9"],
  ["needs-changes", [call("needs-changes")], "author", "capture k3x9"],
  ["the reviewer's question", [ask("b"), call("accepted")], "author", "respond 0"],
  ["the author's question", [ask("a")], "reviewer", "respond 0"],
  ["a rejected request", [ask("b"), answer("rejected")], "author", "capture k3x9"],
  ["needs-clarification", [call("needs-clarification")], "author", "observation add"],
  ["a clarification", [ask("b"), call("needs-clarification"), answer("approved")], "reviewer", "--replaces assess:1"],
])("who acts after %s", (_, events, role, command) => {
  const feedback = events.map((event, index) => ({ ...event, id: `${index}` }));
  const step = revisionStep(buildReview({ authors: ["a"] }, feedback), "k3x9");
  expect([step.role, renderStep(step).commands.join("\n")]).toEqual([role, expect.stringContaining(command)]);
});
