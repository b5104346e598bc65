// Finds what a hand-written Brief or limit tells the executor to do, and Baton would then refuse. Prose never widens a
// contract: a guess at its meaning is good enough for a warning only.

import { withoutComments } from "#markdown";
import { type BeanTerms, type Contract, hasGeneratedMark, READY_TAG } from "#relay/contract";
import { coversRef } from "#relay/rules";
import { oneLine, shellWord } from "#system";

const NEGATION = /\b(?:never|not|no|nor|don['’]t|without|avoid)\b/i;
/** A name in backticks, or a bare one that has a slash or follows "branch". A repository's name is not a ref. */
const REF =
  /(?<!\b(?:of|in|from|repo|repository|remote) )(?:`([\w*][\w*./-]*)`|(?<= )([\w-]+\/[\w*./-]*[\w*])(?=[\s,.)]|$)|(?<=\bbranch )(main|master)\b)/g;

const REFUSED_STEPS: readonly { pattern: RegExp; step: string; instead: string }[] = [
  {
    pattern: new RegExp(`\\b(?:tag|label)\\b.{0,60}${READY_TAG}`, "i"),
    step: `tag the bean ${READY_TAG}`,
    instead: "`baton ready` does that, once the checks pass",
  },
  {
    pattern: /\b(?:beans|baton) update\b[^`]{0,80} (?:-s|--status)[ =]|^\W*(?:then )?close (?:this|the) bean\b/i,
    step: "set the bean's status",
    instead: "`baton claim` starts it, and the verifier closes it",
  },
  {
    pattern: /\b(?:beans|baton) create\b/,
    step: "create a bean",
    instead: "it can report what it finds with `baton progress`",
  },
  {
    pattern: /\bgit push\b[^`]{0,80} (?:-f|--force)\b|^\W*(?:then |you may )?force[- ]push/i,
    step: "force a push",
    instead: "that takes the owner's exception",
  },
];

export function contradictionWarnings(
  contract: Contract,
  { brief = "", remarks }: Pick<BeanTerms, "brief" | "remarks">,
): string[] {
  const clauses = [brief, ...contract.limits, ...remarks.limits].flatMap(splitClauses);
  const { forbidding = [], telling = [] } = Object.groupBy(clauses, (clause) =>
    NEGATION.test(clause.replace(/`[^`]*`/g, "")) ? "forbidding" : "telling",
  );
  const isAllowed = (ref: string): boolean => contract.push_to.some((glob) => coversRef(glob, ref));
  const refused = [...new Set(telling.flatMap(pushedRefs))].filter((ref) => !isAllowed(ref));
  const forbidden = [...new Set(forbidding.flatMap(pushedRefs))].filter(isAllowed);
  const flags = [...contract.push_to, ...refused].map((ref) => `--push-to ${shellWord(ref)}`).join(" ");
  // An edited Brief still has Baton's own sentence about the tag.
  const steps = hasGeneratedMark(brief)
    ? telling.filter((clause) => !clause.includes("writes your evidence"))
    : telling;
  return [
    refused.length > 0 &&
      `the bean's text allows a push to ${refused.join(", ")}, which Baton will refuse; before the claim, assign it again with ${flags}`,
    forbidden.length > 0 &&
      `the bean's text forbids a push to ${forbidden.join(", ")}, which its terms allow; --push-to sets what may be pushed`,
    ...REFUSED_STEPS.map(
      ({ pattern, step, instead }) =>
        steps.some((clause) => pattern.test(clause)) &&
        `the Brief or a limit tells the executor to ${step}, which Baton will refuse; ${instead}`,
    ),
  ].filter((line) => line !== false);
}

function splitClauses(text: string): string[] {
  return withoutComments(text)
    .split(
      /[.;!](?:\s+|$)|\n\s*\n|\n(?=\s*(?:[-*+] |\d+[.)] |```|git |beans |baton ))|,? (?:and|but) (?=never|not|do not)|, (?=never|not)/,
    )
    .map(oneLine);
}

function pushedRefs(clause: string): string[] {
  const commands = clause.matchAll(/\bgit push(?: -[\w-]+)* \w[\w-]* (?:\S+:)?([\w][\w./-]*)/g);
  // A limit on forcing says nothing of where a plain push may go.
  const prose = /\bforce/i.test(clause)
    ? undefined
    : /\bpush(?:es|ing)?\b[^.]{0,60}?\b(?:on)?to( .*)/i.exec(clause)?.[1];
  const named = [...(prose ?? "").matchAll(REF)].map(([, quoted, bare, usual]) => quoted ?? bare ?? usual ?? "");
  return [...[...commands].map(([, ref = ""]) => ref), ...named]
    .map((ref) => ref.replace(/^origin\//, ""))
    .filter((ref) => ref !== "origin" && ref !== "HEAD");
}
