import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { basename } from "node:path";
import fc from "fast-check";
import { checkForm } from "../../src/forms/check.ts";
import { formMarkdown } from "../../src/forms/write.ts";
import { BINARY, machine } from "../kit/sandbox.ts";
import { CHECK, claimed, newBean, pushFix, team } from "../kit/team.ts";

const none = (...names) => names.map((name) => `${name}: none\n`).join("");
const BRIEF = `Task Type: change\nGoal: Retry failed uploads\n${none("Scope", "Out of Scope", "Context", "Constraints", "Acceptance Criteria", "Risks/Assumptions", "Required Tests")}`;
const CHECKPOINT = "Status: in_progress\nProgress: Read it\nDecisions: none\nNext: Mend it\n";
const FORMS = {
  "task-brief": BRIEF,
  checkpoint: CHECKPOINT,
  completion: none(
    "Summary",
    "Files Touched",
    "Tests Written/Updated",
    "Tests Run",
    "Behavior Changes",
    "Risks/Tradeoffs",
    "Follow-ups",
  ),
  "review-verdict": `Verdict: pass\n${none("Blockers", "Non-blockers", "Tags")}`,
  "test-verdict": `Verdict: pass\n${none("Evidence", "Coverage", "Env/Scope")}`,
};

function check(type, text, name = "stdin") {
  return checkForm(type, { text, name });
}

function problemsIn(type, text) {
  try {
    check(type, text);
    return [];
  } catch (error) {
    return error.facts.problems.map(({ line, message }) => `${line}: ${message}`);
  }
}

function save(place, type, text, ...flags) {
  return place.run([BINARY, "form", "save", type, "-", ...flags], text);
}

describe("reading", () => {
  const VALUES = { Status: "in_progress", Progress: "- a.ts: read\n- b.ts: #12", Decisions: "none", Next: "Mend it" };

  test.each([
    ["plain", "next: Mend it\nSTATUS: In Progress\nProgress:\n- a.ts: read\n- b.ts: #12\nDecisions: none\n"],
    [
      "a list",
      "Checkpoint\n\n• Status: in_progress\n• Progress (what changed):\n  - a.ts: read\n  - b.ts: #12\n• Decisions (why): none\n• Next: Mend it",
    ],
    [
      "bold",
      "**Status:** `in_progress`\r\n\r\n**Progress**:\r\n- a.ts: read\r\n- b.ts: #12\r\n\r\n- **Decisions:** none\r\n**Next:** Mend it\r\n",
    ],
    [
      "headings",
      "# Checkpoint\n## Status\nin_progress\n## Progress\n\n- a.ts: read\n- b.ts: #12\n\n## Decisions\nnone\n## Next\nMend it\n",
    ],
    [
      "a fenced block",
      "```\nStatus: in_progress\nProgress:\n- a.ts: read\n- b.ts: #12\nDecisions: none\nNext: Mend it\n```\n",
    ],
    ["JSON", '{"status": "in_progress", "progress": ["a.ts: read", "b.ts: #12"], "decisions": [], "next": "Mend it"}'],
    [
      "YAML",
      'status: in_progress\nprogress:\n  - "a.ts: read"\n  - "b.ts: #12"\ndecisions: none\nnext: |\n  Mend it\n',
    ],
  ])("takes %s", (name, text) => {
    expect(check("checkpoint", text, name === "YAML" ? "a.yml" : "stdin").values).toEqual(VALUES);
  });

  test.each([
    ["|", "x\ny"],
    [">-", "x y"],
  ])("takes a YAML block, %s, beside a value with a # in it", (sign, Progress) => {
    const text = `status: in_progress\nprogress: ${sign}\n  x\n  y\ndecisions: see PR #4 first\nnext: n\n`;
    expect(check("checkpoint", text).values).toMatchObject({ Progress, Decisions: "see PR #4 first" });
  });

  test("leaves an item that begins with a field's name in its list", () => {
    for (const Evidence of ["- bun test\n- Coverage: 93%\n- lint ok", "- Coverage: 93%"]) {
      const text = `Verdict: pass\nEvidence:\n${Evidence}\nCoverage: a.ts\nEnv/Scope: CI\n`;
      expect(check("test-verdict", text).values).toMatchObject({ Evidence, Coverage: "a.ts" });
    }
  });

  test("refuses a sign-off under a closing rule, and keeps a rule in a code block", () => {
    const headed = CHECKPOINT.replace(/^(.*): /gm, "## $1\n");
    expect(problemsIn("checkpoint", `${headed}---\nLet me know!\n`)).toEqual([
      '10: prose outside the form: "Let me know!"',
    ]);
    expect(check("checkpoint", `${headed}~~~\n---\na\n~~~\n`).values.Next).toBe("Mend it\n~~~\n---\na\n~~~");
  });

  test("refuses a key that JSON gives twice", () => {
    const json = '{"status": "in_progress", "progress": "a",\n"progress": "b", "decisions": "c", "next": "d"}';
    expect(problemsIn("checkpoint", json)).toEqual(['2: "progress" is given twice; it is also on line 1']);
  });

  test("warns of a pass that names failures", () => {
    const warnings = (failures) => check("test-verdict", `${FORMS["test-verdict"]}Failures: ${failures}\n`).warnings;
    expect(["3 tests fail", "0", "None."].map((failures) => warnings(failures).length)).toEqual([1, 0, 0]);
  });

  test("names each line at fault", () => {
    expect(
      problemsIn(
        "checkpoint",
        "Here it is!\n\nStatus: done\nMood: good\nProgress:\nNext: a\nNext: b\n\nHope that helps.",
      ),
    ).toEqual([
      '1: prose outside the form: "Here it is!"',
      '3: Status is "done", and must be one of in_progress, blocked',
      '4: "Mood" is not a field of a Checkpoint',
      "5: Progress is empty; write none if there is nothing to say",
      "7: Next is given twice; it is also on line 6",
      '9: prose outside the form: "Hope that helps."',
      "9: Decisions is missing",
    ]);
  });

  test.each([
    ["task-brief", "change", "design", "Proposed Design"],
    ["task-brief", "change", "review", "Review Context"],
    ["task-brief", "change", "program", "Approval"],
    ["checkpoint", "in_progress", "blocked", "Blockers / Questions"],
    ["test-verdict", "pass", "fail", "Failures"],
  ])("in a %s, %s to %s calls for %s", (type, from, to, field) => {
    expect(problemsIn(type, FORMS[type])).toEqual([]);
    expect(problemsIn(type, FORMS[type].replace(from, to))).toEqual([expect.stringContaining(`${field} is missing`)]);
  });

  test("a saved form reads back the same, whatever its values say", () => {
    const line = fc.constantFrom(
      "a",
      "Next: b",
      "- Status: blocked",
      "## Next",
      "",
      "  deep",
      "- x: [y]",
      '"q"',
      "| t |",
      "---",
      "{",
      "k: |",
    );
    const value = fc
      .array(line, { minLength: 1, maxLength: 5 })
      .map((lines) => lines.join("\n").trim())
      .filter(Boolean);
    fc.assert(
      fc.property(value, value, (Progress, Next) => {
        const values = { Status: "in_progress", Progress, Decisions: "none", Next };
        expect(check("checkpoint", formMarkdown("checkpoint", values, { top: "/nowhere" })).values).toEqual(values);
      }),
      { seed: 5, numRuns: 500 },
    );
  });
});

describe("a blocker", () => {
  const verdict = (call, blockers) => `Verdict: ${call}\nBlockers:\n${blockers}\nNon-blockers: A typo\nTags: quality\n`;
  const TABLE = "| Issue | Evidence | Impact | Alternative |\n|---|---|---|---|";
  const WHOLE = "- SQL injection\n  - Evidence: db.ts:4\n  - Impact: data loss\n  - Alternative: bind it";

  test.each([
    WHOLE,
    "1. SQL injection. **Evidence:** db.ts:4 **Impact:** data loss **Alternative:** bind it",
    "- Evidence: db.ts:4\n- Impact: data loss\n- Alternative: bind it",
    "SQL injection\nEvidence: db.ts:4\nImpact: data loss\nAlternative: bind it",
    WHOLE.replace("Evidence:", "Evidence (a.ts:3):"),
    `${TABLE}\n| SQL injection | a.ts: 4 | data loss | bind it |`,
    "**B1: SQLi**\n- File: a.ts\n- Evidence: a\n- Impact: b\n- Alternative: c\n\n**B2: XSS**\nEvidence: a\nImpact: b\nAlternative: c",
  ])("with all three parts stands: %j", (blocker) => {
    expect(check("review-verdict", verdict("fail", blocker)).warnings).toEqual([]);
    expect(problemsIn("review-verdict", verdict("pass", blocker))).toEqual([
      "1: Verdict is pass, but a blocker stands",
    ]);
  });

  test("is told from the next by its row or its bold title", () => {
    const rows = `${TABLE}\n| SQL injection | db.ts:4 | data loss | bind it |\n| Slow | 9 s | waits | |`;
    const { values, warnings } = check("review-verdict", verdict("fail", rows));
    expect([values.Blockers, warnings]).toEqual([WHOLE, [expect.stringContaining('"Slow" has no Alternative')]]);
    const titles = "**1. SQLi**\n- Evidence: a\n- Impact: b\n- Alternative: c\n**2. Slow**\n- Evidence: 9 s";
    const bold = `**Verdict:** fail\n**Blockers:**\n${titles}\n**Non-blockers:** none\n**Tags:** perf`;
    expect(check("review-verdict", bold).warnings).toEqual([expect.stringContaining('Slow**" has no Impact')]);
  });

  test("is not made of `None found.`", () => {
    const { values, warnings } = check("review-verdict", verdict("pass", "None found."));
    expect([values["Non-blockers"], warnings]).toEqual(["A typo", []]);
  });

  test("under a pass gets a hint of its own", () => {
    expect(() => check("review-verdict", verdict("pass", WHOLE))).toThrow(
      expect.objectContaining({ hint: "make the Verdict fail, or move what does not block to Non-blockers" }),
    );
  });

  test("with no Alternative needs confirmation", () => {
    const weak = "- Slow\n  - Evidence: 9 s\n  - Impact: waits\n  - Alternative:";
    const { values, warnings } = check("review-verdict", verdict("fail", `${weak}\n${WHOLE}`));
    expect(values.Blockers).toBe(WHOLE);
    expect(values["Non-blockers"]).toStartWith("- A typo\n- needs confirmation: Slow\n");
    expect(warnings).toEqual([expect.stringContaining('"Slow" has no Alternative')]);
    expect(check("review-verdict", verdict("fail", weak)).warnings.at(-1)).toContain("no blocker stands");
    const json = {
      verdict: "pass",
      blockers: [{ title: "Slow", evidence: "9 s", impact: "waits" }],
      non_blockers: [],
      tags: [],
    };
    expect(check("review-verdict", JSON.stringify(json)).values.Blockers).toBe("none");
  });
});

describe.concurrent("saving", () => {
  test("gives all five the source's names, and keeps what it replaces", async () => {
    const agent = machine().with({ BATON_SESSION_ID: "s1" });
    const paths = [];
    for (const [type, text] of Object.entries(FORMS)) {
      expect((await agent.run([BINARY, "form", "check", type], await agent.ok("form", "new", type))).code).toBe(1);
      paths.push((await save(agent, type, text)).stdout.trim());
    }
    const folder = `${agent.home}/logs/baton/handoffs/s1`;
    expect(paths).toEqual(
      ["", "-checkpoint-1", "-completion", "-review", "-test"].map((end) => `${folder}/retry-failed-uploads${end}.md`),
    );
    await save(agent, "checkpoint", CHECKPOINT.toLowerCase().replace("read it", "Read it").replace("mend", "Mend"));
    await save(agent, "completion", FORMS.completion);
    expect(readdirSync(folder)).toHaveLength(5);
    await save(agent, "completion", FORMS.completion.replace("none", "All done"));
    expect(agent.read(`${folder}/retry-failed-uploads-completion.earlier-1.md`)).toContain("- Summary: none");
    expect(await agent.ok("form", "show", "retry-failed-uploads", "--type", "completion")).toContain(
      "- Summary: All done",
    );

    await save(agent, "task-brief", BRIEF, "--cycle", "d0");
    expect(basename((await save(agent, "test-verdict", FORMS["test-verdict"], "--cycle", "i1")).stdout)).toBe(
      "retry-failed-uploads-i1-test.md\n",
    );
    await save(agent, "checkpoint", CHECKPOINT, "--session", "s2", "--slug", "other");
    expect((await agent.json("form", "list", "--type", "checkpoint")).forms.map(({ session }) => session)).toEqual([
      "s1",
      "s2",
    ]);
  });

  test("keeps each task's forms apart in one session", async () => {
    const { coordinator } = await team();
    const place = coordinator.with({ BATON_FORMS_DIR: "../forms" });
    const [first, second] = [await newBean(place), await newBean(place)];
    const nameOf = async (type, text, ...flags) =>
      basename((await place.run(["baton", "form", "save", type, ...flags], text)).stdout.trim());
    const brief = (goal, ...flags) => nameOf("task-brief", BRIEF.replace("Retry failed uploads", goal), ...flags);
    expect([
      await brief("Retry uploads", "--bean", first),
      await brief("Count stock", "--bean", second),
      await nameOf("review-verdict", FORMS["review-verdict"], "--bean", first),
      await brief("Count stock?"),
      await brief("Retry uploads"),
    ]).toEqual([
      "retry-uploads.md",
      "count-stock.md",
      "retry-uploads-review.md",
      "count-stock-2.md",
      "retry-uploads.md",
    ]);
  });

  test("numbers 20 parallel checkpoints 1 to 20", async () => {
    const agent = machine();
    mkdirSync(`${agent.home}/logs/opencode-harness`, { recursive: true });
    const numbers = [...Array(20).keys()].map((n) => n + 1);
    const saved = await Promise.all(
      numbers.map((n) => save(agent, "checkpoint", CHECKPOINT.replace("Read", `Read ${n}`), "--slug", "a")),
    );
    const expected = numbers.map((n) => `${agent.home}/logs/opencode-harness/handoffs/default/a-checkpoint-${n}.md\n`);
    expect(saved.map(({ stdout }) => stdout).sort()).toEqual(expected.sort());
  });

  test("never leads out of the root", async () => {
    const agent = machine().with({ BATON_FORMS_DIR: "forms" });
    mkdirSync(agent.path("forms"));
    symlinkSync(agent.home, agent.path("forms/linked"));
    for (const flags of [
      ["--slug", "../x"],
      ["--session", ".."],
      ["--cycle", "a/b"],
      ["--session", "linked"],
    ]) {
      expect((await save(agent, "task-brief", BRIEF, ...flags)).code).toBeGreaterThan(0);
    }
    expect(await agent.sh("find ~ -name '*.md'")).toBe("");
  });

  test("passes a program's approval down, and no more than it has", async () => {
    const agent = machine();
    const program = (approval) =>
      `${BRIEF.replace("change", "program").replace("Retry failed", "All")}Approval: ${approval}\n`;
    const parent = (await save(agent, "task-brief", program("pending"))).stdout.trim();
    expect((await save(agent, "task-brief", `${BRIEF}Approval: granted\n`, "--parent", parent)).stderr).toContain(
      "still pending",
    );
    await save(agent, "task-brief", program("granted"));
    const stream = (await save(agent, "task-brief", BRIEF, "--parent", parent)).stdout.trim();
    expect([basename(stream), agent.read(stream).includes("- Approval: granted")]).toEqual([
      "retry-failed-uploads.md",
      true,
    ]);
  });

  test("a form filled from a relay is valid, and reaches another clone with its bean", async () => {
    const { coordinator, executor, id } = await claimed(["--check", CHECK, "--check", 'lint=test -z "$FAIL"']);
    const filled = (place, type) =>
      place.sh(`cat "$(baton form new ${type} --from ${id} | baton form save ${type} --bean ${id})"`);
    expect(await filled(executor, "task-brief")).toMatch(
      /Goal: Fix paging[\s\S]*Page 2 repeats[\s\S]*Required Tests:\n {2}- `grep/,
    );
    await executor.sh(`baton progress ${id} "Found it"; baton report ${id} blocked "No mirror"`);
    expect(await filled(executor, "checkpoint")).toMatch(
      /Status: blocked[\s\S]*Found it[\s\S]*Questions:\n {2}- No mirror/,
    );
    expect((await coordinator.json("form", "new", "test-verdict", "--from", id)).code).toBe("NOT_VERIFIED");
    await pushFix(executor);
    await executor.ok("ready", id);
    await coordinator.with({ FAIL: "1" }).baton("verify", id);
    expect(await filled(coordinator, "test-verdict")).toMatch(
      /Verdict: partial[\s\S]*`paging.txt`[\s\S]*Failures:\n {2}- lint/,
    );
    expect((await coordinator.json("form", "list", "--bean", id)).forms.map(({ path }) => path === null)).toEqual([
      true,
      true,
      false,
    ]);
  });
});
