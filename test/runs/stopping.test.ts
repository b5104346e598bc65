import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { BINARY } from "../kit/sandbox.ts";
import { everythingIn, follow, newBean, prebuilt, stateOf, team } from "../kit/team.ts";
import { headings, planOf, SECTIONS, started, TAP } from "./story.ts";

const SUITE = `import { describe, expect, test } from "bun:test";
import { parse } from "./token.js";
test("round trip", () => expect(parse("session=a")).toBe("a"));
test("refresh", () => expect(parse("session=b")).toBe("b"));
describe("cookie matrix", () => {
  for (let n = 1; n <= 7; n++) test("case " + n, () => expect(parse("session=" + n)).toBe(String(n)));
});
test("canonical", () => expect(parse("Session=a")).toBe("a"));
test("canonical, empty", () => expect(parse("Session=")).toBe(""));
`;
const parser = (...body) => `export function parse(header) {\n${body.join("\n")}\n}\n`;
const STRICT = 'return header.startsWith("Session=") ? header.slice(8) : null;';

describe.concurrent("a run that stops", () => {
  test("two certified steps, then 9, 11, 9 and 9 failing tests, one recovery, and a document of what was measured", async () => {
    const check = `${process.execPath} test`;
    const plan = `title: auth extraction
budget: { attempts: 20, tokens: 600000, time: 6h }
trace: https://example.com/traces/4471
steps:
  - { id: s01, title: Name the parser, check: "${check}", not_covered: "the admin router" }
  - { id: s02, title: Add its notes, check: "${check}" }
  - { id: s03, title: Update the guide }
  - { id: s04, title: Match the new package, check: "${check}" }
`;
    const { agent, id, remote } = await started(plan, {
      "token.test.js": SUITE,
      "token.js": parser("return header.slice(8);"),
    });
    const base = await agent.git("rev-parse", "--short=7", "HEAD");
    let minute = 0;
    async function attempt(file, content, approach, ...flags) {
      agent.write(file, content);
      minute += 20;
      const now = new Date(Date.parse(agent.env.BATON_NOW) + minute * 60_000).toISOString();
      const result = await agent
        .with({ BATON_NOW: now })
        .json("run", "attempt", id, "--approach", approach, "--tokens", "50000", ...flags);
      return `${result.verdict} ${result.exit} ${result.failing.length}`;
    }
    expect([
      await attempt("token.js", parser("// named", "return header.slice(8);"), "name it"),
      await attempt("NOTES", "notes\n", "write notes"),
      await attempt("GUIDE", "guide\n", "write the guide"),
      await attempt("token.js", parser(STRICT), "pass the matcher through"),
      await attempt("token.js", parser("return null;"), "normalise | early"),
      await attempt(
        "token.js",
        parser("// lookup", STRICT),
        "look up inside",
        "--hypothesis",
        "The tests want the lowercase name",
      ),
      await attempt("token.js", parser("// lookup", "// both", STRICT), "accept both names"),
      await attempt("token.js", parser(STRICT), "split the step"),
    ]).toEqual([
      "certified 0 0",
      "certified 0 0",
      "unchecked 0 0",
      "continue 5 9",
      "continue 5 11",
      "continue 5 9",
      "recover 5 9",
      "stop 3 9",
    ]);

    await agent.ok("run", "risk", id, "Reflection calls the parser\n## Cost");
    const document = await agent.ok(
      "run",
      "stop",
      id,
      "--question",
      "Keep the lowercase name?",
      "--option",
      "Yes: six callers change",
      "--option",
      "No: two jobs break",
      "--why",
      "It is about live traffic",
    );
    const [tip, certified] = await Promise.all(
      ["", "~"].map((back) => remote.git("rev-parse", "--short=7", `agent/${id}${back}`)),
    );
    expect(headings(document)).toEqual(SECTIONS);
    expect(document.split("\n").slice(0, 11)).toEqual([
      `**${id} — auth extraction — STOPPED at step s04, attempt 8**`,
      "",
      "Baton stopped the run because its last attempts, and one recovery, did no better than an earlier one.",
      "**The same tests failed** in attempts 6–8, with the same messages, though the files changed.",
      "",
      "## Decision needed",
      "",
      "Keep the lowercase name?",
      "",
      "1. **Yes:** six callers change",
      "2. **No:** two jobs break",
    ]);
    for (const part of [
      `Base: \`${base}\` of \`work\`, taken at 2026-03-04T05:06:07Z. Stopped at 2026-03-04T07:46:07Z.`,
      `Certified work: s01–s02. The check of s02 passed at \`${certified}\``,
      `up to \`${tip}\``,
      "without a check, and not certified: s03.",
      "3 changed lines in 1 file, **preserved**",
      "which touches no test file:\n\n- `token.js` +1 −2",
      `-return header.slice(8);\n+${STRICT}\n`,
      '> refresh`, in attempt 8 (it failed in attempts 4–8):\n\n```text\nerror: expect(received).toBe(expected)\nExpected: "b"\nReceived: null',
      "| 4 | pass the matcher through | 9 | — |",
      "| 5 | normalise \\| early | 11 (2 new, 0 resolved) | 33% new |",
      "| 6 | look up inside | 9 (same set as 4) | 50% new |",
      "| 7 | accept both names | 9 (same set as 4) | 20% new |",
      "| 8 | recovery: split the step | 9 (same set as 4) | narrower |",
      "`token.test.js > round trip`",
      "A lead from attempt 6, not a finding: The tests want the lowercase name",
      "Steps with no check: s03.",
      "s01: the admin router",
      "400,000 tokens of 600,000, 2h40m wall clock of 6h00m, 8 attempts of 20.",
    ]) {
      expect(document).toContain(part);
    }
    expect(document).toEndWith("Trace: https://example.com/traces/4471");
    expect(await agent.git("status", "--porcelain")).toBe("?? plan.yml");
    expect(await agent.json("run", "attempt", id, "--approach", "again")).toMatchObject({
      code: "RUN_STATE",
      verdict: "stop",
    });
  });

  // test/rules/stopping.test.ts has the other sequences.
  test("a recovery that passes ends it, with a clean tree on its branch", async () => {
    const { agent, id, verdicts } = await started({ patience: 1 });
    expect(await verdicts("ab", "ab", "")).toEqual(["continue", "recover", "certified"]);
    expect(await agent.git("status", "--porcelain", "--branch")).toBe(`## agent/${id}\n?? plan.yml`);
  });

  test("a stop from another clone ends the attempts, and a run that has gone quiet is in the status", async () => {
    const { id, attempt, clone } = await started();
    await attempt("ab");
    const dana = (await clone()).with({ BATON_NOW: "2026-03-04T08:40:00Z" });
    expect(await dana.ok("status")).toContain(`baton run stop ${id}`);
    expect(await dana.ok("run", "stop", id)).toMatch(/\*\*preserved\*\*.*in any clone/s);
    expect(await attempt("")).toMatchObject({ code: "RUN_STATE" });
  });

  test("a second stop still names work that was not restored, and says when the remote lacks it", async () => {
    const { agent, id } = await started();
    agent.write(".env", `TOKEN=ghp_${"a1B2".repeat(9)}\n`);
    const { stop } = await agent.json(
      "run",
      "stop",
      id,
      "--question",
      "Which?",
      "--option",
      "A: x",
      "--option",
      "B: y",
    );
    await agent.sh(`baton run decide ${id} --option 2; baton run resume ${id}`);
    const document = await agent.ok("run", "stop", id);
    for (const part of [stop.ref, "That ref is not on the remote", "It asked before: Which? The answer was: B."])
      expect(document).toContain(part);
  });

  test.each([
    ["attempts", 2],
    ["tokens", "2k"],
    ["time", "1h"],
  ])("the budget of %s stops it, with the option to go on", async (name, limit) => {
    const { agent, id, attempt } = await started({ budget: { [name]: limit } });
    expect((await attempt("abc", "--tokens", "1000")).verdict).toBe("continue");
    agent.env.BATON_NOW = "2026-03-04T06:06:07Z";
    const stopped = await attempt("ab", "--tokens", "1000");
    expect([stopped.exit, headings(stopped.document)]).toEqual([3, SECTIONS]);
    expect(stopped.document).toContain(`the budget of ${name} was spent`);
    expect(stopped.document).toMatch(
      /1\. \*\*Go on:.*2 attempts, 2,000 tokens, 1h00m.*\n2\. \*\*Take over:.*\n3\. \*\*Abandon:/,
    );
    // test/rules/stopping.test.ts grants each budget again. Only that of time depends on the clock of these commands.
    if (name !== "time") return;
    agent.env.BATON_NOW = "2026-03-09T00:00:00Z";
    await agent.ok("run", "decide", id, "--option", "1");
    await agent.ok("run", "resume", id);
    expect((await attempt("a", "--tokens", "1000")).verdict).toBe("continue");
  });

  test.each([
    [
      "echo 'src/a.ts(3,1): error TS2304: Cannot find name x.'; exit 2",
      "build",
      /failed to compile or import.*text\nsrc\/a.ts\(3,1\)/s,
    ],
    ["kill -SEGV $$", "crash", /check crashed.*printed nothing/s],
    ["echo Indexing; sleep 60", "timeout", /ran out of time.*text\nIndexing\n\[still running: sleep 60\]/s],
    ["no-such-runner", "unknown", /did not find a command.*text\n.*no-such-runner.*not found/s],
    ["echo nope; exit 1", "unknown", /not recognised.*text\nnope\n/s],
  ])("`%s` is reported as what it is", async (check, outcome, words) => {
    const step = { check: '. "$HOME/check.sh"', timeout: outcome === "timeout" ? "1s" : "1m" };
    const { agent, attempt } = await started({ budget: { attempts: 1 }, steps: [step] });
    agent.write(`${agent.home}/check.sh`, check);
    expect(await attempt("")).toMatchObject({
      outcome,
      failing: ["the check of s1"],
      document: expect.stringMatching(words),
    });
  });

  test("names come from a file of results, unless it is that of the attempt before", async () => {
    const xml = `<testsuite><testcase name='adds'><failure/></testcase></testsuite>`;
    const { agent, attempt } = await started({
      steps: [{ check: `grep -q a failing.txt && echo "${xml}" > out.xml; test ! -s failing.txt` }],
    });
    expect((await attempt("a", "--results", "out.xml")).failing).toEqual(["adds"]);
    expect((await attempt("b", "--results", "out.xml")).outcome).toBe("unknown");
    expect((await attempt("")).verdict).toBe("certified");
    expect(await agent.git("ls-files", "out.xml", "plan.yml")).toBe("");
  });
});

describe.concurrent("the tree after a stop", () => {
  const stuck = () => prebuilt(["stuck"], getStuck);
  async function getStuck() {
    const story = await started({ steps: [{ check: TAP }, { check: TAP }] });
    story.agent.write("done.txt", "done\n");
    await story.attempt("");
    const certified = await stateOf(story.agent);
    await story.agent.sh(
      "echo own > own.txt; git add own.txt; git commit -qm 'Half of it'; echo staged > staged.txt; git add staged.txt; printf '\\0' > loose.bin; rm done.txt",
    );
    await story.attempt("ab");
    return { ...story, certified, stuck: await stateOf(story.agent) };
  }
  function stopped() {
    return prebuilt(["stuck, and stopped"], async () => {
      const story = await stuck();
      await story.agent.ok("run", "stop", story.id);
      return story;
    });
  }
  const restoreLine = (document) => /^- `baton run restore.*/m.exec(document)[0];

  test.each(["preserve", "discard", "leave"])(
    "is as the document says after %s, and its restore command works",
    async (disposition) => {
      const story = await stuck();
      const { agent, id } = story;
      const document = await agent.ok("run", "stop", id, "--disposition", disposition);
      expect(document).toContain(
        { preserve: "**preserved**", discard: "**discarded**", leave: "**left**" }[disposition],
      );
      expect(await stateOf(agent)).toBe(disposition === "leave" ? story.stuck : story.certified);
      const other = await story.clone();
      other.write("plan.yml", agent.read("plan.yml"));
      for (const place of [agent, other]) {
        await follow(place, restoreLine(document));
        expect(await stateOf(place)).toBe(disposition === "discard" ? story.certified : story.stuck);
      }
    },
  );

  test("another clone reads, decides and resumes after the working copy is deleted", async () => {
    const story = await stuck();
    const { agent, id, clone } = story;
    const plan = agent.read("plan.yml");
    await agent.ok("run", "stop", id, "--question", "Which?", "--option", "A: this", "--option", "B: that");
    expect(await agent.json("run", "decide", id, "--option", "1", "--as", "codex")).toMatchObject({
      code: "NOT_YOUR_ROLE",
    });
    rmSync(agent.directory, { recursive: true });

    const [dana, next] = [await clone("dana"), await clone("next", "--depth=1")];
    expect(await dana.ok("status")).toMatch(new RegExp(`STOPPED RUNS.*Which\\?.*baton run decide ${id}`, "s"));
    expect(await next.json("run", "resume", id)).toMatchObject({ code: "RUN_STATE" });
    expect(await dana.json("run", "decide", id, "--option", "3")).toMatchObject({ code: "USAGE" });
    await dana.ok("run", "decide", id, "--option", "2", "-m", "Mind the jobs");
    next.write("plan.yml", plan);
    expect(await next.ok("run", "resume", id, "--restore", "--as", "claude")).toContain("B: that (Mind the jobs)");
    expect(await stateOf(next)).toBe(story.stuck);
    next.write("failing.txt", "");
    expect(await next.json("run", "attempt", id, "--approach", "B", "--as", "claude")).toMatchObject({
      verdict: "certified",
      state: "finished",
      changed_vs_previous: "narrower",
    });
    expect(await story.remote.git("show", `agent/${id}:staged.txt`)).toBe("staged");
    expect((await dana.json("status")).runs).toEqual([]);
  });

  test("restoring overwrites nothing, and an abandoned run is not resumed", async () => {
    const { agent, id } = await stopped();
    agent.write("staged.txt", "mine\n");
    const before = await stateOf(agent);
    expect(await agent.json("run", "restore", id)).toMatchObject({ code: "LOCAL_CHANGES" });
    expect(await stateOf(agent)).toBe(before);
    await agent.ok("run", "decide", id, "--option", "3");
    expect(await agent.json("run", "resume", id)).toMatchObject({ error: `${id} was abandoned` });
  });

  test("the document says when the base has moved, and whether in the run's files", async () => {
    const { agent, id, clone } = await stopped();
    const other = await clone();
    const moved = async (file) => {
      await other.sh(`git switch -q work; echo x > ${file}; git add -A; git commit -qm More; git push -q`);
      return (await agent.ok("run", "show", id)).split("\n\n")[2];
    };
    expect(await moved("elsewhere.txt")).toMatch(/`work` has moved since: 1 commit.*in no file that this run touched/);
    expect(await moved("staged.txt")).toMatch(/2 commits.*in files that this run touched: `staged.txt`/);
  });
});

describe.concurrent("a run's surroundings", () => {
  test("one that is killed during an attempt keeps that attempt, and goes on", async () => {
    const { agent, id, attempt, root, clone } = await started({
      steps: [{ check: `if rm $HOME/../kill; then kill -9 $PPID; fi; ${TAP}` }],
    });
    await attempt("ab");
    await agent.sh(`touch ${root}/kill`);
    expect((await agent.run([BINARY, "run", "attempt", id, "--approach", "Killed", "--tokens", "7"])).code).toBe(137);
    expect((await (await clone()).json("run", "show", id)).attempts).toHaveLength(2);
    expect((await attempt("a")).verdict).toBe("continue");
    const { attempts, spent, document } = await agent.json("run", "show", id);
    expect([attempts.map(({ outcome }) => outcome), spent.tokens]).toEqual([["failed", null, "failed"], 7]);
    expect(document).toContain("| 2 | Killed | no result |");
    expect((await agent.json("check", "--ledger")).exit).toBe(0);
  });

  test("it goes on while the remote is away, and is delivered afterwards", async () => {
    const { agent, id, url, clone } = await started({ steps: [{}, { check: TAP }] });
    await agent.sh(`mv ${url} ${url}.away; echo a > failing.txt`);
    const { code, stderr } = await agent.baton("run", "attempt", id, "--approach", "x");
    expect([code, stderr]).toEqual([0, expect.stringContaining(`baton run deliver ${id}`)]);
    await agent.sh(`echo b > failing.txt; baton run stop ${id}`);
    expect((await agent.json("run", "deliver", id)).exit).toBe(4);
    await agent.sh(`mv ${url}.away ${url}; baton run deliver ${id}`);
    expect(await (await clone()).sh(`baton run restore ${id} >&2; cat failing.txt; git show HEAD:failing.txt`)).toBe(
      "b\na",
    );
  });

  test("a secret in a finished step or in an approach does not reach the remote", async () => {
    const { agent, id, remote } = await started({ steps: [{}] });
    const token = `ghp_${"a1B2".repeat(9)}`;
    agent.write(".env", `TOKEN=${token}\n`);
    expect(await agent.json("run", "attempt", id, "--approach", `Use ${token}`)).toMatchObject({
      verdict: "unchecked",
      delivered: false,
    });
    expect(await agent.json("run", "deliver", id)).toMatchObject({ code: "SNAPSHOT_HELD" });
    expect(await everythingIn(remote)).not.toContain(token);
  });

  test("starting names the unchecked steps, ties the run to its bean, and refuses local changes and bad plans", async () => {
    const { coordinator: agent } = await team();
    const bean = await newBean(agent);
    const start = (plan) => agent.run([BINARY, "run", "start", "--plan", "-", "--bean", bean], plan);
    expect((await start(planOf())).stderr).toContain("the working tree has changes");
    await agent.sh("git add -A; git commit -qm Bean");
    for (const [plan, cause] of [
      ["title: x\n", "steps is missing"],
      ["title: x\nsteps:\n  - id: a\n    title: a\n    check: ! grep x y\n", "stdin:5: a value that begins with !"],
      [planOf({ steps: [{ chek: "true" }] }), '"chek" of step 1 is not one of id, title, check'],
      [planOf({ steps: [{ id: "a" }, { id: "a" }] }), "step 2 has the id of an earlier step"],
      [planOf({ budget: { time: "soon" } }), "budget time must be a duration"],
      [planOf({ steps: [{ check: `GH=ghp_${"a1B2".repeat(9)} make` }] }), "seems to hold a secret"],
    ]) {
      expect(await start(plan)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    }
    const { stdout, stderr } = await start(planOf({ steps: [{ check: "true" }, { title: "Update the guide" }] }));
    expect(stderr).toContain("step s2 (Update the guide) has no check");
    expect((await agent.json("show", bean)).runs).toMatchObject([{ id: stdout.trim(), state: "running" }]);
  });

  test("a question that recommends, or has one option, is refused", async () => {
    const { agent, id } = await started();
    const stop = (question, ...options) =>
      agent.json("run", "stop", id, "--question", question, ...options.flatMap((option) => ["--option", option]));
    expect((await stop("I recommend A. OK?", "A: x", "B: y")).code).toBe("RECOMMENDATION");
    expect((await stop("Which?", "A (recommended): x", "B: y")).code).toBe("RECOMMENDATION");
    expect((await stop("Which?", "A: x")).code).toBe("USAGE");
    expect((await stop("Which?", "A", "B")).code).toBe("USAGE");
    expect((await agent.json("run", "list")).runs).toMatchObject([{ state: "running" }]);
  });
});
