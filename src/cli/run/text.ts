import type { RunSummary } from "../../runs/view.ts";
import { oneLine, plural } from "../../system/text.ts";
import type { Terminal } from "../terminal.ts";

export function standingOf({ state, step, spent }: RunSummary): string {
  return `${state}${step ? ` at ${oneLine(step)}` : ""}, ${plural(spent.attempts, "attempt")}`;
}

/** A run that waits for someone, as `status` shows it. */
export function runCard(run: RunSummary, terminal: Terminal): string {
  const id = oneLine(run.id);
  const [does, ...commands] =
    run.state === "running"
      ? ["if its sandbox has gone, stop it", `baton run stop ${id}`]
      : run.state === "stopped"
        ? ["a person decides", `baton run show ${id}`, `baton run decide ${id} --option N`]
        : [
            `option ${run.stop?.decision?.option} was chosen; the run's agent goes on`,
            `baton run resume ${id}${run.stop?.ref ? " --restore" : ""}`,
          ];
  return [
    `${terminal.paint("bold", id)}  ${oneLine(run.title)}  [${standingOf(run)}]`,
    `  ${oneLine(questionOf(run))}`,
    `  ${terminal.paint("yellow", "next:")} ${does}`,
    ...commands.map((command) => `    ${terminal.paint("cyan", command)}`),
  ].join("\n");
}

export function questionOf({ stop, heard_at }: RunSummary): string {
  return stop
    ? (stop.question ?? "Should the run go on, be taken over, or be abandoned?")
    : `It has recorded nothing since ${heard_at}.`;
}
