import { filePatches } from "../../git/diff.ts";
import { shortActor } from "../../identity/actor-id.ts";
import { checkSignatures, type Trust } from "../../identity/trust.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { fetchRevisionTrees, type Revision, revisionState } from "../../review/catalogue.ts";
import type { FeedbackEvent, ReviewEvent } from "../../review/events.ts";
import type { Review } from "../../review/feedback.ts";
import { briefId } from "../../review/ids.ts";
import { BatonError } from "../../system/error.ts";
import { redact } from "../../system/redact.ts";
import { verdictText } from "../text/review/events.ts";
import type { Authorship, ReviewCard, ReviewNote } from "./model.ts";

const MOST_DIFFS = 30;
const MOST_CHARACTERS = 300_000;

/** Those under review first, and the newest first. */
export async function reviewCards(ledger: Ledger, reviews: readonly Review[], trust: Trust): Promise<ReviewCard[]> {
  const isCurrent = ({ revision }: Review): number => Number(revisionState(revision) === "current");
  const cards = [];
  for (const [index, review] of reviews
    .toReversed()
    .sort((a, b) => isCurrent(b) - isCurrent(a))
    .entries()) {
    const { revision, assessments, validations } = review;
    const id = briefId("rev", revision.id);
    const diff =
      index < MOST_DIFFS
        ? await diffOf(ledger, revision)
        : { files: [], omitted: "The diffs of older revisions are left out" };
    cards.push({
      id,
      ...diff,
      summary: revision.capture.payload.summary ?? "",
      state: revisionState(revision),
      beans: revision.beans,
      verdict: verdictText(assessments),
      capture: signed(revision.capture, trust),
      notes: notesOf(review, trust),
      checks: validations.map(({ actor, payload: { name, status, command, measured } }) => ({
        name: `${name} (${measured ? "measured" : "asserted"} by ${shortActor(actor)})`,
        status,
        command,
        output: measured?.output,
      })),
    });
  }
  return cards;
}

function signed(event: ReviewEvent, trust: Trust): Authorship {
  return { actor: shortActor(event.actor), at: event.at, signature: checkSignatures(event, trust) };
}

async function diffOf(ledger: Ledger, revision: Revision): Promise<Pick<ReviewCard, "files" | "omitted">> {
  try {
    let room = MOST_CHARACTERS;
    let omitted: string | undefined;
    const changes = await filePatches(ledger.repository, await fetchRevisionTrees(ledger, revision));
    const files = changes.map(({ path, oldPath, status, added, removed, patch }) => {
      const fits = patch.length <= room;
      if (fits) room -= patch.length;
      else omitted = "Some of this diff is too long for the page";
      // A snapshot with a secret in it is held back from the remote, and a page gets passed around as well.
      return {
        path,
        added,
        removed,
        status: status === "renamed" ? `renamed from ${oldPath}` : status,
        patch: fits ? redact(patch).text : "",
      };
    });
    return { files, omitted };
  } catch (error) {
    if (error instanceof BatonError) return { files: [], omitted: error.message };
    throw error;
  }
}

function notesOf({ observations, requests, assessments }: Review, trust: Trust): ReviewNote[] {
  function note(fact: FeedbackEvent, kind: string, title: string): ReviewNote {
    const target = "target" in fact.payload ? fact.payload.target : undefined;
    const lines = target?.kind === "range" && { side: target.side, first: target.startLine, last: target.endLine };
    const anchor = target && "filePath" in target ? { path: target.filePath, ...lines } : undefined;
    return { ...signed(fact, trust), kind, title, text: fact.payload.text?.text, anchor };
  }
  return [
    ...assessments.flatMap((each) => (each.replaced ? [] : note(each, "assessment", each.payload.call))),
    ...requests.flatMap((each) => [
      note(each, `${each.payload.mode} request, ${each.status}`, each.payload.title),
      ...each.responses.map((response) =>
        note(response, `answer to "${each.payload.title}"`, response.payload.outcome),
      ),
    ]),
    ...observations.flatMap((each) => (each.superseded ? [] : note(each, "observation", each.payload.title))),
  ];
}
