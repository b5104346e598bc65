import { shortActor } from "#identity";
import type { ReviewTarget } from "./events.ts";
import { type Assessment, currentVerdict } from "./feedback.ts";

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
