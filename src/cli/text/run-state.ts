import type { RunSummary } from "../../runs/view.ts";
import { renderCommand } from "../../system/next-step.ts";
import { oneLine, plural } from "../../system/text.ts";
import { resumeRunCommand } from "../../tasks/needs.ts";

export function runStateText({ state, step, spent }: RunSummary): string {
  return `${state}${step ? ` at ${oneLine(step)}` : ""}, ${plural(spent.attempts, "attempt")}`;
}

export function resumeCommand(run: Pick<RunSummary, "id" | "stop">): string {
  return renderCommand(resumeRunCommand(run));
}
