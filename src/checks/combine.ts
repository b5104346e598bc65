// Several checks as one result, for a run's attempt.
import { NO_TESTS } from "./results/tests.ts";
import type { CheckResult } from "./run.ts";

/** Undefined for no checks. A check that fails and names no test stands among the failures under its own name. */
export function combineResults(checks: readonly { name: string; result: CheckResult }[]): CheckResult | undefined {
  const results = checks.map(({ result }) => result);
  const failed = checks.filter(({ result }) => !result.passed);
  const telling = failed.find(({ result }) => result.outcome === "failed") ?? failed[0] ?? checks[0];
  if (telling === undefined || checks.length === 1) return telling?.result;
  const counted = results.flatMap(({ totals }) => totals ?? []);
  const sum = (key: keyof typeof NO_TESTS): number => counted.reduce((all, totals) => all + totals[key], NO_TESTS[key]);
  const names = failed.flatMap(({ name, result }) =>
    result.failing.length > 0 ? result.failing : `the check ${name}`,
  );
  return {
    ...telling.result,
    failing: [...new Set(names)].sort(),
    failures: failed.length > 0 ? failed.flatMap(({ result }) => result.failures ?? []) : undefined,
    formats: [...new Set(results.flatMap(({ formats }) => formats))],
    tests: results.flatMap(({ tests }) => tests),
    totals: counted.length > 0 ? { passed: sum("passed"), failed: sum("failed"), skipped: sum("skipped") } : undefined,
    namesEveryTest: counted.length > 0 && results.every((each) => each.namesEveryTest || each.totals === undefined),
    duration: results.reduce((all, { duration }) => all + duration, 0),
    output: (failed.length > 0 ? failed : checks).map(({ name, result }) => `${name}:\n${result.output}`).join("\n\n"),
  };
}
