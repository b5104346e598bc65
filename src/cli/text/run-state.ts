import type { RunSummary } from "#runs";
import { oneLine, plural, renderCommand } from "#system";
import { resumeRunCommand } from "#tasks";

export function runStateText({ state, step, spent }: RunSummary): string {
  return `${state}${step ? ` at ${oneLine(step)}` : ""}, ${plural(spent.attempts, "attempt")}`;
}

export function resumeCommand(run: Pick<RunSummary, "id" | "stop">): string {
  return renderCommand(resumeRunCommand(run));
}
