import { shortActor } from "#identity";
import type { OUTCOMES, ReviewTarget } from "./events.ts";
import { type Assessment, currentVerdict } from "./feedback.ts";

/** An outcome says what becomes of the change. It is not the yes or no to the question, which goes in the reason. */
export const OUTCOME_MEANINGS: Readonly<Record<(typeof OUTCOMES)[number], string>> = {
  approved: "answered; the change may go on",
  rejected: "the revision must not land as it is",
  dismissed: "withdrawn, or needs no answer",
  superseded: "another request replaces it",
  abandoned: "nobody will answer it",
};

export function verdictText(assessments: readonly Assessment[]): string {
  const { status, candidates } = currentVerdict(assessments);
  const calls = candidates.map(
    ({ actor, own, payload }) => `${payload.call} by ${shortActor(actor)}${own ? " (the author's own)" : ""}`,
  );
  return status === "unassessed" ? status : `${status === "contested" ? "contested: " : ""}${calls.join(", ")}`;
}

export function targetText(target: ReviewTarget): string {
  if (target.kind === "range")
    return `${target.filePath}:${target.startLine}${target.endLine > target.startLine ? `-${target.endLine}` : ""}${target.side === "old" ? " (old)" : ""}`;
  if (target.kind === "file") return target.filePath;
  return target.kind === "revision" ? "" : `on ${target.kind} ${target.id.slice(0, 12)}`;
}
