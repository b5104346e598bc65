import type { RunSummary } from "../../runs/view.ts";
import { oneLine, plural } from "../../system/text.ts";
import type { Terminal } from "./terminal.ts";

export function runStateText({ state, step, spent }: RunSummary): string {
  return `${state}${step ? ` at ${oneLine(step)}` : ""}, ${plural(spent.attempts, "attempt")}`;
}

/** A run that waits for someone, as `status` shows it. */
export function runCard(run: RunSummary, terminal: Terminal): string {
  const id = oneLine(run.id);
  const [does, ...commands] = nextStep(run);
  return [
    `${terminal.paint("bold", id)}  ${oneLine(run.title)}  [${runStateText(run)}]`,
    `  ${oneLine(questionOf(run))}`,
    `  ${terminal.paint("yellow", "next:")} ${does}`,
    ...commands.map((command) => `    ${terminal.paint("cyan", command)}`),
  ].join("\n");
}

function nextStep(run: RunSummary): [does: string, ...commands: string[]] {
  const { id, state, stop } = run;
  if (state === "running") return ["if its sandbox has gone, stop it", `baton run stop ${id}`];
  if (state === "stopped") return ["a person decides", `baton run show ${id}`, `baton run decide ${id} --option N`];
  return [`option ${stop?.decision?.option} was chosen; the run's agent goes on`, resumeCommand(run)];
}

export function questionOf({ stop, heard_at }: RunSummary): string {
  return stop
    ? (stop.question ?? "Should the run go on, be taken over, or be abandoned?")
    : `It has recorded nothing since ${heard_at}.`;
}

export function resumeCommand({ id, stop }: Pick<RunSummary, "id" | "stop">): string {
  return `baton run resume ${id}${stop?.ref ? " --restore" : ""}`;
}
