export type Format = "junit" | "tap" | "bun" | "jest" | "vitest" | "node" | "pytest" | "go" | "cargo";

export interface Reading {
  outcome: "passed" | "failed" | "build" | "crash" | "timeout" | "unknown";
  formats: Format[];
  failing: string[];
  cause?: string;
}

export interface Finished {
  exitCode: number;
  timedOut: boolean;
  output: string;
  results?: string;
}

export function readResults(finished: Finished): Reading {
  const names = new Set<string>();
  let file = "";
  for (const line of Bun.stripANSI(finished.results ?? finished.output).split(/\r?\n/)) {
    if (/^\d+ tests? failed:$/.test(line)) break;
    if (/\.[cm]?[jt]sx?:$/.test(line)) file = line.slice(0, -1);
    if (line.startsWith("(fail) ")) names.add(`${file} > ${line.slice(7).replace(/ \[[\d.]+m?s\]$/, "")}`);
  }
  const formats: Format[] = file === "" ? [] : ["bun"];
  const failing = [...names].sort();
  if (finished.timedOut) return { outcome: "timeout", formats, failing };
  if (finished.exitCode === 0) return { outcome: "passed", formats, failing: [] };
  return { outcome: failing.length > 0 ? "failed" : "unknown", formats, failing };
}
