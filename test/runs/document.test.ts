import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { buildContext } from "../../src/cli/context.ts";
import { createEvent } from "../../src/ledger/create.ts";
import { openLedger } from "../../src/ledger/ledger.ts";
import { importEvents } from "../../src/ledger/write.ts";
import { failingAfter } from "../../src/runs/document/attempts.ts";
import { judgeAttempts, reasonToStop } from "../../src/runs/policy.ts";
import { refuseAdvice } from "../../src/runs/question.ts";
import { applyRunEvent, currentStep, replayRun } from "../../src/runs/state.ts";
import { team } from "../kit/team.ts";
import { headings, SECTIONS } from "./story.ts";

const SEED = 20260304;
const words = (text) => text.split(/\s+/).filter(Boolean).length;

const shape = fc.record({
  steps: fc.integer({ min: 1, max: 60 }),
  attempts: fc.integer({ min: 1, max: 40 }),
  failing: fc.integer({ min: 1, max: 200 }),
  uncheckedEvery: fc.integer({ min: 2, max: 9 }),
  nameWords: fc.integer({ min: 1, max: 30 }),
  suites: fc.integer({ min: 1, max: 50 }),
  risks: fc.integer({ min: 0, max: 20 }),
  asks: fc.boolean(),
  ending: fc.constantFrom("failed", "build", "crash", "timeout", "unknown"),
});
const SHAPES = fc.sample(shape, { seed: SEED, numRuns: 20 });
Object.assign(SHAPES[0], { attempts: 500, failing: 600, nameWords: 1, asks: false });
Object.assign(SHAPES[1], { attempts: 12, failing: 2000, steps: 60, nameWords: 30 });

/** Writes the events of a run of this shape, ending it as the policy says. What its agent supplied reads AGENT. */
async function generate(place, id, shape) {
  const quiet = { say() {}, warn() {} };
  const start = { words: [], directory: place.directory, environment: { ...place.env, BATON_SIGNING: "off" } };
  const ledger = await openLedger(buildContext(start, {}, quiet));
  const commit = await place.git("rev-parse", "HEAD");
  const entries = [];
  let run = null;
  async function write(type, verbatim) {
    const entry = await createEvent(ledger.context, {
      type: `run.${type}`,
      subject: `run:${id}`,
      actor: "actor:agent:codex",
      seen: entries.slice(-1),
      payload: {},
      verbatim,
    });
    entries.push(entry);
    if (run) applyRunEvent(run, entry);
    else run = replayRun(id, entries);
    return entry.id;
  }
  const long = (lead) => `${lead} ${"and a good many more words ".repeat(10)}`;
  const steps = Array.from({ length: shape.steps }, (_, index) => ({
    id: `s${index + 1}`,
    title: long("Move"),
    ...((index + 1) % shape.uncheckedEvery > 0 || index === shape.steps - 1
      ? { check: long("make"), not_covered: long("retries") }
      : {}),
  }));
  const budget = { attempts: shape.steps - 1 + shape.attempts, tokens: 9e9, time: 9e9 };
  await write("start", {
    plan: { title: long("Extract"), budget, patience: 3, trace: "https://example.com/t", steps },
    base: commit,
    base_branch: "work",
  });
  const names = Array.from(
    { length: shape.failing },
    (_, index) => `suite ${index % shape.suites} > ${"case ".repeat(shape.nameWords)}${index}`,
  );
  for (let count = 0; !reasonToStop(run); ) {
    const step = currentStep(run);
    const attempt = await write("attempt", {
      step: step.id,
      approach: "AGENT",
      hypothesis: "AGENT",
      tokens: 1000,
      snapshot: commit,
      lines: 9,
      novelty: 50,
    });
    const isStuck = step.id === `s${shape.steps}`;
    const outcome = !isStuck
      ? step.check
        ? "passed"
        : "unchecked"
      : ++count === shape.attempts
        ? shape.ending
        : "failed";
    const failing = !isStuck
      ? []
      : outcome === "failed"
        ? names.slice(0, Math.max(1, names.length - count + 1))
        : [`the check of ${step.id}`];
    await write("result", {
      attempt,
      outcome,
      failing,
      formats: [],
      cause: long("error"),
      exit_code: 1,
      duration: 5,
      output: "",
      ...(!isStuck && { finished: { commit, paths: [] } }),
    });
  }
  for (let index = 0; index < shape.risks; index++) await write("risk", { text: `AGENT${index}` });
  const options = ["AGENT1", "AGENT2"].map((label) => ({ label, consequence: "AGENT" }));
  const work = { snapshot: commit, ref: `refs/baton/snapshots/${commit}`, lines: 9, paths: ["a"] };
  await write("stop", {
    reason: reasonToStop(run),
    work,
    ...(shape.asks && { question: { text: "AGENT?", options } }),
  });
  await write("disposition", { disposition: "preserve" });
  await importEvents(ledger, entries);
  return run;
}

test("twenty runs of different shapes each give a short document that begins with the reason and the decision", async () => {
  const { coordinator } = await team();
  for (const [index, shape] of SHAPES.entries()) {
    const run = await generate(coordinator, `r-${index}`, shape);
    const document = await coordinator.ok("run", "show", run.id, "--offline");
    const lines = document.split("\n");
    expect(headings(document)).toEqual(SECTIONS);
    expect(lines.slice(2, 12).join("\n")).toMatch(
      /^Baton stopped the run because .*\n(.+\n)*\n## Decision needed\n\n.*\?\n\n1\. .*\n2\. /,
    );
    for (const part of [`run decide ${run.id}`, `run restore ${run.id}`, "**preserved**", `| ${run.attempts.length} |`])
      expect(document).toContain(part);
    expect(document).toMatch(/Failing after attempt \d+: .*suite|could not count the failing tests/);
    expect(lines.at(-1)).toBe("Trace: https://example.com/t");
    expect(words(document.replace(/\S*AGENT\S*/g, ""))).toBeLessThanOrEqual(500);
    expect(lines.length).toBeLessThanOrEqual(70);
  }
  const full = await coordinator.ok("run", "show", "r-1", "--full", "--offline");
  expect(full.match(/`suite \d+ >/g).length).toBeGreaterThan(1980);
});

describe("the rules", () => {
  test("an attempt makes progress unless its failing set contains all of an earlier one", () => {
    fc.assert(
      fc.property(
        fc.array(fc.uniqueArray(fc.constantFrom(..."abcde"), { minLength: 1 }), { maxLength: 12 }),
        (sets) => {
          const judged = judgeAttempts(
            sets.map((failing) => ({ resumeCount: 0, result: { failing } })),
            99,
          );
          const expected = sets.map(
            (set, index) => !sets.slice(0, index).some((earlier) => earlier.every((name) => set.includes(name))),
          );
          expect(judged.map(({ progress }) => progress)).toEqual(expected);
        },
      ),
      { seed: SEED },
    );
  });

  test.each([
    "I recommend making it strict",
    "I'd go with the first",
    "Yes (preferred): one line",
    "Recommended: revert",
    "No: this is the best option",
    "We should revert. Agreed?",
    "My suggestion is to revert",
    "I strongly suggest A",
    "A: safe, and it is recommended.",
  ])('"%s" recommends', (text) => expect(() => refuseAdvice("--option", text)).toThrow("recommends"));

  test.each([
    "Should we keep the lowercase name?",
    "Should we use the recommended TLS settings?",
    "Do we prefer the header to the cookie?",
    "Yes: prefer the canonical name, and 6 callers change",
    "No: the recommendation service loses its cache",
    "What is the best way to store it?",
    "Retry: best effort, so some are lost",
  ])('"%s" does not', (text) => expect(() => refuseAdvice("--option", text)).not.toThrow());
});

test("an attempt that stopped to ask is not called a pass", () => {
  const asked = (lines, exit_code) => ({
    event: { payload: { lines } },
    result: { outcome: "unknown", refused: true, cause: "the agent stopped for an answer", exit_code },
  });
  expect([asked(0, 0), asked(3, 0), asked(3, undefined)].map((attempt) => failingAfter(attempt, []))).toEqual([
    "— (it only asked)",
    "0 (it stopped to ask)",
    "no check (it stopped to ask)",
  ]);
});
