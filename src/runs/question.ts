// A stopped run's question. It may not recommend an option, because readers approve a recommendation unread.
import { BatonError, oneLine, usageError } from "#system";
import type { Question } from "./events.ts";

const ADVICE = "recommend|suggest|advise|propose|prefer|favou?r|urge|lean|vote";
const CHOICE = "option|choice|one|way|path|approach|answer|bet";
const RECOMMENDS = new RegExp(
  [
    String.raw`(?<!\b(?:should|shall|do|can|may|must|would) )\b(?:I|we)(?:['’]d|['’]m| would| am)?(?: \w+ly)? (?:(?:${ADVICE})(?:ing)?|(?:think|believe) (?:that )?(?:we|you) should)\b`,
    String.raw`\b(?:I|we)(?:['’]d| would) (?:go|pick|choose|take|opt)\b`,
    String.raw`\b(?:my|our) (?:\w+ )?(?:recommendation|suggestion|advice|preference|pick|vote)\b`,
    String.raw`(?:^|[(\[,;.:—–-] ?|\b(?:is|are|not|highly|strongly) )(?:recommended|preferred|suggested|preferable|advisable|best)\s*(?:$|[)\].,;:!—–-])`,
    String.raw`\b(?:recommended|preferred|suggested|best|better|right|obvious) (?:${CHOICE})\b(?! (?:to|for|of)\b[^.]*\?)`,
    String.raw`(?:^|[.;:] )(?:recommend(?:ation)?\b|(?:you|we) (?:should|ought to)\b|(?:just )?(?:go with|pick|choose) this\b)`,
  ].join("|"),
  "i",
);

export function isAdvice(text: string): boolean {
  return RECOMMENDS.test(oneLine(text));
}

export function refuseAdvice(flag: string, text: string): void {
  const advice = RECOMMENDS.exec(oneLine(text))?.[0];
  if (advice === undefined) return;
  const quoted = advice.replace(/^\W+|\W+$/g, "");
  throw new BatonError("RECOMMENDATION", `${flag} recommends ("${quoted}"), and a reader would approve it unread`, {
    hint: "state each option's consequence, and leave the choice to the reader",
  });
}

export function readQuestion(text: string | undefined, inputs: readonly string[]): Question | undefined {
  if (text === undefined && inputs.length === 0) return undefined;
  if (text === undefined) throw usageError("--option needs a --question", "give the question that the options answer");
  if (inputs.length < 2)
    throw usageError("a question needs two or more options", 'give --option "LABEL: CONSEQUENCE" for each');
  refuseAdvice("--question", text);
  const options = inputs.map(oneLine).map((option) => {
    // A colon and a space end the label, so that it can hold `a::b` or a URL.
    const [, label, consequence] = /^(.+?): (.+)$/.exec(option) ?? /^([^:]+):(.+)$/.exec(option) ?? [];
    if (label === undefined || consequence === undefined)
      throw usageError(`--option "${option}" has no consequence`, 'write it as "LABEL: CONSEQUENCE"');
    refuseAdvice("--option", option);
    return { label: label.trim(), consequence: consequence.trim() };
  });
  if (new Set(options.map(({ label }) => label.toLowerCase())).size < options.length)
    throw usageError("two options have the same label", "give each its own");
  return { text: oneLine(text), options };
}
