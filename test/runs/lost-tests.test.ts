import { expect, test } from "bun:test";
import { sample } from "../checks/samples.ts";
import { started } from "./story.ts";

test.concurrent("a run goes on while Maven's totals shrink, and stops when they do not", async () => {
  const { agent, id } = await started({ patience: 1, steps: [{ check: "cat failing.txt" }] });
  const results = [];
  for (const stage of ["two-bugs", "one-bug", "one-bug", "one-bug"]) {
    agent.write("failing.txt", sample(`maven/${stage}`));
    results.push(await agent.json("run", "attempt", id, "--approach", stage));
  }
  const verdicts = results.map(({ verdict, failing_count }) => `${verdict} ${failing_count}`);
  expect(verdicts).toEqual(["continue 2", "continue 1", "recover 1", "stop 1"]);
  expect(results[3].document).toMatch(
    /Unchanged retries.*\| 2 \(not named\) .*\| 1 \(not named\) .*IllegalStateException: wrong/s,
  );
});

test.concurrent("a stop says that progress is unknown where the output changes and cannot be read", async () => {
  const { attempt, verdicts } = await started({ patience: 1, steps: [{ check: "cat failing.txt; false" }] });
  expect(await verdicts("a", "b", "c")).toEqual(["continue", "continue", "recover"]);
  expect((await attempt("d")).document).toContain("did not pass. Its progress is unknown.");
});

test.concurrent("a step that removes its failing test needs an explanation, which the page shows", async () => {
  const check = "mkdir -p out/a && cp test/one.xml out/a/1.xml && cp test/two.xml out/2.xml";
  const suite = (cases) => `<testsuite>${cases}</testsuite>`;
  const { agent, id } = await started(
    { steps: [{ check, results: "out/**/*.xml" }] },
    {
      "test/one.xml": suite('<testcase name="adds"/>'),
      "test/two.xml": suite('<testcase name="rounds"><failure/></testcase>'),
    },
  );
  const attempt = ["run", "attempt", id, "--approach", "Tidy"];
  expect(await agent.json(...attempt)).toMatchObject({ failing: ["rounds"], totals: { passed: 1, failed: 1 } });

  agent.write("test/two.xml", suite(""));
  const refused = await agent.baton(...attempt);
  expect(refused.code).toBe(5);
  expect(refused.stderr).toContain("s1 is not certified: rounds failed in attempt 1, and is now gone");
  expect(refused.stderr).toContain("--explain TEXT");
  expect(await agent.ok("run", "next", id)).toContain("`Explain: `");

  expect((await agent.json(...attempt, "--explain", "Nothing is rounded now")).verdict).toBe("certified");
  const page = await agent.ok("run", "show", id);
  expect(page).toContain("- Test files were changed by s1: `test/two.xml`.");
  expect(page).toContain("and is now gone`. The agent's reason: Nothing is rounded now");
  expect(await agent.git("ls-files", "out")).toBe("");
});
