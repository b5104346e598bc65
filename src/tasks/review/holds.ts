// What a review holds against a relay's work, and who has to do what about it. Everything here is pure.

import { type FailingVerdict, FORMS } from "#forms";
import { shortActor } from "#identity";
import { type StoredEvent, shortEventId } from "#ledger";
import type { Relay } from "#relay/rules";
import {
  type Assessment,
  briefId,
  gateBlockers,
  type InputRequest,
  type Review,
  type Revision,
  requestObstacle,
} from "#review";
import { batonCommand, oneLine, type StepCommand, truncate } from "#system";
import type { RelayReviews } from "./load.ts";

export interface ReviewHold {
  /** The same for as long as it stands. */
  id: string;
  kind: "call" | "request" | "form" | "unreviewed" | "uncaptured";
  message: string;
  /** What someone wrote against the work. The last two kinds have none. */
  event?: Omit<StoredEvent, "payload">;
  /** Whether the contract asks for it to be settled, so that `--accept` cannot overrule it. */
  isRequired: boolean;
  /** A reviewer is anyone but the executor. */
  turn: { of: "executor" | "reviewer"; why: string; commands: StepCommand[] };
}

const MAX_QUOTED = 300;

/** What the executor has to act on comes first. */
export function holdsOn(relay: Relay, { reviews, failing }: RelayReviews): ReviewHold[] {
  const submitted = submittedRevision(
    relay,
    reviews.map(({ revision }) => revision),
  );
  const holds = [
    ...reviews.flatMap((review) => revisionHolds(relay, review, review.revision === submitted)),
    ...failing.filter((verdict) => isAfterEvidence(relay, verdict)).map((verdict) => formHold(relay, verdict)),
  ];
  if (relay.contract.review !== undefined && submitted === undefined)
    holds.push(uncapturedHold(relay, "its evidence names no current revision"));
  // Two current revisions may have inherited one request.
  const distinct = [...new Map(holds.map((hold) => [hold.id, hold])).values()];
  return distinct.sort((a, b) => Number(a.turn.of === "reviewer") - Number(b.turn.of === "reviewer"));
}

/** Evidence from a hosted sandbox names no revision, because its work is captured only when it is delivered. */
export function submittedRevision({ ready, contract }: Relay, current: readonly Revision[]): Revision | undefined {
  if (ready?.payload.content && contract.review !== undefined) return current.at(-1);
  return current.find(({ id }) => id === ready?.payload.revision);
}

export function uncapturedHold(relay: Relay, reason: string): ReviewHold {
  return {
    id: `uncaptured ${relay.ready?.id ?? relay.assignment.id}`,
    kind: "uncaptured",
    message: `it needs a review, and ${reason}`,
    isRequired: true,
    turn: { of: "executor", why: "capture the work for review", commands: [readyCommand(relay)] },
  };
}

function reviewCommands(revision: string): StepCommand[] {
  const name = briefId("rev", revision);
  const call = { placeholder: "accepted or needs-changes" };
  return [batonCommand("review", "diff", name), batonCommand("review", "assessment", "add", name, call, "--sync")];
}

function revisionHolds(relay: Relay, review: Review, isSubmitted: boolean): ReviewHold[] {
  const { id } = review.revision;
  const name = briefId("rev", id);
  const isRequired = relay.contract.review !== undefined;
  const blockers = gateBlockers(review);
  return blockers.flatMap(({ message, cause }): ReviewHold | [] => {
    if (cause !== undefined) {
      const isCall = cause.type === "review.assessment";
      return {
        id: cause.id,
        kind: isCall ? "call" : "request",
        message: `on ${name}, ${message}${quoted(cause.payload.text?.text)}`,
        event: cause,
        isRequired,
        turn: isCall ? turnAfterCall(relay, id, cause) : turnAfterRequest(relay, id, cause),
      };
    }
    const isAssessed = blockers.some(({ code }) => code === "call_against");
    if (!isRequired || !isSubmitted || isAssessed) return [];
    const turn = { of: "reviewer", why: "review it", commands: reviewCommands(id) } as const;
    return { id, kind: "unreviewed", message: `${name} waits for review: ${message}`, isRequired, turn };
  });
}

function turnAfterCall(relay: Relay, revision: string, { actor, payload }: Assessment): ReviewHold["turn"] {
  const why =
    payload.call === "needs-changes"
      ? "make the changes"
      : `answer with an observation, for ${shortActor(actor)} to replace that call; or change the work`;
  return { of: "executor", why, commands: reviseCommands(relay, revision) };
}

function turnAfterRequest(relay: Relay, revision: string, request: InputRequest): ReviewHold["turn"] {
  const obstacle = requestObstacle(request);
  if (obstacle === "rejected")
    return { of: "executor", why: "change the work to respect that", commands: reviseCommands(relay, revision) };
  const respond = ["respond", shortEventId(request.id), "--outcome", { placeholder: "OUTCOME" }];
  return {
    of: request.actor === relay.claim?.actor || obstacle === "disputed" ? "reviewer" : "executor",
    why: obstacle === "disputed" ? "agree on one answer" : "answer it",
    commands: [batonCommand("review", "input-request", ...respond, "--sync")],
  };
}

/** Without the review term, `ready` captures nothing, and the executor retires the revision itself. */
function reviseCommands(relay: Relay, revision: string): StepCommand[] {
  const name = briefId("rev", revision);
  const capture = batonCommand("review", "capture", "--base", { placeholder: "BASE" }, "--supersedes", name);
  return [
    batonCommand("review", "diff", name),
    ...(relay.contract.review === undefined ? [capture] : []),
    readyCommand(relay),
  ];
}

/** Times are in whole seconds, so the evidence also names the forms that it came after. */
function isAfterEvidence({ ready, claim, assignment }: Relay, { event }: FailingVerdict): boolean {
  if (ready?.payload.after_forms?.includes(event.id)) return false;
  return Date.parse(event.at) >= Date.parse((ready ?? claim ?? assignment).at);
}

function formHold(relay: Relay, { event, findings }: FailingVerdict): ReviewHold {
  const { form, name } = event.payload;
  const show = batonCommand("form", "show", name, "--bean", relay.id);
  return {
    id: event.id,
    kind: "form",
    message: `the ${FORMS[form].title} of ${shortActor(event.actor)} is fail${quoted(findings)}`,
    event,
    isRequired: false,
    turn: { of: "executor", why: "make the changes", commands: [show, readyCommand(relay)] },
  };
}

function readyCommand({ id }: Relay): StepCommand {
  return batonCommand("ready", id, "--push");
}

function quoted(text: string | undefined): string {
  return text ? `: ${truncate(oneLine(text), MAX_QUOTED)}` : "";
}
