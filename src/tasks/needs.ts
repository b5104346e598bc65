// What waits for whom, in every workflow, derived from the view.

import { shortActor } from "#identity";
import { shortEventId } from "#ledger";
import { ANY } from "#relay/contract";
import type { RelayStatus } from "#relay/status";
import { briefId } from "#review";
import { type RunSummary, needsSomeone as runNeedsSomeone } from "#runs";
import { batonCommand, type CommandWord, type NextStep, type StepCommand } from "#system";
import type { RevisionSummary } from "./revisions.ts";
import type { Activity } from "./view.ts";

/** The most urgent first. */
const KINDS = [
  "exception",
  "stopped run",
  "question",
  "overdue",
  "escalated",
  "relay",
  "decided run",
  "quiet run",
] as const;

export interface Need {
  kind: (typeof KINDS)[number];
  about: { section: "relay" | "review" | "run"; id: string };
  /** For a run inside a claim, its bean. */
  bean?: string;
  title: string;
  /** What has happened. */
  reasons: string[];
  step: NextStep;
  /** One labelled command for each answer, where the step is to choose. */
  choices?: StepCommand[];
  /** Whether it waits for the actor that does the work, whose commands would take the work from it. */
  isExecutorsTurn?: boolean;
  /** The actor whose question it is, and who cannot answer it. */
  askedBy?: string;
  /** The actors whose answers disagree. Nobody else can settle it. */
  answeredBy?: string[];
}

const DEFAULT_OPTIONS = ["Let it go on", "Take it over", "Abandon it"];

export function findNeeds({ relays, revisions, runs }: Activity, now: Date): Need[] {
  return [
    ...relays.flatMap(relayNeeds),
    ...runs.filter((run) => runNeedsSomeone(run, now)).map((run) => runNeed(run)),
    ...revisions.flatMap(revisionNeeds),
  ].sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

/** An exception or an escalation is for a person, even where an agent runs under the owner's name. */
export function isOwnNeed({ kind, step }: Need, actor: string): boolean {
  return (step.actor === actor || step.actor === ANY) && kind !== "exception" && kind !== "escalated";
}

function relayNeeds(relay: RelayStatus): Need[] {
  const { id, title, reasons, step, needsSomeone, stopped_run } = relay;
  // The run's own need has the choices.
  if (!step || !needsSomeone || stopped_run !== undefined) return [];
  const isExecutorsTurn = step.role === "executor" && !step.isDelivery;
  return [{ kind: relayKind(relay), about: { section: "relay", id }, title, reasons, step, isExecutorsTurn }];
}

function relayKind({ state, failure, exceptions }: RelayStatus): Need["kind"] {
  if (exceptions.some((each) => each.state === "waiting")) return "exception";
  if (state === "escalated") return "escalated";
  return failure === "silent" ? "overdue" : "relay";
}

/** For a run that is stopped, decided or quiet. `agent` is what to call the run's actor. */
export function runNeed(run: RunSummary, agent = shortActor(run.actor)): Need {
  const { id, title, state, stop, actor } = run;
  const question = stop?.question ?? "Should the run go on, be taken over, or be abandoned?";
  const reasons = [stop ? question : `It has recorded nothing since ${run.heard_at}.`];
  const common = {
    about: { section: "run", id } as const,
    ...(run.claim && run.bean && { bean: run.bean }),
    title,
    reasons,
  };
  if (state === "running") {
    const step = { why: "if its sandbox has gone, stop it", commands: [batonCommand("run", "stop", id)] };
    return { ...common, kind: "quiet run", step };
  }
  if (state === "decided" && run.claim !== undefined) {
    const why = `option ${stop?.decision?.option} was chosen; \`baton work\` goes on with it, or ${agent} resumes it where the claim is`;
    return { ...common, kind: "decided run", isExecutorsTurn: true, step: { actor, why, commands: [] } };
  }
  if (state === "decided") {
    const why = `option ${stop?.decision?.option} was chosen; ${agent} goes on`;
    return {
      ...common,
      kind: "decided run",
      isExecutorsTurn: true,
      step: { actor, why, commands: [resumeRunCommand(run)] },
    };
  }
  const decide = (option: CommandWord): StepCommand => batonCommand("run", "decide", id, "--option", option);
  const step = { why: "a person decides", commands: [batonCommand("run", "show", id), decide({ placeholder: "N" })] };
  const labels = stop?.options?.map(({ label, consequence }) => `${label}: ${consequence}`) ?? DEFAULT_OPTIONS;
  const choices = labels.map((label, index) => ({ label, ...decide(`${index + 1}`) }));
  return { ...common, kind: "stopped run", step, choices, askedBy: actor };
}

export function stepAfterCancel(id: string): NextStep {
  const commands = [batonCommand("assign", id), batonCommand("update", id, "-s", "scrapped")];
  return { why: "assign it again, or scrap it", commands };
}

export function resumeRunCommand({ id, stop }: Pick<RunSummary, "id" | "stop">): StepCommand {
  return batonCommand("run", "resume", id, ...(stop?.ref ? ["--restore"] : []));
}

function revisionNeeds({ id: revision, summary, state, openRequests, unsettledRequests }: RevisionSummary): Need[] {
  if (state === "superseded") return [];
  const about = { section: "review", id: briefId("rev", revision) } as const;
  const common = { kind: "question", about, title: summary ?? "" } as const;
  const open = openRequests
    .filter(({ mode }) => mode === "operative")
    .map(({ id, actor, title, text }): Need => {
      const why = state === "landed" ? "it has landed with this unanswered" : "it cannot land until someone answers";
      const reasons = [`${shortActor(actor)} asks: ${title}`, ...(text === undefined ? [] : [text])];
      return { ...common, reasons, askedBy: actor, step: { why, commands: respondCommands(id) } };
    });
  const unsettled = (state === "current" ? unsettledRequests : []).map(
    ({ id, actor, title, obstacle, answers }): Need => {
      const said = answers.map((answer) => `${shortActor(answer.actor)} answered ${answer.outcome}`);
      const reasons = [`${shortActor(actor)} asks: ${title}`, said.join(", and ")];
      const commands = respondCommands(id);
      if (obstacle === "self-approved")
        return {
          ...common,
          reasons,
          askedBy: actor,
          step: { why: "it cannot land until someone else answers", commands },
        };
      const why = "the answers disagree, and it cannot land until those who gave them agree";
      return { ...common, reasons, answeredBy: answers.map((answer) => answer.actor), step: { why, commands } };
    },
  );
  return [...open, ...unsettled];
}

function respondCommands(request: string): StepCommand[] {
  return ["approved", "rejected"].map((outcome) =>
    batonCommand("review", "input-request", "respond", shortEventId(request), "--outcome", outcome, "--sync"),
  );
}
