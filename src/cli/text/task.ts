// A bean's revisions, runs and handoffs, as `show` and `status` draw them.

import { handoffMarkdown } from "#handoff";
import { shortActor } from "#identity";
import { code, inline } from "#markdown";
import { briefId, fullId } from "#review";
import type { RunSummary } from "#runs";
import { oneLine, renderCommand } from "#system";
import { type RevisionSummary, runNeed, type Task } from "#tasks";
import { runStateText } from "./run-state.ts";

/** What `show` adds to a bean: sections of markdown, and keys of JSON. `top` is the working tree, whose templates apply. */
export function drawActivity(
  { id, bean, handoffs, revisions, runs }: Task,
  top: string,
): { sections: string[]; json: object } {
  const comments = handoffs.map(({ message: { id, actor, at, payload }, pickups }) => ({
    id,
    actor,
    at,
    body: handoffMarkdown(payload, top),
    pickups: pickups.map(({ actor, at, payload }) => ({ actor, at, how: payload.how })),
  }));
  const list = (name: string, items: string[]): string[] =>
    items.length > 0 ? [`${name}:\n\n${items.join("\n")}`] : [];
  const revisionItems = revisions
    .map(revisionLines)
    .flatMap(({ heading, requests }) => [`- ${inline(heading)}`, ...requests.map((line) => `  - ${inline(line)}`)]);
  const runItems = runs.map((run) => `- ${inline(`${run.id} (${runStateText(run)}) ${run.title}`)}`);
  const commentSections = comments.map(({ actor, at, body, pickups }) => {
    const taken = pickups.map((pickup) => `; ${pickup.how} by ${shortActor(pickup.actor)} at ${pickup.at}`);
    return `${inline(`Comment by ${shortActor(actor)} at ${at}${taken.join("")}`)}:\n\n${body.trimEnd()}`;
  });
  // Nobody waits for the answer to a run whose claim has ended.
  const stopped = runs.filter(
    (run) => run.state === "stopped" && (run.claim === undefined || run.id === bean?.standing?.relay?.stopped_run),
  );
  return {
    sections: [
      ...list("Revisions", revisionItems),
      ...list("Runs", runItems),
      ...commentSections,
      ...stopped.map(decisionSection),
    ],
    json: {
      ...(revisions.length > 0 && { reviews: revisions.map((revision) => revisionJson(id, revision)) }),
      ...(runs.length > 0 && { runs }),
      ...(comments.length > 0 && { comments }),
    },
  };
}

function decisionSection(run: RunSummary): string {
  const { reasons, choices = [], step } = runNeed(run);
  const [show, decide] = step.commands.map((command) => code(renderCommand(command)));
  return [
    inline(`Decision needed: ${reasons.join(" ")}`),
    choices.map(({ label = "" }, index) => `${index + 1}. ${inline(label)}`).join("\n"),
    `Answer with ${decide}. ${show} has what led to it.`,
  ].join("\n\n");
}

export function revisionLines(revision: RevisionSummary): { heading: string; requests: string[] } {
  const { id, summary, state, verdict, openRequests } = revision;
  return {
    heading: oneLine(`${fullId("rev", id)} (${state}; ${verdict}) ${summary ?? ""}`),
    requests: openRequests.map(
      ({ id, title, mode }) =>
        `${briefId("input-request", id)} is open${mode === "operative" && state === "current" ? ", and holds up landing" : ""}: ${oneLine(title)}`,
    ),
  };
}

export function revisionJson(bean: string, { id, summary, state, verdict, openRequests }: RevisionSummary): object {
  const requests = openRequests.map(({ id, title, mode }) => ({ id: fullId("input-request", id), title, mode }));
  return { bean, revisionId: fullId("rev", id), summary, state, verdict, openRequests: requests };
}
