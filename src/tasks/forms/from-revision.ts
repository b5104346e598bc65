// Filling a form from a revision and its review.

import type { FormValues } from "#forms";
import { fileChanges } from "#git";
import { shortActor } from "#identity";
import { type Ledger, openLedger } from "#ledger";
import { code } from "#markdown";
import {
  briefId,
  currentVerdict,
  fetchRevisionTrees,
  findRevision,
  type InputRequest,
  isAcceptance,
  loadCatalogue,
  loadReview,
  type Observation,
  type Review,
  targetText,
} from "#review";
import { BatonError, type Context, keepOwnError, oneLine } from "#system";
import { bulletList, NONE_RECORDED, testVerdictOfBean } from "./from-bean.ts";

export async function fillCompletion(input: string, context: Context): Promise<FormValues> {
  const { ledger, review } = await findReview(input, context);
  const { revision, validations, requests } = review;
  const files = await fileChanges(ledger.repository, await fetchRevisionTrees(ledger, revision));
  const own = review.observations.filter(({ superseded, actor }) => !superseded && revision.authors.includes(actor));
  const tagged = (pattern: RegExp): Observation[] =>
    own.filter(({ payload }) => payload.tags.some((tag) => pattern.test(tag)));
  const changes = tagged(/behaviou?r/);
  const risks = tagged(/risk|trade-?off/);
  const followUps = tagged(/follow-up|deferred|split-out/);
  const rest = own.filter((each) => ![...changes, ...risks, ...followUps].includes(each));
  const touched = files.map(({ path, status }) => `${code(path)} (${status})`);
  const tests = files.flatMap(({ path }) => (/(?:^|[/._-])(?:tests?|specs?)[/._-]/i.test(path) ? code(path) : []));
  const checks = validations.map(({ payload: { name, status, measured, command } }) => {
    return `${name}: ${status} (${measured ? "measured" : "asserted"})${command ? `, ${code(command)}` : ""}`;
  });
  return {
    Summary:
      [revision.capture.payload.summary, bulletList(rest.map(feedbackItem), "")].filter(Boolean).join("\n") ||
      NONE_RECORDED,
    "Files Touched": bulletList(touched, "none"),
    "Tests Written/Updated": bulletList(tests, "none"),
    "Tests Run": bulletList(checks),
    "Behavior Changes": bulletList(changes.map(feedbackItem)),
    "Risks/Tradeoffs": bulletList(risks.map(feedbackItem)),
    "Follow-ups": bulletList([...followUps, ...requests.filter(({ status }) => status === "open")].map(feedbackItem)),
  };
}

export async function fillReviewVerdict(input: string, context: Context): Promise<FormValues> {
  const { revision, assessments, observations, requests } = (await findReview(input, context)).review;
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
  const reasons = against.map(({ actor, payload }) => payload.text?.text ?? `${shortActor(actor)}: ${payload.call}`);
  const others = [
    ...findings.filter((each) => !blocking.includes(each)),
    ...requests.filter(({ status }) => status === "open"),
  ];
  if (against.length > 0 && blocking.length === 0) {
    context.progress.warn(
      "no observation is tagged blocker, so the call's summary stands in; a blocker needs Evidence:, Impact: and Alternative:",
    );
  }
  return {
    Verdict: against.length > 0 ? "fail" : "pass",
    Blockers: bulletList(blocking.length > 0 ? blocking.map(feedbackItem) : reasons, "none"),
    "Non-blockers": bulletList(others.map(feedbackItem), "none"),
    Tags: [...new Set(findings.flatMap(({ payload }) => payload.tags))].join(", ") || "none",
  };
}

/** A bean's last verification comes first. Otherwise it takes each actor's last measured run of each check. */
export async function fillTestVerdict(input: string, context: Context): Promise<FormValues> {
  const verified = await testVerdictOfBean(input, context).catch(keepOwnError);
  if (verified !== undefined && !(verified instanceof BatonError)) return verified;
  const found = await findReview(input, context).catch(keepOwnError);
  if (found instanceof BatonError) {
    throw (
      verified ??
      new BatonError("NOT_VERIFIED", `${input} has no verification or revision to fill a Test Verdict from`, {
        hint: "its verifier makes one with `baton verify`, and its author the other with `baton review capture --validate`",
      })
    );
  }
  const { revision, validations } = found.review;
  const name = briefId("rev", revision.id);
  const measured = validations.filter(({ payload }) => payload.measured);
  const runs = [...new Map(measured.map((each) => [`${each.actor} ${each.payload.name}`, each])).values()];
  if (runs.length === 0) {
    throw new BatonError("NOT_VERIFIED", `${name} has no measured check to fill a Test Verdict from`, {
      hint: `run its checks with \`baton review validation run ${name}\``,
    });
  }
  const failed = runs.filter(({ payload }) => payload.status !== "passed");
  const files = await fileChanges(found.ledger.repository, await fetchRevisionTrees(found.ledger, revision));
  const evidence = runs.map(({ actor, payload: { name, command = "", status, exit_code } }) => {
    const exit = exit_code === undefined ? "" : ` (exit ${exit_code})`;
    return `${name}: ${code(command)} ${status}${exit}, run by ${shortActor(actor)}`;
  });
  const failures = failed.map(
    ({ payload }) => `${payload.name}: ${oneLine(payload.measured?.output.split("\n").at(-1) || "no output")}`,
  );
  return {
    Verdict: failed.length === 0 ? "pass" : failed.length === runs.length ? "fail" : "partial",
    Evidence: bulletList(evidence),
    Coverage: bulletList(files.map(({ path }) => code(path))),
    ...(failures.length > 0 && { Failures: bulletList(failures) }),
    "Env/Scope": `${name}, as captured at ${revision.capture.at}`,
  };
}

function feedbackItem({ payload: { title, target, text } }: Observation | InputRequest): string {
  return [`${title}${targetText(target) && ` (${targetText(target)})`}`, text?.text.trim()].filter(Boolean).join("\n");
}

/** `input` names a revision, or a bean that has one. */
async function findReview(input: string, context: Context): Promise<{ ledger: Ledger; review: Review }> {
  const ledger = await openLedger(context);
  const catalogue = await loadCatalogue(ledger);
  const ofBean = catalogue.findLast(
    ({ beans, supersededBy }) =>
      supersededBy.length === 0 && beans.some((id) => id === input || id.endsWith(`-${input}`)),
  );
  return { ledger, review: await loadReview(ledger, ofBean ?? findRevision(catalogue, input)) };
}
