// Revisions and their facts under the names that scripts read. Values have underscores here, and dashes in flags.
import { checkSignatures, findPrincipal, type Trust } from "../identity/trust.ts";
import type { StoredEvent } from "../ledger/event.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { wasMadeHere } from "../ledger/made-here.ts";
import { sha256 } from "../system/token.ts";
import type { Association, Revision } from "./catalogue.ts";
import type { Fact, ReviewEventOf, ReviewTarget } from "./events.ts";
import { type Assessment, type InputRequest, type Observation, verdictOf } from "./facts.ts";
import { type IdKind, shownId } from "./ids.ts";
import { continuityOf, type Diagnostic, mergeStatusOf, type Reachability } from "./landing.ts";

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

export function snake(value: string): string {
  return value.replaceAll("-", "_");
}

export function hashOf(text: { text: string } | undefined): string | null {
  return text === undefined ? null : `sha256:${sha256(text.text)}`;
}

export function targetView(target: ReviewTarget, revision: Revision): object {
  const revisionId = shownId("rev", revision.id);
  if (!("id" in target)) return { ...target, revisionId };
  const [kind, name] = TARGET_IDS[target.kind];
  return { kind: target.kind, revisionId, [name]: shownId(kind, target.id) };
}

export function standingView(entry: Omit<StoredEvent, "type" | "payload">, trust: Trust) {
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

function factView(kind: IdKind, fact: Fact, { revision, trust, body }: ViewOptions, textName: string) {
  const { text, track } = fact.payload;
  return {
    id: shownId(kind, fact.id),
    eventId: fact.id,
    trackId: track,
    target: targetView("target" in fact.payload ? fact.payload.target : { kind: "revision" }, revision),
    createdAt: fact.at,
    ...standingView(fact, trust),
    ...(text && { [`${textName}ContentHash`]: hashOf(text), [`${textName}ContentType`]: text.type }),
    ...(text && body && { [textName]: text.text }),
  };
}

export function observationView(observation: Observation, viewing: ViewOptions): object {
  const { title, tags, confidence, supersedes, responds_to } = observation.payload;
  const ids = (all: readonly string[]): string[] => all.map((id) => shownId("obs", id));
  return {
    ...factView("obs", observation, viewing, "body"),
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
    ...factView("validation", check, viewing, "summary"),
    checkName: name,
    command,
    status,
    exitCode: exit_code,
    trigger: snake(trigger),
    sourceFingerprint: fingerprint,
    startedAt: started_at,
    completedAt: completed_at,
    logArtifactContentHashes: logs,
    supersededByRevisions: viewing.revision.supersededBy.map((id) => shownId("rev", id)),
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
    ...factView("input-request", request, viewing, "body"),
    mode,
    reasonCode: snake(reason),
    title,
    status: request.status,
    responses: request.responses.map((response) => ({
      ...factView("input-request-response", response, viewing, "reason"),
      outcome: response.payload.outcome,
    })),
  };
}

export function assessmentView(assessment: Assessment, viewing: ViewOptions): object {
  const { call, replaces, observations, requests } = assessment.payload;
  return {
    ...factView("assess", assessment, viewing, "summary"),
    assessment: snake(call),
    status: assessment.replaced ? "replaced" : "current",
    selfAssessment: assessment.own,
    replaces: replaces.map((id) => shownId("assess", id)),
    relatedObservations: observations.map((id) => shownId("obs", id)),
    relatedInputRequests: requests.map((id) => shownId("input-request", id)),
  };
}

export function verdictView(assessments: readonly Assessment[]): object {
  const { status, candidates } = verdictOf(assessments);
  const agreed = status === "resolved" ? (candidates.findLast(({ own }) => !own) ?? candidates.at(-1)) : undefined;
  return {
    status,
    ...(agreed && {
      assessmentId: shownId("assess", agreed.id),
      assessment: snake(agreed.payload.call),
      selfAssessment: agreed.own,
    }),
    candidates: candidates.map(({ id, actor, own, payload }) => ({
      assessmentId: shownId("assess", id),
      assessment: snake(payload.call),
      actorId: actor,
      trackId: payload.track,
      selfAssessment: own,
    })),
  };
}

export function revisionView({ repository }: Ledger, revision: Revision) {
  const { source, base, target, paths, digest, summary, snapshot } = revision.capture.payload;
  const id = shownId("rev", revision.id);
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
    supersedes: revision.supersedes.map((each) => shownId("rev", each)),
    supersededBy: revision.supersededBy.map((each) => shownId("rev", each)),
    beans: revision.beans,
  };
}

/** `ledger` is needed to say what has become of each ref, which costs a few git commands apiece. */
export async function landingView(revision: Revision, reach: Reachability, ledger?: Ledger) {
  const commit = ({ id, event }: Association<ReviewEventOf<"commit">>) => ({
    commitAssociationId: shownId("assoc-commit", id),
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
        refAssociationId: shownId("assoc-ref", id),
        refName: payload.ref,
        headOid: payload.head,
        trackId: payload.track,
        continuity: ledger && !withdrawn ? await continuityOf(ledger, payload) : undefined,
      },
    })),
  );
  const currentCommits = revision.commits.filter(({ withdrawn }) => !withdrawn).map(commit);
  return {
    anchored: currentCommits.length > 0,
    mergeStatus: mergeStatusOf(revision, reach),
    integrationRef: reach.integrationRef,
    currentCommits,
    currentRefs: refs.flatMap(({ withdrawn, view }) => (withdrawn ? [] : view)),
    withdrawnCommits: revision.commits.filter(({ withdrawn }) => withdrawn).map(commit),
    withdrawnRefs: refs.flatMap(({ withdrawn, view }) => (withdrawn ? view : [])),
  };
}

export function staleDiagnostics({ supersededBy }: Revision): Diagnostic[] {
  const successors = supersededBy.map((id) => shownId("rev", id));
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
