// Review records for people.

import { shortId } from "../../../git/names.ts";
import { shortActor } from "../../../identity/actor-id.ts";
import { checkSignatures, findPrincipal, type Trust } from "../../../identity/trust.ts";
import type { Revision } from "../../../review/catalogue.ts";
import type { FeedbackEvent, ReviewEventOf, ReviewTarget } from "../../../review/events.ts";
import { type Assessment, currentVerdict, type InputRequest, type Observation } from "../../../review/feedback.ts";
import { briefId, type IdKind } from "../../../review/ids.ts";
import { currentCommits, mergeStatus, type Reachability } from "../../../review/landing.ts";
import { oneLine, plural, stripControls } from "../../../system/text.ts";

export interface ReviewTextOptions {
  trust: Trust;
  body: boolean;
}

export function targetText(target: ReviewTarget): string {
  if (target.kind === "range")
    return `${target.filePath}:${target.startLine}${target.endLine > target.startLine ? `-${target.endLine}` : ""}${target.side === "old" ? " (old)" : ""}`;
  if (target.kind === "file") return target.filePath;
  return target.kind === "revision" ? "" : `on ${target.kind} ${target.id.slice(0, 12)}`;
}

function feedbackText(
  kind: IdKind,
  fact: FeedbackEvent,
  { trust, body }: ReviewTextOptions,
  headline: readonly (string | false | undefined)[],
  more = "",
): string {
  const principal = findPrincipal(trust, fact);
  const who = `${shortActor(fact.actor)}${principal && principal !== fact.actor ? ` for ${shortActor(principal)}` : ""}`;
  const place = "target" in fact.payload ? targetText(fact.payload.target) : "";
  const long = body ? stripControls([fact.payload.text?.text ?? "", more].join("\n")).trim() : "";
  return [
    `${briefId(kind, fact.id)}  ${[...headline, place].flatMap((part) => (part ? oneLine(part) : [])).join("  ")}`,
    `  ${oneLine(fact.payload.track)}, ${who} (${checkSignatures(fact, trust)}), ${fact.at}`,
    ...(long ? [long.replace(/^/gm, "  | ")] : []),
  ].join("\n");
}

export function observationText(observation: Observation, telling: ReviewTextOptions): string {
  const { title, tags } = observation.payload;
  return feedbackText("obs", observation, telling, [
    observation.superseded && "[superseded]",
    title,
    ...tags.map((tag) => `#${tag}`),
  ]);
}

export function validationText(check: ReviewEventOf<"validation">, telling: ReviewTextOptions): string {
  const { name, status, exit_code, measured } = check.payload;
  return feedbackText(
    "validation",
    check,
    telling,
    [name, status, exit_code !== undefined && `exit ${exit_code}`, measured ? "[measured]" : "[asserted]"],
    measured?.output,
  );
}

export function requestText(request: InputRequest, telling: ReviewTextOptions): string {
  const answers = request.responses.map((each) =>
    feedbackText("input-request-response", each, telling, [each.payload.outcome]).replace(/^/gm, "  "),
  );
  return [
    feedbackText("input-request", request, telling, [
      `[${request.payload.mode}, ${request.status}]`,
      request.payload.title,
    ]),
    ...answers,
  ].join("\n");
}

export function assessmentText(assessment: Assessment, telling: ReviewTextOptions): string {
  return feedbackText("assess", assessment, telling, [
    assessment.replaced && "[replaced]",
    assessment.payload.call,
    assessment.own && "[the author's own]",
  ]);
}

export function verdictText(assessments: readonly Assessment[]): string {
  const { status, candidates } = currentVerdict(assessments);
  const calls = candidates.map(
    ({ actor, own, payload }) => `${payload.call} by ${shortActor(actor)}${own ? " (the author's own)" : ""}`,
  );
  return status === "unassessed" ? status : `${status === "contested" ? "contested: " : ""}${calls.join(", ")}`;
}

export function revisionText(revision: Revision, reach?: Reachability): string {
  const { summary, diffstat } = revision.capture.payload;
  const commits = currentCommits(revision).map(shortId);
  return [
    briefId("rev", revision.id),
    revision.capture.at,
    `${plural(diffstat.fileCount ?? 0, "file")} +${diffstat.addedLines} -${diffstat.removedLines}`,
    commits.length === 0
      ? "floating"
      : `anchored at ${commits.join(", ")}${reach ? ` (${mergeStatus(revision, reach)})` : ""}`,
    revision.supersededBy.length > 0 && "superseded",
    summary && oneLine(summary),
  ]
    .filter(Boolean)
    .join("  ");
}

export function listText(items: readonly string[], noun: string): string {
  return items.join("\n") || `There is no ${noun}.`;
}
