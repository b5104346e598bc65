// What waits for someone, from every workflow, in the order in which it should be seen to. `board` and `prime` show it.

import { shortActor } from "../identity/actor-id.ts";
import { shortEventId } from "../ledger/event.ts";
import { type RelayStatus, needsSomeone as relayWaits, whoIs } from "../relay/status/status.ts";
import { isLanded } from "../review/catalogue.ts";
import type { Review } from "../review/feedback.ts";
import { briefId } from "../review/ids.ts";
import { type RunSummary, needsSomeone as runWaits } from "../runs/view.ts";
import type { Need } from "./board/model.ts";
import { questionOf, resumeCommand } from "./text/run-state.ts";

const ORDER: readonly Need["kind"][] = [
  "exception",
  "stopped run",
  "question",
  "overdue",
  "escalated",
  "relay",
  "decided run",
  "quiet run",
];

const STANDING_OPTIONS = ["Let it go on", "Take it over", "Abandon it"];

export function needsIn(
  {
    handoffs,
    runs,
    reviews,
  }: { handoffs: readonly RelayStatus[]; runs: readonly RunSummary[]; reviews: readonly Review[] },
  now: Date,
): Need[] {
  return [
    ...handoffs.filter(relayWaits).flatMap(relayNeed),
    ...runs.filter((run) => runWaits(run, now)).map(runNeed),
    ...reviews.flatMap(questionsOf),
  ].sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
}

function relayKind({ state, failure, exceptions }: RelayStatus): Need["kind"] {
  if (exceptions.some((each) => each.state === "waiting")) return "exception";
  if (state === "escalated") return "escalated";
  return failure === "silent" ? "overdue" : "relay";
}

function relayNeed(relay: RelayStatus): Need[] {
  const { id, title, turn, reasons } = relay;
  if (turn === null) return [];
  return [
    {
      kind: relayKind(relay),
      about: { section: "relay", id },
      title,
      lines: reasons,
      next: `${whoIs(turn)}: ${turn.does}`,
      actor: turn.actor,
      commands: turn.commands.map((command) => ({ command })),
    },
  ];
}

function runNeed(run: RunSummary): Need {
  const { id, title, state, stop } = run;
  const common = { about: { section: "run", id } as const, title, lines: [questionOf(run)], actor: undefined };
  if (state === "running") {
    const commands = [{ command: `baton run stop ${id}` }];
    return { ...common, kind: "quiet run", next: "if its sandbox has gone, stop it", commands };
  }
  if (state === "decided") {
    const next = `option ${stop?.decision?.option} was chosen; ${shortActor(run.actor)} goes on`;
    const commands = [{ command: resumeCommand(run) }];
    return { ...common, kind: "decided run", next, actor: run.actor, commands };
  }
  const labels = stop?.options?.map(({ label, consequence }) => `${label}: ${consequence}`) ?? STANDING_OPTIONS;
  const commands = labels.map((label, index) => ({ label, command: `baton run decide ${id} --option ${index + 1}` }));
  return { ...common, kind: "stopped run", next: "a person decides", commands };
}

function questionsOf({ revision, requests }: Review): Need[] {
  if (revision.supersededBy.length > 0) return [];
  return requests
    .filter(({ status, payload }) => status === "open" && payload.mode === "operative")
    .map(({ id, actor, payload }) => ({
      kind: "question",
      about: { section: "review", id: briefId("rev", revision.id) },
      title: revision.capture.payload.summary ?? "",
      lines: [`${shortActor(actor)} asks: ${payload.title}`, ...(payload.text ? [payload.text.text] : [])],
      next: isLanded(revision) ? "it has landed with this unanswered" : "it cannot land until someone answers",
      actor: undefined,
      commands: ["approved", "rejected"].map((outcome) => ({
        command: `baton review input-request respond ${shortEventId(id)} --outcome ${outcome}`,
      })),
    }));
}
