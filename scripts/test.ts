// Runs the suite and closes with a count taken from the runner's own report.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../test/kit/temporary.ts";

// For the report, and for the worlds that the workers share (test/kit/worlds.ts).
const folder = temporaryFolder("baton-suite-");
const report = join(folder, "junit.xml");
const { exitCode } = Bun.spawnSync(
  [process.execPath, "test", "--parallel", "--timeout=180000", "--reporter=junit", `--reporter-outfile=${report}`],
  { env: { ...process.env, BATON_TEST_WORLDS: folder }, stdout: "inherit", stderr: "inherit" },
);
const totals = existsSync(report) ? (/<testsuites [^>]*>/.exec(readFileSync(report, "utf8"))?.[0] ?? "") : "";
rmSync(folder, { recursive: true });

function count(attribute: string): number {
  return Number(new RegExp(` ${attribute}="(\\d+)"`).exec(totals)?.[1] ?? 0);
}

const skipped = count("skipped");
const passed = count("tests") - count("failures") - skipped;
// A file that fails to load has no test to count against it, but it is a failure all the same.
const failed = Math.max(count("failures"), exitCode === 0 ? 0 : 1);
console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`);
process.exit(failed === 0 && passed > 0 ? 0 : 1);
