// Revisions and their facts under the names that scripts read. Values have underscores here, and dashes in flags.
import { checkSignatures, findPrincipal, type Trust } from "../identity/trust.ts";
import type { StoredEvent } from "../ledger/event.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { wasMadeHere } from "../ledger/made-here.ts";
import { sha256 } from "../system/token.ts";
import type { Association, Revision } from "./catalogue.ts";
import type { FeedbackEvent, ReviewEventOf, ReviewTarget } from "./events.ts";
import { type Assessment, currentVerdict, type InputRequest, type Observation } from "./feedback.ts";
import { fullId, type IdKind } from "./ids.ts";
import { type Diagnostic, mergeStatus, type Reachability, refContinuity } from "./landing.ts";

export interface ViewOptions {
  revision: Revision;
  trust: Trust;
  /** Whether long texts are included. */
  body: boolean;
}

const TARGET_IDS = {
  observation: ["obs", "observationId"],
  input_request: ["input-request", "inputRequestId"],
  assessment: ["assess", "assessmentId"],
} as const;

export function snakeCase(value: string): string {
  return value.replaceAll("-", "_");
}

export function contentHash(text: { text: string } | undefined): string | null {
  return text === undefined ? null : `sha256:${sha256(text.text)}`;
}

export function targetView(target: ReviewTarget, revision: Revision): object {
  const revisionId = fullId("rev", revision.id);
  if (!("id" in target)) return { ...target, revisionId };
  const [kind, name] = TARGET_IDS[target.kind];
  return { kind: target.kind, revisionId, [name]: fullId(kind, target.id) };
}

export function writerView(entry: Omit<StoredEvent, "type" | "payload">, trust: Trust) {
  const principal = findPrincipal(trust, entry);
  return {
    writer: { actorId: entry.actor, producer: { name: "baton" } },
    principal: {
      actorId: principal ?? null,
      status: principal ? "resolved" : "none",
      source: principal === entry.actor ? "self" : "delegates",
    },
    verificationStatus: checkSignatures(entry, trust),
  };
}

function feedbackView(kind: IdKind, fact: FeedbackEvent, { revision, trust, body }: ViewOptions, textName: string) {
  const { text, track } = fact.payload;
  return {
    id: fullId(kind, fact.id),
    eventId: fact.id,
    trackId: track,
    target: targetView("target" in fact.payload ? fact.payload.target : { kind: "revision" }, revision),
    createdAt: fact.at,
    ...writerView(fact, trust),
    ...(text && { [`${textName}ContentHash`]: contentHash(text), [`${textName}ContentType`]: text.type }),
    ...(text && body && { [textName]: text.text }),
  };
}

export function observationView(observation: Observation, viewing: ViewOptions): object {
  const { title, tags, confidence, supersedes, responds_to } = observation.payload;
  const ids = (all: readonly string[]): string[] => all.map((id) => fullId("obs", id));
  return {
    ...feedbackView("obs", observation, viewing, "body"),
    title,
    tags,
    confidence,
    status: observation.superseded ? "superseded" : "active",
    supersedes: ids(supersedes),
    respondsTo: ids(responds_to),
    respondedBy: ids(observation.respondedBy),
  };
}

export function validationView(check: ReviewEventOf<"validation">, viewing: ViewOptions): object {
  const { name, command, status, exit_code, trigger, fingerprint, started_at, completed_at, logs, measured } =
    check.payload;
  return {
    ...feedbackView("validation", check, viewing, "summary"),
    checkName: name,
    command,
    status,
    exitCode: exit_code,
    trigger: snakeCase(trigger),
    sourceFingerprint: fingerprint,
    startedAt: started_at,
    completedAt: completed_at,
    logArtifactContentHashes: logs,
    supersededByRevisions: viewing.revision.supersededBy.map((id) => fullId("rev", id)),
    measured: measured !== undefined,
    evidence: measured ? "measured" : "asserted",
    ...(measured && {
      fresh: measured.fresh,
      timedOut: measured.timed_out,
      output: viewing.body ? measured.output : undefined,
    }),
  };
}

export function requestView(request: InputRequest, viewing: ViewOptions): object {
  const { mode, reason, title } = request.payload;
  return {
    ...feedbackView("input-request", request, viewing, "body"),
    mode,
    reasonCode: snakeCase(reason),
    title,
    status: request.status,
    responses: request.responses.map((response) => ({
      ...feedbackView("input-request-response", response, viewing, "reason"),
      outcome: response.payload.outcome,
    })),
  };
}

export function assessmentView(assessment: Assessment, viewing: ViewOptions): object {
  const { call, replaces, observations, requests } = assessment.payload;
  return {
    ...feedbackView("assess", assessment, viewing, "summary"),
    assessment: snakeCase(call),
    status: assessment.replaced ? "replaced" : "current",
    selfAssessment: assessment.own,
    replaces: replaces.map((id) => fullId("assess", id)),
    relatedObservations: observations.map((id) => fullId("obs", id)),
    relatedInputRequests: requests.map((id) => fullId("input-request", id)),
  };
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
  const stored = ({ commit, tree }: typeof base): object => ({
    kind: commit ? "git_commit" : "git_tree",
    commitOid: commit,
    treeOid: tree,
  });
  const files = {
    kind: "git_working_tree",
    treeOid: target.tree,
    worktreeRoot: wasMadeHere(repository, revision.id) ? repository.top : undefined,
  };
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
    base: stored(base),
    target: target.commit
      ? stored(target)
      : source === "git_staged"
        ? { kind: "git_index", treeOid: target.tree }
        : files,
    supersedes: revision.supersedes.map((each) => fullId("rev", each)),
    supersededBy: revision.supersededBy.map((each) => fullId("rev", each)),
    beans: revision.beans,
  };
}

/** `ledger` is needed to say what has become of each ref, which costs a few git commands apiece. */
export async function landingView(revision: Revision, reach: Reachability, ledger?: Ledger) {
  const commit = ({ id, event }: Association<ReviewEventOf<"commit">>) => ({
    commitAssociationId: fullId("assoc-commit", id),
    commitOid: event.payload.commit,
    treeOid: event.payload.tree,
    trackId: event.payload.track,
    source: event.payload.track ? "association" : "capture_target",
    condition: reach.conditions.get(event.payload.commit),
  });
  const refs = await Promise.all(
    revision.refs.map(async ({ id, event: { payload }, withdrawn }) => ({
      withdrawn,
      view: {
        refAssociationId: fullId("assoc-ref", id),
        refName: payload.ref,
        headOid: payload.head,
        trackId: payload.track,
        continuity: ledger && !withdrawn ? await refContinuity(ledger, payload) : undefined,
      },
    })),
  );
  const currentCommits = revision.commits.filter(({ withdrawn }) => !withdrawn).map(commit);
  return {
    anchored: currentCommits.length > 0,
    mergeStatus: mergeStatus(revision, reach),
    integrationRef: reach.integrationRef,
    currentCommits,
    currentRefs: refs.flatMap(({ withdrawn, view }) => (withdrawn ? [] : view)),
    withdrawnCommits: revision.commits.filter(({ withdrawn }) => withdrawn).map(commit),
    withdrawnRefs: refs.flatMap(({ withdrawn, view }) => (withdrawn ? view : [])),
  };
}

export function staleDiagnostics({ supersededBy }: Revision): Diagnostic[] {
  const successors = supersededBy.map((id) => fullId("rev", id));
  return successors.length === 0
    ? []
    : [
        {
          code: "stale_by_superseding_revision",
          message: `this revision is superseded by ${successors.join(", ")}, which inherits none of its facts`,
        },
      ];
}

export function eventSetView(events: readonly { id: string }[]): { eventSetHash: string; eventCount: number } {
  return {
    eventSetHash: `sha256:${sha256(
      events
        .map(({ id }) => id)
        .sort()
        .join(),
    )}`,
    eventCount: events.length,
  };
}
