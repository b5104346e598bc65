// Reading a handoff's task: whether it is one sentence, what it delivers, and its slug.
import { BatonError, oneLine, truncate, usageError } from "#system";
import type { Deliverable } from "./events.ts";

const VERBS: Readonly<Record<Deliverable, string>> = {
  report:
    "find out|figure out|work out|look into|investigate|determine|check|diagnose|explain|measure|research|analyse|analyze|assess|audit|compare|confirm|evaluate|examine|explore|identify|inspect|list|locate|profile|report|reproduce|review|study|summarise|summarize|trace|understand|verify",
  change:
    "set up|clean up|speed up|implement|fix|add|migrate|build|bump|change|convert|correct|create|delete|disable|document|drop|enable|extend|extract|improve|make|mend|merge|move|optimise|optimize|patch|port|refactor|remove|rename|repair|replace|revert|rewrite|rotate|split|update|upgrade|write",
};
/** Verbs that fit a report as well as a change. The rest of the sentence decides. */
const OPEN_VERBS =
  /^(?:please,? )?(?:finish(?: off| up)?|complete|continue(?: with)?|resume|keep(?= \w+ing\b)|carry on(?: with)?|go on(?: with)?|wrap up|pick up|debug|troubleshoot)(?![\w-])/i;
const CLAUSE_START = "(?:^(?:to )?|(?:\\band|\\bthen|[,;]) )";
const ASKS_FOR_CHANGE = new RegExp(`${CLAUSE_START}(?:${VERBS.change})(?![\\w-])(?! up (?:the |your )?findings)`, "i");
const ASKS_FOR_REPORT = [
  new RegExp(`^to (?:${VERBS.report})(?![\\w-])`, "i"),
  /(?:\band|\bthen|[,;]) (?:report|explain|summari[sz]e|say|tell|write up)\b/i,
  /^(?:debugging |troubleshooting )?(?:why|whether|what|where|how)\b/i,
  /^(?:(?:finding|figuring|working) out|looking into|investigating|diagnosing|measuring|researching|analy[sz]ing|assessing|auditing|comparing|evaluating|examining|exploring|inspecting|profiling|reviewing|studying|tracing)\b/i,
  /^(?:(?!(?:for|from|of|in|on|to|after|with) )\S+ ){0,4}(?:spike|investigation|analysis|research|audit|review|diagnosis|evaluation|comparison|study)(?:[.!]?$| (?:of|into|on|for) )/i,
];
const STOP_WORDS = new Set(
  "a an the and or but of on in at to for from with without by as into is are was were be been it its this that these those why how what when where whether which who if so does do did not no our your my their all any some please redacted".split(
    " ",
  ),
);
const ABBREVIATION =
  /(?<![\p{L}.])(?:e\.g|i\.e|etc|vs|cf|approx|incl|no|fig|sec|dr|mr|mrs|ms|st)\.(?=\s)|(?<![\p{L}\p{N}.])(?:\p{Lu}\.){2,}/giu;
const ADVICE =
  /\b(?:recommend\w*|(?:I|we) (?:would )?(?:suggest|propose|advise)|(?:we|you) (?:should|ought to|need to)|should (?:use|switch|move|replace|adopt|be (?:fixed|replaced|changed))|next steps?|the (?:fix|plan|solution) is|(?:implementation|action) plan|plan:|best (?:option|fix|approach)|(?:and|then) (?:fix|implement|migrate|replace)|let's)/i;

/** Returns the sentence on one line. */
export function requireOneSentence(text: string): string {
  const masked = text
    .replace(/`[^`]*`|"[^"]*"|“[^”]*”/g, (span) => "x".repeat(span.length))
    .replace(ABBREVIATION, (word) => "x".repeat(word.length));
  const end = /(?<!\.)[.!?]+[)']*\s+(?=\S)|[。！？](?=\s*\S)|\n\s*(?:\n|(?=[-*] ))(?=\s*\S)/.exec(
    masked.replaceAll("...", "xxx"),
  );
  if (end === null) return oneLine(text);
  const second = truncate(oneLine(text.slice(end.index + end[0].length)), 40);
  throw new BatonError("NOT_ONE_SENTENCE", `the task is more than one sentence: a second begins at "${second}"`, {
    hint: "say the task in one, and put the rest in --detail",
  });
}

export function leadingVerb(sentence: string): { verb: string; deliverable: Deliverable } | undefined {
  for (const deliverable of ["report", "change"] as const) {
    const verb = new RegExp(`^(?:please,? )?(?:${VERBS[deliverable]})(?![\\w-])`, "i").exec(sentence)?.[0];
    if (verb !== undefined) return { verb, deliverable };
  }
  return undefined;
}

/** What a sentence such as "Finish the spike and report findings" asks for. Undefined if its verb is of another kind. */
function guessDeliverable(sentence: string): Deliverable | undefined {
  const verb = OPEN_VERBS.exec(sentence)?.[0];
  if (verb === undefined) return undefined;
  const rest = sentence.slice(verb.length).trim();
  return !ASKS_FOR_CHANGE.test(rest) && ASKS_FOR_REPORT.some((pattern) => pattern.test(rest)) ? "report" : "change";
}

export function chooseDeliverable(sentence: string, given: Deliverable | undefined): Deliverable {
  const deliverable = given ?? leadingVerb(sentence)?.deliverable ?? guessDeliverable(sentence);
  if (deliverable !== undefined) return deliverable;
  throw usageError(
    `the verb "${sentence.split(" ")[0]}" does not say whether the task delivers a report or a change`,
    "add --deliverable report, or --deliverable change",
  );
}

/** The sentences that recommend or plan. A report should only state its finding. */
export function findAdvice(texts: readonly string[]): string[] {
  return texts.flatMap((text) => text.split(/(?<=[.!?])\s+|\n+/)).filter((sentence) => ADVICE.test(sentence));
}

/** Two to four words from the start of the sentence, without its verb, stop words or any of `ids`. */
export function makeSlug(sentence: string, ids: readonly string[]): string {
  const verb = leadingVerb(sentence)?.verb ?? OPEN_VERBS.exec(sentence)?.[0] ?? "";
  const chosen: string[] = [];
  for (const word of slugWords(sentence.slice(verb.length).replace(ABBREVIATION, " "), ids)) {
    if (!STOP_WORDS.has(word)) chosen.push(word);
    if (chosen.length === 4 || (STOP_WORDS.has(word) && chosen.length >= 2)) break;
  }
  const padded = chosen.length >= 2 ? chosen : [...slugWords(verb.replace(/^please,? /i, ""), []), ...chosen];
  return (padded.length >= 2 ? padded : ["next", ...padded, "task"].slice(padded.length)).join("-");
}

export function slugWords(text: string, ids: readonly string[]): string[] {
  const known = new Set(ids.map((id) => id.toLowerCase()));
  return text
    .toLowerCase()
    .split(/[\s,;:()]+/)
    .filter((token) => !known.has(token.replace(/[.!?]+$/, "")) && !/:\/\/|^[0-9a-f]{8}-[0-9a-f]{4}-/.test(token))
    .flatMap((token) => token.replace(/['’]s?/g, "").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [])
    .filter((word) => !known.has(word) && !/^\d+$|^(?=.*\d)(?:[0-9a-f]{7,}|\w{12,})$/.test(word))
    .map((word) => [...word].slice(0, 16).join(""));
}
