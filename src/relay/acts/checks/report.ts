// What people read of a check report.
import { describeFailure, describeTotals, type Proof } from "#checks";
import { type ItemResult, type MeasuredWork, workLines } from "#relay/rules";
import { oneLine, redact } from "#system";
import { setupLines } from "./setup-output.ts";

const MAX_NAMES = 10;

/** One line for each result, with the end of the output under a failure. */
export function resultLines(results: readonly ItemResult[]): string[] {
  return results.flatMap(({ name, status, command, text, exit_code, timed_out, output, totals }) => {
    const hasFailed = status === "failed";
    const ending =
      hasFailed && exit_code !== undefined
        ? ` ${describeFailure({ exitCode: exit_code, timedOut: timed_out ?? false })}`
        : "";
    const counts = totals ? ` (${describeTotals(totals)})` : "";
    // Only the set-up has output and no command.
    const shown = command === undefined && output ? setupLines(output, 20).join("\n") : output;
    return [
      `${status}  ${name}: ${redact(command ?? oneLine(text ?? "")).text}${ending}${counts}`,
      ...(hasFailed ? outputLines(shown) : []),
    ];
  });
}

export function reportLines(report: MeasuredWork): string[] {
  return [...resultLines(report.results), ...workLines(report)];
}

/** The tests that stand in a proof's way, and the end of the output that shows it. */
export function proofDetails({ broken, lost, flaky }: Proof, output: string | undefined): string[] {
  const lists = { "fails unedited": broken, "skipped or gone": lost, flaky };
  const names = Object.entries(lists).flatMap(([label, all]) => [
    ...all.slice(0, MAX_NAMES).map((name) => `${label}: ${oneLine(name)}`),
    ...(all.length > MAX_NAMES ? [`${label}: and more, which --json lists`] : []),
  ]);
  return [...names, ...outputLines(output)];
}

function outputLines(output: string | undefined): string[] {
  return output
    ? output
        .split("\n")
        .slice(-20)
        .map((line) => `    ${line}`)
    : [];
}
