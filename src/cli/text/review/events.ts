// Revisions and their feedback as text for people.

import { shortId } from "#git";
import { checkSignatures, findPrincipal, shortActor, type Trust, usesKeys } from "#identity";
import {
  briefId,
  currentCommits,
  defaultTrack,
  FEEDBACK_NAMES,
  type Feedback,
  mergeStatus,
  OUTCOME_MEANINGS,
  type Reachability,
  type Revision,
  requestObstacle,
  targetText,
} from "#review";
import { oneLine, plural, stripControls } from "#system";

export interface ReviewTextOptions {
  trust: Trust;
  body: boolean;
}

const SIGNATURES = {
  valid: "signed",
  untrusted_key: "key not enrolled",
  unsigned: "unsigned",
  invalid: "invalid signature",
} as const;

export function feedbackText(event: Feedback, options: ReviewTextOptions): string {
  const { trust, body } = options;
  const { id, type, actor, at, payload } = event;
  const principal = findPrincipal(trust, event);
  const who = `${shortActor(actor)}${principal && principal !== actor ? ` for ${shortActor(principal)}` : ""}`;
  // A response is filed on the track of its request, which is the asker's.
  const hasOwnTrack = type !== "review.response" && payload.track !== defaultTrack(actor);
  const parts = [...headline(event), "target" in payload && targetText(payload.target)];
  const output = type === "review.validation" ? payload.measured?.output : undefined;
  const long = body ? stripControls([payload.text?.text, output].join("\n")).trim() : "";
  const responses = event.type === "review.request" ? event.responses : [];
  return [
    `${briefId(FEEDBACK_NAMES[type].idKind, id)}  ${parts.flatMap((part) => (part ? oneLine(part) : [])).join("  ")}`,
    `  ${who}${signatureNote(event, trust)}, ${hasOwnTrack ? `track ${oneLine(payload.track)}, ` : ""}${at}`,
    ...(long ? [long.replace(/^/gm, "  | ")] : []),
    ...responses.map((response) => feedbackText(response, options).replace(/^/gm, "  ")),
  ].join("\n");
}

function signatureNote(event: Feedback, trust: Trust): string {
  const status = checkSignatures(event, trust);
  return usesKeys(trust) || status === "invalid" ? ` (${SIGNATURES[status]})` : "";
}

function headline(event: Feedback): (string | false)[] {
  switch (event.type) {
    case "review.observation":
      return [
        event.superseded && "[superseded]",
        event.payload.title,
        ...event.payload.tags.map((tag) => `#${tag}`),
        ...event.payload.responds_to.map((id) => `(answers ${briefId("obs", id)})`),
      ];
    case "review.validation": {
      const { name, status, exit_code, measured } = event.payload;
      return [name, status, exit_code !== undefined && `exit ${exit_code}`, measured ? "[measured]" : "[asserted]"];
    }
    case "review.request": {
      const { askedOn, status, payload } = event;
      const labels = [
        status,
        payload.mode === "advisory" && "advisory",
        askedOn ? `asked on ${briefId("rev", askedOn)}` : requestObstacle(event) && "holds up landing",
      ];
      return [`[${labels.filter(Boolean).join(", ")}]`, payload.title];
    }
    case "review.response":
      return [`${event.payload.outcome} (${OUTCOME_MEANINGS[event.payload.outcome]})`];
    case "review.assessment":
      return [event.replaced && "[replaced]", event.payload.call, event.own && "[the author's own]"];
  }
}

export function revisionText(revision: Revision, reach?: Reachability): string {
  const { summary, diffstat } = revision.capture.payload;
  const commits = currentCommits(revision).map(shortId);
  return [
    briefId("rev", revision.id),
    revision.capture.at,
    `${plural(diffstat.fileCount ?? 0, "file")} +${diffstat.addedLines} -${diffstat.removedLines}`,
    commits.length === 0
      ? "no commit recorded"
      : `commit ${commits.join(", ")}${reach ? ` (${mergeStatus(revision, reach)})` : ""}`,
    revision.supersededBy.length > 0 && "superseded",
    summary && oneLine(summary),
  ]
    .filter(Boolean)
    .join("  ");
}

export function listText(noun: string, items: readonly string[]): string {
  return items.join("\n") || `There is no ${noun}.`;
}
