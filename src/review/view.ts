// Revisions and their feedback as JSON. Values have underscores here, where flags have dashes.
import { checkSignatures, findPrincipal, type Trust } from "#identity";
import { canonicalJson, type Ledger, type StoredEvent, wasMadeHere } from "#ledger";
import { sha256 } from "#system";
import type { Association, Revision } from "./catalogue.ts";
import type { FeedbackEvent, ReviewEvent, ReviewEventOf, ReviewTarget } from "./events.ts";
import type { Feedback } from "./feedback.ts";
import { type Assessment, currentVerdict } from "./feedback.ts";
import type { HistoryItem } from "./history.ts";
import { eventSummary, eventText, eventTrack, isSelfAssessment, publicEventType } from "./history.ts";
import { FEEDBACK_NAMES, fullId, type IdKind } from "./ids.ts";
import { mergeStatus, type Reachability, refContinuity } from "./landing.ts";

export interface ViewOptions {
  revision: Revision;
  trust: Trust;
  /** Whether long texts are included. */
  body: boolean;
}

export function snakeCase(value: string): string {
  return value.replaceAll("-", "_");
}

export function contentHash(text: { text: string } | undefined): string | null {
  return text === undefined ? null : `sha256:${sha256(text.text)}`;
}

export function targetView({ payload }: FeedbackEvent, revision: Revision): object {
  const target: ReviewTarget = "target" in payload ? payload.target : { kind: "revision" };
  const revisionId = fullId("rev", revision.id);
  if (!("id" in target)) return { ...target, revisionId };
  const { idKind, idKey } =
    FEEDBACK_NAMES[target.kind === "input_request" ? "review.request" : (`review.${target.kind}` as const)];
  return { kind: target.kind, revisionId, [idKey]: fullId(idKind, target.id) };
}

function writerView(event: Omit<StoredEvent, "type" | "payload">, trust: Trust) {
  const principal = findPrincipal(trust, event);
  return {
    writer: { actorId: event.actor, producer: { name: "baton" } },
    principal: {
      actorId: principal ?? null,
      status: principal ? "resolved" : "none",
      source: principal === event.actor ? "self" : "delegates",
    },
    verificationStatus: checkSignatures(event, trust),
  };
}

export function feedbackView(event: Feedback, options: ViewOptions): object {
  const { idKind, textKey } = FEEDBACK_NAMES[event.type];
  const { text, track } = event.payload;
  return {
    id: fullId(idKind, event.id),
    eventId: event.id,
    trackId: track,
    target: targetView(event, options.revision),
    createdAt: event.at,
    ...writerView(event, options.trust),
    ...(text && { [`${textKey}ContentHash`]: contentHash(text), [`${textKey}ContentType`]: text.type }),
    ...(text && options.body && { [textKey]: text.text }),
    ...fieldsOfType(event, options),
  };
}

function fieldsOfType(event: Feedback, options: ViewOptions): object {
  switch (event.type) {
    case "review.observation":
      return {
        title: event.payload.title,
        tags: event.payload.tags,
        confidence: event.payload.confidence,
        status: event.superseded ? "superseded" : "active",
        supersedes: fullIds("obs", event.payload.supersedes),
        respondsTo: fullIds("obs", event.payload.responds_to),
        respondedBy: fullIds("obs", event.respondedBy),
      };
    case "review.validation":
      return validationFields(event.payload, options);
    case "review.request": {
      const { mode, reason, title } = event.payload;
      const responses = event.responses.map((response) => feedbackView(response, options));
      const inheritedFrom = event.inheritedFrom && fullId("rev", event.inheritedFrom);
      const askedOn = event.askedOn && fullId("rev", event.askedOn);
      return { mode, reasonCode: snakeCase(reason), title, status: event.status, responses, inheritedFrom, askedOn };
    }
    case "review.response":
      return { outcome: event.payload.outcome };
    case "review.assessment":
      return {
        assessment: snakeCase(event.payload.call),
        status: event.replaced ? "replaced" : "current",
        selfAssessment: event.own,
        replaces: fullIds("assess", event.payload.replaces),
        relatedObservations: fullIds("obs", event.payload.observations),
        relatedInputRequests: fullIds("input-request", event.payload.requests),
      };
  }
}

function validationFields(check: ReviewEventOf<"validation">["payload"], { revision, body }: ViewOptions): object {
  const { measured } = check;
  return {
    checkName: check.name,
    command: check.command,
    status: check.status,
    exitCode: check.exit_code,
    trigger: snakeCase(check.trigger),
    sourceFingerprint: check.fingerprint,
    startedAt: check.started_at,
    completedAt: check.completed_at,
    logArtifactContentHashes: check.logs,
    supersededByRevisions: fullIds("rev", revision.supersededBy),
    measured: measured !== undefined,
    evidence: measured ? "measured" : "asserted",
    ...(measured && {
      fresh: measured.fresh,
      timedOut: measured.timed_out,
      output: body ? measured.output : undefined,
    }),
  };
}

function fullIds(kind: IdKind, ids: readonly string[]): string[] {
  return ids.map((id) => fullId(kind, id));
}

export function verdictView(assessments: readonly Assessment[]): object {
  const { status, candidates } = currentVerdict(assessments);
  const agreed = status === "resolved" ? (candidates.findLast(({ own }) => !own) ?? candidates.at(-1)) : undefined;
  return {
    status,
    ...(agreed && {
      assessmentId: fullId("assess", agreed.id),
      assessment: snakeCase(agreed.payload.call),
      selfAssessment: agreed.own,
    }),
    candidates: candidates.map(({ id, actor, own, payload }) => ({
      assessmentId: fullId("assess", id),
      assessment: snakeCase(payload.call),
      actorId: actor,
      trackId: payload.track,
      selfAssessment: own,
    })),
  };
}

export function revisionView({ repository }: Ledger, revision: Revision) {
  const { source, base, target, paths, digest, summary, snapshot } = revision.capture.payload;
  const id = fullId("rev", revision.id);
  const endView = ({ commit, tree }: typeof base): object => ({
    kind: commit ? "git_commit" : "git_tree",
    commitOid: commit,
    treeOid: tree,
  });
  const worktreeRoot = wasMadeHere(repository, revision.id) ? repository.top : undefined;
  const uncommitted =
    source === "git_staged"
      ? { kind: "git_index", treeOid: target.tree }
      : { kind: "git_working_tree", treeOid: target.tree, worktreeRoot };
  return {
    id,
    revisionId: id,
    objectId: target.tree,
    objectArtifactContentHash: `sha256:${digest}`,
    snapshot,
    summary,
    capturedAt: revision.capture.at,
    capturedBy: revision.authors,
    source: { kind: source },
    paths,
    base: endView(base),
    target: target.commit ? endView(target) : uncommitted,
    supersedes: fullIds("rev", revision.supersedes),
    supersededBy: fullIds("rev", revision.supersededBy),
    beans: revision.beans,
  };
}

/** Only with `ledger` does it give each ref's `continuity`, which costs a few git commands for each. */
export async function landingView(revision: Revision, reach: Reachability, ledger?: Ledger) {
  const commit = ({ id, event }: Association<ReviewEventOf<"commit">>) => ({
    commitAssociationId: fullId("assoc-commit", id),
    commitOid: event.payload.commit,
    treeOid: event.payload.tree,
    trackId: event.payload.track,
    source: event.payload.track ? "association" : "capture_target",
    condition: reach.conditions.get(event.payload.commit),
  });
  const ref = async ({ id, event: { payload }, withdrawn }: Association<ReviewEventOf<"ref">>) => ({
    refAssociationId: fullId("assoc-ref", id),
    refName: payload.ref,
    headOid: payload.head,
    trackId: payload.track,
    continuity: ledger && !withdrawn ? await refContinuity(ledger, payload) : undefined,
  });
  const currentCommits = revision.commits.filter(({ withdrawn }) => !withdrawn).map(commit);
  return {
    anchored: currentCommits.length > 0,
    mergeStatus: mergeStatus(revision, reach),
    integrationRef: reach.integrationRef,
    currentCommits,
    currentRefs: await Promise.all(revision.refs.filter(({ withdrawn }) => !withdrawn).map(ref)),
    withdrawnCommits: revision.commits.filter(({ withdrawn }) => withdrawn).map(commit),
    withdrawnRefs: await Promise.all(revision.refs.filter(({ withdrawn }) => withdrawn).map(ref)),
  };
}

export function eventSetView(events: readonly { id: string }[]): { eventSetHash: string; eventCount: number } {
  const ids = events.map(({ id }) => id).sort();
  return { eventSetHash: `sha256:${sha256(ids.join())}`, eventCount: events.length };
}

/** For a command that wrote `created`. With none, it found an earlier event that says the same. */
export function createdCounts(created: readonly ReviewEvent[]): object {
  const byType = Map.groupBy(created, (event) => snakeCase(publicEventType(event)));
  return {
    eventsCreated: created.length,
    eventsExisting: created.length > 0 ? 0 : 1,
    eventsCreatedByType: Object.fromEntries([...byType].map(([type, events]) => [type, events.length])),
  };
}

export function historyItemView(item: HistoryItem, { trust, body }: Omit<ViewOptions, "revision">): object {
  const { event, review } = item;
  const revisionId = fullId("rev", review.revision.id);
  return {
    eventId: event.id,
    eventType: snakeCase(publicEventType(event)),
    occurredAt: event.at,
    payloadHash: `sha256:${sha256(canonicalJson(event.payload))}`,
    journalId: event.subject,
    trackId: eventTrack(event),
    revisionId,
    subject: { kind: "revision", revisionId },
    ...writerView(event, trust),
    summary: {
      title: eventSummary(event),
      body: body ? eventText(event) : undefined,
      selfAssessment: isSelfAssessment(item) || undefined,
    },
  };
}
