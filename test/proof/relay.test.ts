// Proof in the relay: what it costs, who can go on without it, and what other versions make of it.
import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { assigned, claimed, editBean, lines, newBean, prebuilt, readied, statusOf, team } from "../kit/team.ts";
import { releases, running } from "../release/releases.ts";

/** Prints TAP, and a line in `~/runs` for each run. Each line of `test/cases` is a word that paging.txt must have. */
const SUITE = {
  "run.sh": `echo run >> "$HOME/runs"; n=0; failed=0; echo "TAP version 13"
for word in $(cat test/cases); do
  n=$((n + 1))
  if grep -q "$word" paging.txt; then echo "ok $n - $word"; else echo "not ok $n - $word"; failed=1; fi
done
echo "1..$n"; exit $failed
`,
  "test/cases": "clusive\nexclusive\n",
};
const PLAIN = ["--check", "tests=sh run.sh"];
const PROVE = [...PLAIN, "--prove"];

/** The pre-push hook has no part in a proof, and is skipped. */
const push = (place, script) => place.sh(`${script}; git add -A; git commit -qm Work; git push -q --no-verify`);
const fix = (place) => push(place, "echo exclusive > paging.txt");
const weaken = (place) => push(place, "echo clusive > test/cases");
const runsOn = (place) => place.read(`${place.home}/runs`).split("\n").length - 1;

/** Weakened work is ready on a contract that asks for no proof. `said` is what `ready` printed. */
function readyWithoutProof() {
  return prebuilt(["proof/readyWithoutProof"], async () => {
    const story = await claimed(PLAIN, SUITE);
    await weaken(story.executor);
    story.executor.write("notes.txt", "mine");
    const { stdout, stderr } = await story.executor.baton("ready", story.id);
    return { ...story, said: stdout + stderr };
  });
}

describe.concurrent("what a proof costs", () => {
  test("without --prove, each check runs once, and the totals and the change are still shown", async () => {
    const { coordinator, executor, id, published, said } = await readyWithoutProof();
    const shown = ["1 passed", "1 file (+0 -1); test files: test/cases (modified)", "notes.txt"];
    const status = await coordinator.ok("status", id);
    const verified = await coordinator.baton("verify", id);
    for (const text of [said, status, verified.stdout + verified.stderr, await published(id)])
      for (const part of shown) expect(text).toContain(part);
    expect([verified.code, runsOn(executor), runsOn(coordinator)]).toEqual([0, 1, 1]);
  });

  test("with no changed test file it adds the base's runs, which a clone makes once", async () => {
    const { coordinator, executor, id } = await claimed(PROVE, SUITE);
    await fix(executor);
    expect((await executor.json("ready", id)).proof).toMatchObject({ verdict: "proven", fixed: ["exclusive"] });
    // The work, the base, and the base again to confirm its failure.
    expect(runsOn(executor)).toBe(3);
    await executor.ok("ready", id, "-m", "Again");
    expect(runsOn(executor)).toBe(4);
    expect((await statusOf(coordinator, id)).proof.verdict).toBe("proven");
    expect((await coordinator.json("verify", id)).proof.verdict).toBe("proven");
    expect(runsOn(coordinator)).toBe(3);
  });
});

describe.concurrent("work that is not proven", () => {
  test("stops ready without stopping the relay, and closes only by --explain and --accept", async () => {
    const { coordinator, executor, id, published } = await claimed(PROVE, SUITE);
    await weaken(executor);
    const refused = await executor.json("ready", id);
    expect([refused.exit, refused.code, refused.proof.broken]).toEqual([3, "NOT_PROVEN", ["exclusive"]]);
    expect(await statusOf(coordinator, id)).toMatchObject({ state: "claimed", failure: null });
    await executor.ok("ready", id, "--explain", "The test is wrong");
    const { code, stderr } = await coordinator.baton("verify", id);
    expect(code).toBe(3);
    expect(stderr).toMatch(/The test is wrong.*fails unedited: exclusive.*\n +-exclusive\n/s);
    expect((await executor.json("verify", id, "--accept", "Mine")).code).toBe("NOT_YOUR_ROLE");
    expect((await coordinator.json("verify", id, "--accept", "It was wrong")).state).toBe("closed");
    expect(await published(id)).toContain("Accepted by the verifier: It was wrong");
  });

  test("a new claim, or a new assignment, keeps the base", async () => {
    const { coordinator, executor, id } = await claimed(PROVE, SUITE);
    await weaken(executor);
    await executor.ok("release", id, "--why", "No time");
    await coordinator.sh(`git pull -q; baton assign ${id}`);
    await executor.ok("claim", id);
    expect((await executor.json("ready", id)).proof.verdict).toBe("weakened");
  });

  test("only the coordinator's note lets a test change", async () => {
    const { coordinator, executor, id } = await claimed([...PROVE, "--verifier", "ci"], SUITE);
    await push(executor, "echo half-open | tee test/cases > paging.txt");
    const note = ["note", id, "It is meant to change", "--may-change", "test/"];
    expect((await coordinator.json(...note, "--as", "ci")).code).toBe("NOT_YOUR_ROLE");
    await coordinator.ok(...note);
    expect((await executor.json("ready", id)).proof).toMatchObject({ verdict: "proven", fixed: ["half-open"] });
  });

  test("a refactor has to deliver something", async () => {
    const { executor, id } = await claimed([...PLAIN, "--refactor"], { ...SUITE, "test/cases": "clusive\n" });
    const { code, stderr } = await executor.baton("ready", id);
    expect(code).toBe(3);
    expect(stderr).toMatch(/nothing but the bean changed.*unproven: nothing was delivered/s);
    await push(executor, "echo '# Tidy' >> paging.txt");
    expect(await executor.json("ready", id)).toMatchObject({ success: true, proof: { verdict: "unproven" } });
  });

  test("a base that cannot be set up proves nothing", async () => {
    const { executor, id } = await claimed([...PROVE, "--setup", "test -f lock"], SUITE);
    await push(executor, "touch lock; echo exclusive > paging.txt");
    expect((await executor.json("ready", id)).proof.summary).toStartWith("unproven: the base could not be set up");
  });

  test("nor does a check that passes only in the working tree", async () => {
    const { executor, id } = await claimed(["--check", "db=test -f local.db", "--check-on", "in-place", "--prove"]);
    await fix(executor);
    executor.write("local.db", "");
    expect((await executor.json("ready", id)).proof.summary).toStartWith("unproven: the checks fail in a fresh clone");
  });

  test("verify --prove asks for it on any contract", async () => {
    const { coordinator, id } = await readyWithoutProof();
    expect(await coordinator.json("verify", id, "--prove")).toMatchObject({ proof: { verdict: "weakened" } });
    expect((await statusOf(coordinator, id)).state).toBe("ready-to-close");
  });
});

describe.concurrent("where the work is", () => {
  test("a checked ref is measured from where it stood at the claim", async () => {
    const { coordinator, executor, id } = await assigned([...PROVE, "--check-on", "out", "--push-to", "out"], SUITE);
    await coordinator.sh(
      "git switch -qc out; echo exclusive > paging.txt; git commit -qam Fix; git push -q origin out",
    );
    await executor.sh(`baton claim ${id}; git fetch -q; git switch -q out`);
    await push(executor, "touch README");
    expect((await executor.json("ready", id)).proof.verdict).toBe("unproven");
  });

  test("offline, it is proven from this clone", async () => {
    const { executor, id } = await claimed(PROVE, SUITE);
    await executor.sh("echo 'exclusive end' > paging.txt; echo end >> test/cases; git commit -qam Fix");
    expect((await executor.json("ready", id, "--offline")).proof.fixed.toSorted()).toEqual(["end", "exclusive"]);
  });

  test("result files name the tests, and fail a check that exits 0", async () => {
    const report = `mkdir -p out; failure=$(grep -q exclusive paging.txt || echo '<failure/>')
      echo "<testsuite name='paging'><testcase name='ends'>$failure</testcase></testsuite>" > out/a.xml`;
    const flags = ["--check", "tests=sh report.sh", "--results", "tests=out/*.xml", "--prove"];
    const { executor, id } = await claimed(flags, { "report.sh": report });
    expect((await executor.baton("ready", id)).code).toBe(5);
    await fix(executor);
    expect((await executor.json("ready", id)).proof.fixed).toEqual(["paging > ends"]);
  });
});

test.concurrent("--request-changes sends green work back, and is no failed attempt", async () => {
  const { coordinator, executor, id, published } = await readied();
  for (const why of ["Name it better", "Still unclear"]) {
    await executor.ok("log", id);
    expect((await coordinator.json("verify", id, "--request-changes", why)).state).toBe("claimed");
    expect(await published(id)).not.toContain("- ready-to-close");
    expect(await statusOf(coordinator, id)).toMatchObject({ state: "claimed", failure: null, attempts: 0 });
    expect((await coordinator.json("verify", id)).code).toBe("NOT_READY");
    const told = await executor.baton(why === "Still unclear" ? "wait" : "gate", id);
    expect(told.stdout + told.stderr).toContain(`changes requested: ${why}`);
    await executor.sh(`baton gate ${id}; baton ready ${id}`);
    expect((await statusOf(coordinator, id)).reasons.join()).toMatch(new RegExp(`${why}.*no code has changed since`));
  }
  expect((await coordinator.json("verify", id)).state).toBe("closed");
  expect((await lines(coordinator, id)).filter((line) => line.startsWith("changes"))).toHaveLength(2);
});

describe.concurrent("the terms", () => {
  test("come from the config, survive a new assignment, and go with --no-prove", async () => {
    const { coordinator } = await team({ ...SUITE, ".baton/config.yml": "assign:\n  prove: true\n" });
    const id = await newBean(coordinator);
    const { stderr } = await coordinator.baton("assign", id, ...PLAIN, "--tests", "run.sh", "--may-change", "nothing/");
    expect(stderr).toMatch(
      /Counting 2 files as part of the tests: run.sh, test\/cases.*nothing\/ matches no test file/s,
    );
    const terms = { proof: "required", test_files: ["run.sh"], may_change: ["nothing/"], needs: ["proof"] };
    expect((await coordinator.json("assign", id)).contract).toMatchObject(terms);
    expect((await coordinator.baton("check", id)).code).toBe(0);
    const { contract, text } = await coordinator.json("assign", id, "--no-prove");
    expect([contract.proof, contract.needs, text.includes("upgrade")]).toEqual([undefined, undefined, false]);
  });

  test("are refused where they name no check, leave the repository or contradict each other", async () => {
    const { coordinator } = await team();
    const id = await newBean(coordinator);
    for (const [flags, exit, message] of [
      [["--results", "other=out.xml"], 1, "is no check"],
      [["--tests", "../qa"], 1, "inside the repository"],
      [["--prove", "--no-prove"], 2, "contradicts"],
    ]) {
      const { code, stderr } = await coordinator.baton("assign", id, ...PLAIN, ...flags);
      expect([code, stderr]).toEqual([exit, expect.stringContaining(message)]);
    }
  });

  test("a feature of a later version asks for an upgrade", async () => {
    const { coordinator, id } = await assigned(PROVE, SUITE);
    editBean(coordinator, id, (text) => text.replace("features: `proof`", "features: `proof`, `time-travel`"));
    expect(await coordinator.json("assign", id)).toMatchObject({ code: "UPGRADE_NEEDED", missing: ["time-travel"] });
  });
});

for (const { version, binary } of await releases()) {
  describe.concurrent.skipIf(!binary)(`release ${version}`, () => {
    test.each([
      ["from the start", PROVE],
      ["since a second assignment", PLAIN],
    ])("does not assign, claim or verify a bean that needs proof %s", async (_, first) => {
      const { coordinator, executor, id, sentence, remote } = await assigned(first, SUITE);
      await coordinator.ok("assign", id, "--prove");
      async function expectRefused(place, ...args) {
        const tip = await remote.git("rev-parse", "work");
        const { code, stderr } = await running(binary, place).baton(...args);
        expect([code === 0, await remote.git("rev-parse", "work")]).toEqual([false, tip]);
        return stderr;
      }
      expect(await expectRefused(coordinator, "assign", id, ...PLAIN)).toContain("upgrade Baton");
      await expectRefused(executor, "claim", sentence);
      await executor.ok("claim", sentence);
      await weaken(executor);
      await executor.ok("ready", id, "--explain", "The test is wrong");
      await expectRefused(coordinator, "verify", id);
      expect(existsSync(`${coordinator.home}/runs`)).toBe(false);
    });

    test("cannot replace such a contract from an older copy of the bean", async () => {
      const { coordinator } = await team(SUITE);
      const id = await newBean(coordinator);
      await coordinator.sh("git add -A; git commit -qm Plan; git push -q origin HEAD HEAD:other");
      await coordinator.ok("assign", id, ...PROVE);
      await coordinator.git("switch", "-q", "other");
      await running(binary, coordinator).ok("assign", id, ...PLAIN);
      expect((await statusOf(coordinator, id)).branch).toBe("work");
    });
  });
}
