// When a run stops. An attempt is written as the tests that it fails, one letter each.
import { describe, expect, test } from "bun:test";
import { HOUR, startedRun } from "./builders.ts";

const [GO, RECOVER, STOP, DONE] = ["continue", "recover", "stop: unmoving", "certified"];
const KILLED = null;

test.each([
  ["failures that shrink", 3, ["abcdef", "abcde", "abcd", "abc", "ab", "a", ""], [GO, GO, GO, GO, GO, GO, DONE]],
  ["a swing between two sets", 3, ["ab", "cd", "ab", "cd", "ab", "cd"], [GO, GO, GO, GO, RECOVER, STOP]],
  ["a setback mended test by test", 3, ["a", "abcde", "abcd", "abc", "ab", ""], [GO, GO, GO, RECOVER, GO, DONE]],
  ["a recovery that resolves something", 1, ["ab", "ab", "a", "a", "a"], [GO, RECOVER, GO, RECOVER, STOP]],
  ["the same failures", 3, ["a", "a", "a", "a", "a"], [GO, GO, GO, RECOVER, STOP]],
  ["failures that grow", 2, ["a", "ab", "abc", "abcd"], [GO, GO, RECOVER, STOP]],
  ["other failures each time", 1, ["a", "b", "c", "d"], [GO, GO, GO, GO]],
  ["a recovery that shrinks to a set seen before", 1, ["a", "ab", "a"], [GO, RECOVER, STOP]],
  ["killed attempts", 1, ["a", KILLED, KILLED, "a", KILLED, "a"], [GO, GO, GO, RECOVER, RECOVER, STOP]],
  ["the same failures in the next step", 1, ["a", "a", "", "a", "a"], [GO, RECOVER, DONE, GO, RECOVER]],
])("%s, with a patience of %d", (_, patience, attempts, verdicts) => {
  const run = startedRun({ patience });
  expect(attempts.map((names) => run.attempt(names))).toEqual(verdicts);
});

describe.each([
  ["attempts", 2],
  ["tokens", 2000],
  ["time", 2 * HOUR],
])("a budget of %s", (measure, limit) => {
  const COST = { tokens: 1000, hours: 1 };

  test("stops a run that makes progress, and is granted again in full however long the decision took", () => {
    const run = startedRun({ budget: { [measure]: limit } });
    expect(["abcd", "abc"].map((names) => run.attempt(names, COST))).toEqual([GO, `stop: ${measure}`]);
    run.decide(1, { hours: 100 });
    run.resume();
    expect(["ab", "a"].map((names) => run.attempt(names, COST))).toEqual([GO, `stop: ${measure}`]);
  });

  test("does not stop a run whose last step has just passed", () => {
    const run = startedRun({ budget: { [measure]: limit } });
    expect([run.attempt("", COST), run.attempt("", COST)]).toEqual([DONE, DONE]);
  });
});

test("a resumed run has its patience back, and still knows the failures that it has seen", () => {
  const run = startedRun({ patience: 1 });
  expect(["a", "a", "a"].map((names) => run.attempt(names))).toEqual([GO, RECOVER, STOP]);
  run.decide(1);
  run.resume();
  expect(["a", "a"].map((names) => run.attempt(names))).toEqual([RECOVER, STOP]);
});

test.each([
  [1, "owner", "decided", "running"],
  [2, "owner", "taken-over", "taken-over"],
  [3, "owner", "abandoned", "abandoned"],
  [4, "owner", "stopped", "stopped"],
  [1, "executor", "stopped", "stopped"],
])("option %d, chosen by the %s, leaves a run %s, and resuming leaves it %s", (option, name, decided, resumed) => {
  const run = startedRun();
  expect([run.decide(option, { name }), run.resume()]).toEqual([decided, resumed]);
});
