// A run's document, which is the decision request once it has stopped. It is made from the run's events, and the diff of its last snapshot.

import { isTestFile } from "#checks";
import { shortId } from "#git";
import { checkSignatures, shortActor, type Trust } from "#identity";
import { knownTrust } from "#ledger";
import { code, escapeHeadings, inline, listItem } from "#markdown";
import { fillTemplate, formatSpan, plural } from "#system";
import runText from "../../../templates/run.md" with { type: "text" };
import type { RunLog } from "../log.ts";
import { budgetSpent, renewedBudget } from "../policy.ts";
import {
  type Attempt,
  attemptsAt,
  currentStep,
  lastStepCommit,
  type Run,
  type RunStop,
  runActors,
  runState,
  totalTokens,
} from "../state.ts";
import { attemptedValues } from "./attempts.ts";
import { countWords, formatCount, Shortener, stepRanges } from "./brevity.ts";
import { changeValues, loadUncertifiedChange, type UncertifiedChange } from "./change.ts";
import type { RunDrift } from "./drift.ts";
import { measureRunDrift } from "./drift.ts";
import { whyValues } from "./why.ts";

export interface RunPageOptions {
  drift: RunDrift;
  change?: UncertifiedChange | undefined;
  trust: Trust;
  /** Shorten nothing. */
  full: boolean;
  top: string;
}

const SHORT_LIST = { items: 4, words: 8 };

/** Not counting the words that the run's agent wrote, its diff, or the output that is quoted. */
const MAX_WORDS = 480;
/** The lists and texts are shortened by each of these factors in turn, until the document fits. */
const SCALES = [1, 0.7, 0.5, 0.3];

/**
 * The document as of now. It asks the remote whether other clones can get the uncertified snapshot. One that is
 * `published` quotes the snapshot only if the remote has it, since it may have been held back for a secret.
 */
export async function loadRunDocument(log: RunLog, { full = false, published = false } = {}): Promise<string> {
  const [drift, { trust }] = await Promise.all([measureRunDrift(log, { mayAsk: true }), knownTrust(log.ledger)]);
  const isQuotable = !drift.isPurged && (drift.isShared || !published);
  const change = isQuotable ? await loadUncertifiedChange(log, { mayFetch: drift.isShared === true, full }) : undefined;
  return runDocument(log.run, { drift, change, trust, full, top: log.ledger.repository.top });
}

export function runDocument(run: Run, options: RunPageOptions): string {
  let document = "";
  for (const scale of options.full ? [Number.POSITIVE_INFINITY] : SCALES) {
    const cut = new Shortener(scale);
    document = fillPage(run, options, cut);
    if (countWords(document) - cut.suppliedWords <= MAX_WORDS) break;
  }
  return document;
}

function fillPage(run: Run, { drift, change, trust, top }: RunPageOptions, cut: Shortener): string {
  const { id, plan, stop } = run;
  const state = runState(run);
  const values = {
    id,
    branch: run.branch,
    state: state.toUpperCase().replace("-", " "),
    step: currentStep(run)?.id,
    title: inline(cut.text(plan.title, 12)).replaceAll("*", "\\*"),
    attempt: run.attempts.length,
    boundary: shortId(lastStepCommit(run)),
    moved: drift.base && {
      base: code(drift.base.branch),
      commits: plural(drift.base.commits, "commit"),
      commit: shortId(drift.base.commit),
      overlap: pathList(drift.base.overlap, cut),
    },
    branchMoved: drift.branch && shortId(drift.branch),
    stopped: stop && whyValues(run, stop, cut),
    decision: stop && decisionValues(run, stop, { trust, cut }),
    tree: {
      ...treeValues(run, cut),
      change: change && !drift.isPurged && changeValues(change, cut),
      isShared: drift.isShared === true,
      isUnsent: drift.isShared === false,
      ...(drift.isPurged && { isPurged: true, isKept: false }),
    },
    earlier: earlierValues(run, cut),
    attempted: attemptedValues(run, cut),
    risks: riskValues(run, cut),
    cost: costValues(run),
    trace: plan.trace && (/^https?:\/\/[^\s<>]+$/.test(plan.trace) ? plan.trace : code(cut.text(plan.trace, 12))),
  };
  return `${fillTemplate({ name: "run.md", text: runText }, { ...values, hasCut: cut.hasCut }, top)}\n`;
}

function decisionValues(
  run: Run,
  { question, why, whyActor = "", decision }: RunStop,
  { trust, cut }: { trust: Trust; cut: Shortener },
): object {
  const attempts = attemptsAt(run, currentStep(run));
  const budget = renewedBudget(run);
  const spent = budgetSpent(run);
  const linesDone = run.finished.reduce((sum, { event }) => sum + event.payload.lines, 0);
  const isAgentsWhy = runActors(run).includes(whyActor);
  const left = [
    budget.attempts && plural(budget.attempts - spent.attempts, "attempt"),
    budget.tokens && `${formatCount(budget.tokens - spent.tokens)} tokens`,
    budget.time && formatSpan(budget.time - spent.time),
  ];
  return {
    question: question && escapeHeadings(inline(cut.supplied(question.text))),
    options: question?.options.map(({ label, consequence }, index) => ({
      number: index + 1,
      label: inline(cut.supplied(label)),
      consequence: inline(cut.supplied(consequence)),
    })),
    why: why && (isAgentsWhy ? cut.remark(why) : inline(cut.supplied(why))),
    whyActor: !isAgentsWhy && inline(shortActor(whyActor)),
    allowance: left.filter(Boolean).join(", "),
    stepCost: attempts.length > 0 && costText(attempts, run.elapsed - (run.finished.at(-1)?.elapsed ?? 0)),
    stepsLeft: plural(run.plan.steps.length - run.finished.length, "step"),
    stepsDone: plural(run.finished.length, "finished step"),
    linesDone: plural(linesDone, "line"),
    hasDone: run.finished.length > 0,
    unfinished: run.stop?.uncertified && plural(run.stop.uncertified.lines, "uncertified line"),
    hasWork: run.stop?.uncertified && run.stop.disposition !== "discard",
    runCost: costText(run.attempts, run.elapsed),
    answer: decision && {
      option: decision.payload.option,
      actor: inline(shortActor(decision.actor)),
      at: decision.at,
      signature: checkSignatures(decision, trust),
      note: decision.payload.note && inline(cut.supplied(decision.payload.note)),
      goesOn: runState(run) === "decided" && run.start.payload.claim === undefined,
    },
  };
}

function earlierValues({ earlierStops }: Run, cut: Shortener): object | undefined {
  const { question, decision } = earlierStops.findLast((stop) => stop.question) ?? {};
  const chosen = decision && question?.options[decision.payload.option - 1];
  return (
    question &&
    chosen && { asked: inline(cut.supplied(question.text, 30)), chosen: inline(cut.supplied(chosen.label, 10)) }
  );
}

function costText(attempts: readonly Attempt[], time: number): string {
  const tokens = totalTokens(attempts);
  return [plural(attempts.length, "attempt"), tokens > 0 && `${formatCount(tokens)} tokens`, formatSpan(time)]
    .filter(Boolean)
    .join(", ");
}

function treeValues(run: Run, cut: Shortener): object {
  const { start, finished, stop } = run;
  const stepsWithOutcome = (outcome: string): string =>
    stepList(run, (index) => finished[index]?.result.outcome === outcome, cut);
  const last = finished.findLast(({ result }) => result.outcome === "passed");
  const testFiles = finished.flatMap(({ result }) => result.finished.paths.filter((path) => isTestFile(path)));
  const size =
    stop?.uncertified &&
    `${plural(stop.uncertified.lines, "changed line")} in ${plural(stop.uncertified.paths.length, "file")}`;
  // Inside a claim, `base_branch` is where the work is to land, and the base is a commit of the bean's branch.
  const baseBranch = start.payload.claim?.branch ?? start.payload.base_branch;
  return {
    base: shortId(start.payload.base),
    baseBranch: baseBranch && code(baseBranch),
    startedAt: start.at,
    stoppedAt: stop?.at,
    bean: start.payload.bean && code(start.payload.bean),
    certified: stepsWithOutcome("passed"),
    lastCheck: last && {
      step: last.event.payload.step,
      commit: shortId(last.result.finished.commit),
      duration: formatSpan(last.result.duration),
    },
    unchecked: stepsWithOutcome("unchecked"),
    changedTests: testFiles.length > 0 && {
      steps: stepList(
        run,
        (index) => finished[index]?.result.finished.paths.some((path) => isTestFile(path)) === true,
        cut,
      ),
      files: pathList([...new Set(testFiles)], cut),
    },
    isStopped: stop !== undefined,
    isAtBase: lastStepCommit(run) === start.payload.base,
    files: pathList(stop?.uncertified?.paths ?? [], cut),
    work: stop?.uncertified && { size, ref: code(stop.uncertified.ref), [stop.disposition]: true },
    isKept: stop?.uncertified && stop.disposition !== "discard",
  };
}

function riskValues({ risks, plan, finished }: Run, cut: Shortener): object {
  const { shown, more } = cut.first(risks, { items: 8, words: Number.POSITIVE_INFINITY });
  // Only checks that have run so far are listed, the latest first.
  const gaps = plan.steps
    .slice(0, finished.length + 1)
    .filter((step) => step.not_covered)
    .reverse();
  const uncovered = cut.first(
    gaps.map(({ id, not_covered = "" }) => `${id}: ${inline(cut.text(not_covered, 16))}`),
    { items: 5, words: 36 },
  );
  const unchecked = stepList({ plan }, (index) => plan.steps[index]?.check === undefined, cut);
  const explained = cut.first(
    finished.flatMap(({ event, result: { lost, explanation } }) =>
      lost && explanation
        ? `${event.payload.step}: ${code(cut.text(lost.join("; "), 20))}` +
          `. The agent's reason: ${cut.remark(explanation, 40)}`
        : [],
    ),
    { items: 3, words: Number.POSITIVE_INFINITY },
  );
  return {
    explained: explained.shown,
    moreExplained: explained.more,
    recorded: shown.map((risk) => listItem(escapeHeadings(cut.remark(risk, 60)))),
    moreRecorded: more,
    unchecked,
    uncovered: `${uncovered.shown.join("; ")}${uncovered.more > 0 ? `; and ${uncovered.more} more` : ""}`,
    none: risks.length + gaps.length + explained.shown.length === 0 && !unchecked,
  };
}

function costValues(run: Run): object {
  const { attempts, budget } = run;
  const reported = attempts.filter(({ event }) => event.payload.tokens !== undefined).length;
  return {
    tokens: reported > 0 && formatCount(totalTokens(attempts)),
    reported: reported > 0 && reported < attempts.length && plural(reported, "attempt"),
    time: formatSpan(run.elapsed),
    attempts: plural(attempts.length, "attempt"),
    attemptBudget: budget.attempts,
    tokenBudget: budget.tokens && formatCount(budget.tokens),
    timeBudget: budget.time && formatSpan(budget.time),
    resumed: run.earlierStops.length > 0 && plural(run.earlierStops.length, "time"),
  };
}

function pathList(paths: readonly string[], cut: Shortener): string {
  const items = paths.map((path) => code(cut.text(path, 8)));
  return cut.list(items, SHORT_LIST);
}

function stepList({ plan }: Pick<Run, "plan">, isListed: (index: number) => boolean, cut: Shortener): string {
  return cut.list(stepRanges(plan.steps, isListed), SHORT_LIST);
}
