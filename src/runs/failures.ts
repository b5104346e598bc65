import type { AttemptResult } from "./events.ts";

/** How many tests fail, by the totals where the output names none. */
export function countFailures(result: AttemptResult): number {
  return (isCountedOnly(result) && result.totals?.failed) || result.failing.length;
}

/** Its totals count failures, and it names none of them. */
export function isCountedOnly({ outcome, totals, failed_tests }: AttemptResult): boolean {
  return outcome === "failed" && Boolean(totals?.failed) && failed_tests?.length === 0;
}

/** The shell exits with 127 when it cannot find a command. */
export function isCommandMissing({ outcome, exit_code }: AttemptResult): boolean {
  return outcome === "unknown" && exit_code === 127;
}
