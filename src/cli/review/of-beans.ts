// The revisions that are tied to beans, for `show` and `status`.

import { resolveAll } from "../../git/objects.ts";
import { cacheIn } from "../../git/repository.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { loadCatalogue, revisionState } from "../../review/catalogue.ts";
import { REVIEW_STREAM, REVISION_STREAM } from "../../review/events.ts";
import { loadReviews } from "../../review/feedback.ts";
import { briefId, fullId } from "../../review/ids.ts";
import { oneLine } from "../../system/text.ts";
import { verdictText } from "../text/review/events.ts";

export interface BeanReview {
  bean: string;
  revisionId: string;
  summary: string | null;
  state: "current" | "superseded" | "landed";
  verdict: string;
  openRequests: { id: string; title: string; mode: string }[];
}

/** They are read again only when the ledger has a new event of some review. */
export async function reviewsOfBeans(ledger: Ledger): Promise<BeanReview[]> {
  const trees = await resolveAll(
    ledger.repository,
    [REVISION_STREAM, REVIEW_STREAM].map(({ kind }) => `${ledger.ref}:${kind}`),
  );
  if (trees[0] === undefined) return [];
  const cache = cacheIn<{ key: string; reviews: BeanReview[] }>(ledger.repository, "reviews");
  const last = cache.read()?.data;
  if (last?.key === trees.join()) return last.reviews;
  const reviews = await readBeanReviews(ledger);
  cache.write({ key: trees.join(), reviews });
  return reviews;
}

async function readBeanReviews(ledger: Ledger): Promise<BeanReview[]> {
  const tied = (await loadCatalogue(ledger)).filter(({ beans }) => beans.length > 0);
  return (await loadReviews(ledger, tied)).flatMap(({ revision, assessments, requests }) =>
    revision.beans.map((bean) => ({
      bean,
      revisionId: fullId("rev", revision.id),
      summary: revision.capture.payload.summary ?? null,
      state: revisionState(revision),
      verdict: verdictText(assessments),
      openRequests: requests
        .filter(({ status }) => status === "open")
        .map(({ id, payload }) => ({ id: fullId("input-request", id), title: payload.title, mode: payload.mode })),
    })),
  );
}

export function reviewLines({ revisionId, summary, state, verdict, openRequests }: BeanReview): string[] {
  return [
    oneLine(`${revisionId} (${state}; ${verdict}) ${summary ?? ""}`),
    ...openRequests.map(
      ({ id, title, mode }) => `  open ${mode} request ${briefId("input-request", id.slice(-64))}: ${oneLine(title)}`,
    ),
  ];
}
