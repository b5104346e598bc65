import { checkSignatures, shortActor } from "#identity";
import {
  briefId,
  type FeedbackEvent,
  gateBlockers,
  type InputRequest,
  type Review,
  type ReviewEvent,
  requestObstacle,
  revisionState,
  verdictText,
} from "#review";
import { batonCommand } from "#system";
import type { TaskDetails } from "#tasks";
import { diffCard } from "./diff.ts";
import type { Authorship, NoteText, ReviewCard, ReviewNote } from "./model.ts";

type NoteContext = Pick<TaskDetails, "trust" | "undelivered">;

interface LooseNote {
  note: ReviewNote;
  /** The id of the note that it answers. */
  answers: string | undefined;
  /** Whether it was superseded or replaced. Such a note is shown only for the sake of its replies. */
  hasEnded: boolean;
}

const SCOPES = {
  revision: "the whole change",
  file: "this file only",
  range: "these lines only",
  observation: "this observation only",
  input_request: "this request only",
  assessment: "this call only",
};

const OBSTACLES = {
  open: "open",
  disputed: "its answers disagree",
  rejected: "rejected",
  "self-approved": "approved only by its asker",
};

export function reviewCard(review: TaskDetails["reviews"][number], context: NoteContext): ReviewCard {
  const { revision, assessments, validations, feedback, diff } = review;
  const id = briefId("rev", revision.id);
  return {
    id,
    summary: revision.capture.payload.summary ?? "",
    state: revisionState(revision),
    verdict: verdictText(assessments),
    blockers: gateBlockers(review).map(({ message }) => message),
    beans: revision.beans,
    capture: authorship(revision.capture, context),
    hasUndelivered: [revision.capture, ...feedback].some((event) => context.undelivered.has(event.id)),
    diff: diffCard(diff, diff.files.length > 0 || diff.omitted ? batonCommand("review", "diff", id) : undefined),
    notes: threads(looseNotes(review, context)),
    checks: validations.map(({ actor, payload: { name, status, command, measured, text } }) => ({
      name,
      status,
      basis: measured ? "measured" : "asserted",
      by: shortActor(actor),
      command,
      summary: noteText(text),
      output: measured?.output,
    })),
  };
}

function authorship(event: ReviewEvent, { trust }: NoteContext): Authorship {
  return { actor: shortActor(event.actor), at: event.at, signature: checkSignatures(event, trust) };
}

function noteText(text: FeedbackEvent["payload"]["text"]): NoteText | undefined {
  return text && { text: text.text, isMarkdown: text.type === "text/markdown" };
}

function looseNotes({ observations, requests, assessments }: Review, context: NoteContext): LooseNote[] {
  function loose(event: FeedbackEvent, { kind, title }: Pick<ReviewNote, "kind" | "title">): LooseNote {
    const { id, payload } = event;
    const target = "target" in payload ? payload.target : undefined;
    const lines = target?.kind === "range" && { side: target.side, first: target.startLine, last: target.endLine };
    const anchor = target && "filePath" in target ? { path: target.filePath, ...lines } : undefined;
    const [body, isUndelivered] = [noteText(payload.text), context.undelivered.has(id)];
    const note = { ...authorship(event, context), id, kind, title, body, anchor, isUndelivered, replies: [] };
    return { note, answers: target && "id" in target ? target.id : undefined, hasEnded: false };
  }
  return [
    ...assessments.map((each) => {
      const kind = `${each.replaced ? "replaced call" : "call"} about ${SCOPES[each.payload.target.kind]}`;
      return { ...loose(each, { kind, title: each.payload.call }), hasEnded: each.replaced };
    }),
    ...requests.flatMap((each) => [
      loose(each, { kind: requestKind(each), title: each.payload.title }),
      ...each.responses.map((response) => ({
        ...loose(response, { kind: "answer", title: response.payload.outcome }),
        answers: each.id,
      })),
    ]),
    ...observations.map((each) => {
      const kind = each.superseded ? "superseded observation" : "observation";
      const { note, answers } = loose(each, { kind, title: each.payload.title });
      return { note, answers: each.payload.responds_to[0] ?? answers, hasEnded: each.superseded };
    }),
  ];
}

function requestKind(request: InputRequest): string {
  const obstacle = requestObstacle(request);
  const standing = obstacle ? OBSTACLES[obstacle] : request.status === "open" ? "open" : "answered";
  const origin = request.inheritedFrom ? ` from ${briefId("rev", request.inheritedFrom)}` : "";
  return `${request.payload.mode} request${origin}, ${standing}`;
}

/** Each reply goes under what it answers. An event's id is its hash, so replies cannot form a cycle. */
function threads(all: readonly LooseNote[]): ReviewNote[] {
  const ids = new Set(all.map(({ note }) => note.id));
  const under = Map.groupBy(all, ({ answers }) => (answers !== undefined && ids.has(answers) ? answers : undefined));
  function repliesTo(id: string | undefined): ReviewNote[] {
    const notes = (under.get(id) ?? []).flatMap(({ note, hasEnded }) => {
      const replies = repliesTo(note.id);
      return hasEnded && replies.length === 0 ? [] : { ...note, replies };
    });
    return id === undefined ? notes : notes.sort((a, b) => a.at.localeCompare(b.at));
  }
  return repliesTo(undefined);
}
