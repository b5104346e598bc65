// The warnings that review commands print beside their result.
import type { Revision } from "./catalogue.ts";
import type { ReviewEventOf } from "./events.ts";
import { currentVerdict, type Review } from "./feedback.ts";
import { briefId } from "./ids.ts";

export interface Diagnostic {
  code: string;
  message: string;
  [detail: string]: unknown;
}

/** One diagnostic for each code that has a message. */
export function toDiagnostics(messages: Record<string, string | false | undefined>): Diagnostic[] {
  return Object.entries(messages).flatMap(([code, message]) => (message ? { code, message } : []));
}

export function staleDiagnostics({ supersededBy }: Revision): Diagnostic[] {
  const successors = supersededBy.map((id) => briefId("rev", id)).join(", ");
  const message = `this revision is superseded by ${successors}, which inherits only the open requests that hold up landing`;
  return successors === "" ? [] : [{ code: "stale_by_superseding_revision", message }];
}

/** For an assessment that `actor` is about to add to the review. */
export function assessmentDiagnostics(
  { revision, assessments, requests }: Review,
  actor: string,
  { call, replaces }: ReviewEventOf<"assessment">["payload"],
): Diagnostic[] {
  const isAuthor = revision.authors.includes(actor);
  const ids = (all: readonly { id: string }[]): string => all.map(({ id }) => briefId("assess", id)).join(", ");
  const { candidates } = currentVerdict(assessments);
  const rivals = ids(candidates.filter(({ id, payload }) => !replaces.includes(id) && payload.call !== call));
  const byOthers = ids(assessments.filter((each) => replaces.includes(each.id) && each.actor !== actor));
  return toDiagnostics({
    assessment_by_author:
      isAuthor && "this is the author's own assessment, and `review gate` does not take it for an acceptance",
    assessment_competing_candidates:
      rivals && `${rivals} says otherwise, so the revision is contested; --replaces retires an assessment`,
    assessment_cross_actor_replacement:
      byOthers && `${byOthers} is another actor's${isAuthor ? ", and an author cannot replace it" : ""}`,
    assessment_unlinked_follow_up:
      call === "accepted-with-follow-up" &&
      !requests.some(({ status }) => status === "open") &&
      "no input request is open for the follow-up",
  });
}

export function rejectedRequestDiagnostics({ requests }: Review): Diagnostic[] {
  return requests.flatMap(({ payload: { mode, title }, responses }) => {
    const isRejected = mode === "operative" && responses.at(-1)?.payload.outcome === "rejected";
    const message = `"${title}" was answered with rejected; see that the change respects that`;
    return isRejected ? { code: "operative_request_rejected", message } : [];
  });
}
