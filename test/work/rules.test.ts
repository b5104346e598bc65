import { describe, expect, test } from "bun:test";
import { trackAgentFailures } from "../../src/tasks/work/agent/failures.ts";
import { parseReport } from "../../src/tasks/work/attempt/report-file.ts";
import { inWorkOrder } from "../../src/tasks/work/order.ts";

test("a lot orders beans of equal rank in place of their age, and never outranks a priority", () => {
  const beans = Object.entries({ old: "normal", new: "normal", high: "high" }).map(([id, priority], at) => ({
    relay: { id, assignment: { at, payload: { links: { priority } } } },
  }));
  const order = (lot) => inWorkOrder(beans, [], lot).map(({ relay }) => relay.id);
  const lots = [0.5, 0.1, 0.9];
  expect(order()).toEqual(["high", "old", "new"]);
  expect(order(() => lots.shift())).toEqual(["high", "new", "old"]);
});

test.each([
  ["Approach: Moved it\r\nExplain: It was wrong\r\n", { approach: "Moved it", explain: "It was wrong" }],
  [
    "```text\n- **Approach**: Moved it,\n  twice\n## blocked: No key\n```",
    { approach: "Moved it, twice", blocked: "No key" },
  ],
  ["Approach: x\nExplain: N/A\nBlocked: none.\nRefused:\nQuestion: No", { approach: "x" }],
  ["I fixed the offset: it was inclusive.", { approach: "I fixed the offset: it was inclusive." }],
  ["Question: Which?\n1. Option 1: A: so\nOption: B: not so", { question: "Which?", options: ["A: so", "B: not so"] }],
])("a report is read as a model writes it: %j", (text, expected) => {
  expect(parseReport(text)).toEqual({ options: [], ...expected });
});

describe("an agent that fails and changes nothing", () => {
  /** One agent at a time fails on each of ten beans that it may start, until it is given up. */
  function failAlways(cause, secondsOfTry) {
    let now = 0;
    const failures = trackAgentFailures(() => now);
    const tried = [];
    while (!failures.hasGivenUp()) {
      const id = [..."abcdefghij"].find(failures.mayStart);
      if (id !== undefined) failures.recordStart(id);
      now += id === undefined ? 100 : secondsOfTry(tried.push(id)) * 1000;
      if (id !== undefined) expect(failures.recordFailure(id, cause)).toBe(false);
    }
    return { seconds: now / 1000, tries: tried.length, beans: new Set(tried).size };
  }

  test.each([
    "opencode exited 1: Invalid API key",
    "codex could not log in: 401 Unauthorized",
    "claude exited 1: Not logged in · Please run /login",
    "gemini exited 41: Please set an Auth method",
  ])("is given up within a minute, however slow it is to start, with few beans claimed: %s", (cause) => {
    for (const first of [0.1, 1, 5, 10, 12, 15, 16, 17, 20, 25, 30, 49]) {
      for (const slowdown of [1, 2]) {
        const { seconds, beans } = failAlways(cause, (number) => (number === 1 ? first : first * slowdown));
        expect(seconds).toBeWithin(15, 50.1);
        expect(beans).toBeLessThan(4);
      }
    }
    expect(failAlways(cause, () => 1).tries).toBeGreaterThan(3);
    expect(failAlways(cause, () => 90).tries).toBe(1);
  });

  test("gets 20 s and three tries for any other failure", () => {
    expect(failAlways("claude exited 1: Overloaded", () => 1).seconds).toBeWithin(20, 40);
    expect(failAlways("claude was ended after 30m", () => 1800).tries).toBe(3);
  });

  test("is not given up for a refused login once a try has worked, or its bean has ended", () => {
    for (const clear of [(failures) => failures.recordWork("b", 5), (failures) => failures.forget("a")]) {
      let now = 0;
      const failures = trackAgentFailures(() => now);
      failures.recordFailure("a", "401");
      now = 600_000;
      expect(failures.mayStart("c")).toBe(false);
      clear(failures);
      expect([failures.hasGivenUp(), failures.mayStart("c")]).toEqual([false, true]);
    }
  });

  test("is charged to the bean only once it has worked on another that it began later", () => {
    let now = 10;
    const failures = trackAgentFailures(() => now);
    failures.recordFailure("a", "crashed");
    now = 5000;
    failures.recordWork("earlier", 5);
    expect([failures.recordFailure("a", "crashed"), failures.cause()]).toEqual([false, "crashed"]);
    failures.recordWork("later", 20);
    expect([failures.recordFailure("a", "crashed"), failures.cause()]).toEqual([true, undefined]);
  });
});
