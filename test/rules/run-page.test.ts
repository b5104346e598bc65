// What a stopped run's page says of its attempts. An attempt is written as the tests that it fails, one letter each.
import { describe, expect, test } from "bun:test";
import { runDocument } from "../../src/runs/document/document.ts";
import { reasonToStop } from "../../src/runs/policy.ts";
import { ACTORS, startedRun } from "./builders.ts";

/** `ab=1` fails a and b, on the same files as every other attempt that has `=1`. */
function runOf(attempts, settings) {
  const run = startedRun(settings);
  for (const [index, attempt] of attempts.entries()) {
    const [names, files = `${index}f`] = attempt.split("=");
    const failures = [...names].map((name) => ({ test: name, text: `${name} is wrong` }));
    run.attempt(names, { work: { tree: files.padEnd(40, "0") }, result: { failures } });
  }
  return run;
}

function pageOf(run, { actor = ACTORS.executor, full = false, ...stop } = {}) {
  run.write("stop", { reason: reasonToStop(run.current()) ?? "asked", ...stop }, actor);
  return runDocument(run.current(), { drift: {}, full, top: import.meta.dir });
}

const openingOf = (page) => page.split("\n\n")[1].split("\n");

test.each([
  ["a a a", ["**The same tests failed** in attempts 1–3, with the same messages, though the files changed."]],
  ["a=1 a=1 a=1", ["**Unchanged retries:** attempts 2–3 had the same files as attempt 1."]],
  [
    "a b a b",
    ["**Two failures alternate** in attempts 1–4: each came back when the other went. Both are shown below."],
  ],
  ["abc ab a", ["**It was improving:** 3 → 2 → 1 failing, over attempts 1–3."]],
  ["a ab abc", ["**It was getting worse:** 1 → 2 → 3 failing, over attempts 1–3."]],
  ["ab=1 a=1 b", ["**A flaky test:** `b` both failed and passed on the same files, in attempts 1–2."]],
  ["ab a ab", [expect.stringMatching(/^\*\*A failure came back:\*\* `b` .* may be the changes or a flaky test/)]],
  ["a b", []],
  ["a", []],
])("the attempts %s are called what they are", (attempts, findings) => {
  expect(openingOf(pageOf(runOf(attempts.split(" ")))).slice(1)).toEqual(findings);
});

test("a test that passes after a person has had the run is not called flaky", () => {
  const run = runOf(["ab=1"]);
  run.decide(1);
  run.resume();
  run.attempt("a", { work: { tree: "1".padEnd(40, "0") } });
  expect(pageOf(run)).not.toContain("flaky");
});

describe("the page begins with who stopped the run, and why", () => {
  const question = { text: "Which?", options: ["A", "B"].map((label) => ({ label, consequence: "x" })) };
  test.each([
    [
      { patience: 1 },
      {},
      "Baton stopped the run because its last attempts, and one recovery, did no better than an earlier one.",
    ],
    [{ budget: { attempts: 3 } }, {}, "Baton stopped the run because the budget of attempts was spent."],
    [{}, { question }, "The one working on the run, laptop, stopped it to ask a question."],
    [{}, {}, "The one working on the run, laptop, stopped it, and gave no reason."],
    [
      {},
      { actor: ACTORS.owner },
      "It was stopped by dana@example.com, not by its agent or by Baton, and no reason was given.",
    ],
  ])("with %j and %j", (settings, stop, sentence) => {
    expect(openingOf(pageOf(runOf(["a", "a", "a"], settings), stop))[0]).toBe(sentence);
  });

  test("a person's reason is given as theirs", () => {
    expect(pageOf(runOf(["a"]), { actor: ACTORS.owner, why: "I suggest we wait" })).toContain(
      "The reason that dana@example.com gave: I suggest we wait",
    );
  });

  test.each(["build", "crash", "timeout", "unknown"])(
    "failures that a %s hid are not said to have stayed",
    (outcome) => {
      const run = startedRun({ patience: 1 });
      for (const _ of "123") run.attempt(["the check of s1"], { result: { outcome, exit_code: 1 } });
      const page = pageOf(run);
      expect(page).toMatch(/Its progress is unknown\.\n.* could not count the failing tests/);
      expect(page).not.toMatch(/no better|same tests|not move/);
    },
  );
});

describe("the failures on the page", () => {
  const shownIn = (page) => page.match(/\w(?= is wrong)/g).join("");
  test.each([
    ["both sides of an alternation", ["a", "b", "a", "b"], false, "ba"],
    ["both sides, when the last has stayed", ["a", "b", "a", "a"], false, "ab"],
    ["a flaky test that passed in the end", ["ab=1", "a=1"], false, "ab"],
    ["three of many", ["abcde"], false, "abc"],
    ["all, in full", ["abcde"], true, "abcde"],
  ])("are %s", (_, attempts, full, shown) => expect(shownIn(pageOf(runOf(attempts), { full }))).toBe(shown));

  test("are read from the output where a result has no messages, as in release 0.1", () => {
    const run = startedRun();
    run.attempt(["adds"], {
      result: { output: "not ok 1 - adds\n  expected: 2\n  actual: 3\n1..1\n# Duration: 64ms" },
    });
    expect(pageOf(run)).toContain("`adds`, in attempt 1:\n\n```text\nexpected: 2\nactual: 3\n```");
  });

  test("cannot end their fence", () => {
    const run = startedRun();
    run.attempt("a", { result: { failures: [{ test: "a", text: "```\n## Cost" }] } });
    expect(pageOf(run)).toContain("````text\n```\n## Cost\n````");
  });
});

test("a recommendation in an approach, a lead or a risk is marked as the agent's opinion", () => {
  const run = startedRun();
  run.attempt("a", { work: { approach: "I recommend a rewrite", hypothesis: "We should drop the test" } });
  run.attempt("a", { work: { approach: "Trim the input" } });
  run.write("risk", { text: "I suggest option 3" });
  expect(pageOf(run).match(/(?<=\*The agent's opinion:\* )[\w ]+\w/g)).toEqual([
    "I recommend a rewrite",
    "We should drop the test",
    "I suggest option 3",
  ]);
});
