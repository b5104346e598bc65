import { cacheIn, resolveAll } from "#git";
import type { Ledger } from "#ledger";
import {
  loadCatalogue,
  loadReviews,
  REVIEW_STREAM,
  REVISION_STREAM,
  type Review,
  requestObstacle,
  revisionState,
  verdictText,
} from "#review";
import { type RevisionStep, revisionStep } from "./review/turn.ts";

export interface RevisionSummary {
  id: string;
  beans: string[];
  summary: string | null;
  state: ReturnType<typeof revisionState>;
  verdict: string;
  authors: string[];
  /** For each bean of a current revision, what comes next if no relay says. */
  steps: { bean: string; step: RevisionStep }[];
  openRequests: { id: string; actor: string; title: string; mode: string; text: string | undefined }[];
  /** The operative requests that have answers, and still keep the revision from landing. */
  unsettledRequests: {
    id: string;
    actor: string;
    title: string;
    obstacle: "disputed" | "self-approved";
    /** Each actor's last answer. */
    answers: { actor: string; outcome: string }[];
  }[];
}

/** Oldest first. They are cached until the ledger has a new event of some revision or review. */
export async function loadRevisionSummaries(ledger: Ledger): Promise<RevisionSummary[]> {
  const folders = [REVISION_STREAM, REVIEW_STREAM].map(({ kind }) => `${ledger.ref}:${kind}`);
  const trees = await resolveAll(ledger.repository, folders);
  if (trees[0] === undefined) return [];
  const cache = cacheIn<{ key: string; summaries: RevisionSummary[] }>(ledger.repository, "reviews");
  const cached = cache.read()?.data;
  if (cached?.key === trees.join()) return cached.summaries;
  const summaries = (await loadReviews(ledger, await loadCatalogue(ledger))).map(summariseRevision);
  cache.write({ key: trees.join(), summaries });
  return summaries;
}

function summariseRevision(review: Review): RevisionSummary {
  const { revision, assessments, requests } = review;
  const state = revisionState(revision);
  return {
    id: revision.id,
    beans: revision.beans,
    summary: revision.capture.payload.summary ?? null,
    state,
    authors: revision.authors,
    steps: state === "current" ? revision.beans.map((bean) => ({ bean, step: revisionStep(review, bean) })) : [],
    verdict: verdictText(assessments),
    openRequests: requests
      .filter(({ status }) => status === "open")
      .map(({ id, actor, payload: { title, mode, text } }) => ({ id, actor, title, mode, text: text?.text })),
    unsettledRequests: requests.flatMap((request) => {
      const obstacle = requestObstacle(request);
      if (obstacle !== "disputed" && obstacle !== "self-approved") return [];
      const last = new Map(request.responses.map(({ actor, payload }) => [actor, { actor, outcome: payload.outcome }]));
      return {
        id: request.id,
        actor: request.actor,
        title: request.payload.title,
        obstacle,
        answers: [...last.values()],
      };
    }),
  };
}
