// Filling a form from a review revision's record.

import type { FormValues } from "../../forms/types.ts";
import { fileChanges } from "../../git/diff.ts";
import { shortActor } from "../../identity/actor-id.ts";
import { type Ledger, openLedger } from "../../ledger/ledger.ts";
import { code } from "../../markdown/blocks.ts";
import { fetchRevisionTrees, findRevision, loadCatalogue } from "../../review/catalogue.ts";
import {
  currentVerdict,
  type InputRequest,
  isAcceptance,
  loadReview,
  type Observation,
  type Review,
} from "../../review/feedback.ts";
import { briefId } from "../../review/ids.ts";
import type { Context } from "../../system/context.ts";
import { BatonError } from "../../system/error.ts";
import { targetText } from "../text/review/events.ts";
import { listed, NOTHING } from "./from-bean.ts";

export async function completionFrom(input: string, context: Context): Promise<FormValues> {
  const { ledger, review } = await reviewNamed(input, context);
  const { revision, validations, requests } = review;
  const files = await fileChanges(ledger.repository, await fetchRevisionTrees(ledger, revision));
  const own = review.observations.filter(({ superseded, actor }) => !superseded && revision.authors.includes(actor));
  const tagged = (pattern: RegExp): Observation[] =>
    own.filter(({ payload }) => payload.tags.some((tag) => pattern.test(tag)));
  const changes = tagged(/behaviou?r/);
  const risks = tagged(/risk|trade-?off/);
  const later = tagged(/follow-up|deferred|split-out/);
  const rest = own.filter((each) => ![...changes, ...risks, ...later].includes(each));
  return {
    Summary: [revision.capture.payload.summary, listed(rest.map(factText), "")].filter(Boolean).join("\n") || NOTHING,
    "Files Touched": listed(
      files.map(({ path, status }) => `${code(path)} (${status})`),
      "none",
    ),
    "Tests Written/Updated": listed(
      files.flatMap(({ path }) => (/(?:^|[/._-])(?:tests?|specs?)[/._-]/i.test(path) ? code(path) : [])),
      "none",
    ),
    "Tests Run": listed(
      validations.map(
        ({ payload }) =>
          `${payload.name}: ${payload.status} (${payload.measured ? "measured" : "asserted"})${payload.command ? `, ${code(payload.command)}` : ""}`,
      ),
    ),
    "Behavior Changes": listed(changes.map(factText)),
    "Risks/Tradeoffs": listed(risks.map(factText)),
    "Follow-ups": listed([...later, ...requests.filter(({ status }) => status === "open")].map(factText)),
  };
}

export async function reviewVerdictFrom(input: string, context: Context): Promise<FormValues> {
  const { revision, assessments, observations, requests } = (await reviewNamed(input, context)).review;
  const calls = currentVerdict(assessments).candidates.filter(({ own }) => !own);
  if (calls.length === 0) {
    throw new BatonError("NOT_ASSESSED", `nobody but its author has assessed ${briefId("rev", revision.id)}`, {
      hint: "a reviewer records a call with `baton review assessment add`",
    });
  }
  const against = calls.filter((call) => !isAcceptance(call));
  const findings = observations.filter(({ superseded, actor }) => !superseded && !revision.authors.includes(actor));
  const blocking = findings.filter(
    ({ id, payload }) =>
      against.length > 0 &&
      (payload.tags.some((tag) => /^block/.test(tag)) ||
        against.some((call) => call.payload.observations.includes(id))),
  );
  const unexplained =
    blocking.length > 0
      ? []
      : against.map(({ actor, payload }) => payload.text?.text ?? `${shortActor(actor)}: ${payload.call}`);
  return {
    Verdict: against.length > 0 ? "fail" : "pass",
    Blockers: listed([...blocking.map(factText), ...unexplained], "none"),
    "Non-blockers": listed(
      [
        ...findings.filter((each) => !blocking.includes(each)),
        ...requests.filter(({ status }) => status === "open"),
      ].map(factText),
      "none",
    ),
    Tags: [...new Set(findings.flatMap(({ payload }) => payload.tags))].join(", ") || "none",
  };
}

function factText({ payload: { title, target, text } }: Observation | InputRequest): string {
  return [`${title}${targetText(target) && ` (${targetText(target)})`}`, text?.text.trim()].filter(Boolean).join("\n");
}

/** A revision, or a bean that has one. */
async function reviewNamed(input: string, context: Context): Promise<{ ledger: Ledger; review: Review }> {
  const ledger = await openLedger(context);
  const catalogue = await loadCatalogue(ledger);
  const ofBean = catalogue.findLast(
    ({ beans, supersededBy }) =>
      supersededBy.length === 0 && beans.some((id) => id === input || id.endsWith(`-${input}`)),
  );
  return { ledger, review: await loadReview(ledger, ofBean ?? findRevision(catalogue, input)) };
}
