import { checkSignatures, shortActor, type Trust } from "#identity";
import { briefId, type FeedbackEvent, type Review, type ReviewEvent, revisionState, verdictText } from "#review";
import type { RevisionDiff } from "#tasks";
import type { Authorship, ReviewCard, ReviewNote } from "./model.ts";

export function reviewCard(review: Review & { diff: RevisionDiff }, trust: Trust): ReviewCard {
  const { revision, assessments, validations, diff } = review;
  return {
    id: briefId("rev", revision.id),
    files: diff.files.map(({ path, oldPath, status, added, removed, patch }) => {
      return { path, added, removed, status: status === "renamed" ? `renamed from ${oldPath}` : status, patch };
    }),
    omitted: diff.omitted,
    summary: revision.capture.payload.summary ?? "",
    state: revisionState(revision),
    beans: revision.beans,
    verdict: verdictText(assessments),
    capture: authorship(revision.capture, trust),
    notes: reviewNotes(review, trust),
    checks: validations.map(({ actor, payload: { name, status, command, measured } }) => ({
      name: `${name} (${measured ? "measured" : "asserted"} by ${shortActor(actor)})`,
      status,
      command,
      output: measured?.output,
    })),
  };
}

function authorship(event: ReviewEvent, trust: Trust): Authorship {
  return { actor: shortActor(event.actor), at: event.at, signature: checkSignatures(event, trust) };
}

function reviewNotes({ observations, requests, assessments }: Review, trust: Trust): ReviewNote[] {
  function note(event: FeedbackEvent, kind: string, title: string): ReviewNote {
    const target = "target" in event.payload ? event.payload.target : undefined;
    const lines = target?.kind === "range" && { side: target.side, first: target.startLine, last: target.endLine };
    const anchor = target && "filePath" in target ? { path: target.filePath, ...lines } : undefined;
    return { ...authorship(event, trust), kind, title, text: event.payload.text?.text, anchor };
  }
  return [
    ...assessments.flatMap((each) => (each.replaced ? [] : note(each, "assessment", each.payload.call))),
    ...requests.flatMap((each) => [
      note(each, `${each.payload.mode} request, ${each.status}`, each.payload.title),
      ...each.responses.map((response) =>
        note(response, `answer to "${each.payload.title}"`, response.payload.outcome),
      ),
    ]),
    ...observations.flatMap((each) => (each.superseded ? [] : note(each, "observation", each.payload.title))),
  ];
}
