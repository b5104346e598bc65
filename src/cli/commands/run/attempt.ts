import { resolve } from "node:path";
import * as v from "valibot";
import { HIDDEN_EDITS_HINT, shortId } from "#git";
import { fetchIfReachable, openLedger } from "#ledger";
import {
  attemptView,
  changedVsPrevious,
  currentStep,
  deliverIfPossible,
  failingAfter,
  loadRunDocument,
  makeAttempt,
  notDelivered,
  parseAmount,
  runState,
  wholeCheckName,
  withRunLock,
} from "#runs";
import { BatonError, oneLine, realPath, slashPath, stop } from "#system";
import { checkRunLimits, findBeanChecker, runActor } from "#tasks";
import { command, option, orStdin, requiredOption } from "../../args/command.ts";
import { readTextOrStdin } from "../../args/long-text.ts";
import { RUN } from "../../args/run.ts";
import { filePath, nonBlank } from "../../args/values.ts";

const tokens = v.pipe(v.string(), v.transform(parseAmount), v.number("is not a whole number"));
const NAMES_SHOWN = 20;

export default command({
  meta: { description: "Snapshot the tree, run the current step's check, and apply the stopping policy" },
  details:
    'The verdict is certified (exit 0), unchecked for a step with no check (0), continue or recover (5), or stop (3). A pass commits the tree as it was checked. A check may add files, and rewrite those that a check of the run added or that it changed in the attempt before; they are committed as it left them. "Changed vs previous" is the share of the changed lines that the attempt before did not have, or narrower if some were only dropped.',
  args: {
    run: RUN,
    approach: requiredOption(orStdin("What was tried, in a line"), { value: "TEXT", read: nonBlank }),
    hypothesis: option("What you believe the cause is; it is shown as a lead", { value: "TEXT", read: nonBlank }),
    tokens: option("The tokens spent since the last attempt", { value: "N", read: tokens }),
    explain: option("Why a test that failed before was rightly renamed, skipped or removed; the run's page shows it", {
      value: "TEXT",
      read: nonBlank,
    }),
    results: option("The JUnit XML or TAP file that the check writes, or a glob", { value: "FILE", read: filePath }),
  },
  examples: ['baton run attempt r-4471ab --approach "Normalise the header in the middleware" --tokens 31000'],
  async run(args, context) {
    const ledger = await openLedger(context);
    const approach = await readTextOrStdin(args.approach, context);
    const results =
      args.results && slashPath(ledger.repository.top, resolve(realPath(context.directory), args.results));
    // Someone may have stopped the run from another clone. If the remote does not answer now, it is not asked again.
    const isReachable = await fetchIfReachable(ledger);
    return withRunLock(ledger, args.run, async (log) => {
      const { run } = log;
      if (!isReachable && ledger.remote && !ledger.context.settings.offline) context.progress.warn(notDelivered(run));
      const deliver = async (): Promise<boolean> => isReachable && deliverIfPossible(log, checkRunLimits);
      const { verdict, attempt } = await makeAttempt(log, {
        ...args,
        approach,
        results,
        actor: await runActor(log),
        bean: await findBeanChecker(log),
        onRecorded: deliver,
      });
      const earlier = run.attempts.filter(
        (each) => each !== attempt && each.event.payload.step === attempt?.event.payload.step,
      );
      return {
        run: run.id,
        verdict,
        state: runState(run),
        next_step: currentStep(run)?.id ?? null,
        ...(attempt && attemptView(attempt)),
        failing: attempt?.result?.failing ?? [],
        formats: attempt?.result?.formats ?? [],
        output: attempt?.result?.output ?? "",
        summary:
          attempt &&
          `failing after: ${failingAfter(attempt, earlier)}; changed vs previous: ${changedVsPrevious(attempt)}`,
        delivered: await deliver(),
        document: verdict === "stop" ? await loadRunDocument(log) : undefined,
      };
    });
  },
  render({ verdict, step, attempt: number, commit, next_step, summary, failing, outcome, output, document }, terminal) {
    if (document) return terminal.markdown(document);
    const heading = `${verdict}: ${step}, attempt ${number}`;
    if (commit)
      return `${heading}, committed as ${shortId(commit)}. ${next_step ? `Next is ${next_step}.` : "That was the last step."}`;
    const names = failing.slice(0, NAMES_SHOWN).map(oneLine);
    if (failing.length > NAMES_SHOWN) names.push(`and ${failing.length - NAMES_SHOWN} more`);
    const isNamed = outcome === "failed" && failing.join() !== wholeCheckName({ id: step ?? "" });
    return [
      `${heading}; ${summary}`,
      ...(isNamed ? names : (output.match(/.+/g) ?? [])).map((line) => `  ${line}`),
    ].join("\n");
  },
  failure(result) {
    const { run, verdict, step } = result;
    if (verdict === "certified" || verdict === "unchecked") return undefined;
    if (verdict === "stop") {
      return stop("RUN_STOPPED", `${run} has stopped, and takes no more attempts until someone decides`, {
        hint: `put your question with \`baton run stop ${run} --question TEXT --option "LABEL: CONSEQUENCE" --option "LABEL: CONSEQUENCE"\``,
        facts: result,
      });
    }
    if (result.mismatch?.length) {
      return new BatonError(
        "CHECK_FAILED",
        `${step} is not certified: its commit would not have the files that passed`,
        {
          kind: "failed",
          hint: `if the check changed files, run \`baton run attempt ${run} --approach TEXT\` again, which takes them as they are now. Otherwise first ${HIDDEN_EDITS_HINT}; a repository of its own must be ignored, or lose its .git`,
          facts: result,
        },
      );
    }
    if (result.refused) {
      return new BatonError("CHECK_FAILED", `${step} is not certified: ${oneLine(result.cause ?? "")}`, {
        kind: "failed",
        hint: `mend that; if a test is wrong, or none can show the work, say why with \`baton run attempt ${run} --approach TEXT --explain TEXT\``,
        facts: result,
      });
    }
    if (result.lost?.length) {
      return new BatonError("CHECK_FAILED", `${step} is not certified: ${oneLine(result.lost[0] ?? "")}`, {
        kind: "failed",
        hint: `bring the tests back and make them pass; if they were rightly renamed or removed, say why with \`baton run attempt ${run} --approach TEXT --explain TEXT\``,
        facts: result,
      });
    }
    return new BatonError("CHECK_FAILED", `the check of ${step} failed`, {
      kind: "failed",
      hint:
        verdict === "recover"
          ? "the next attempt is the only recovery: take another approach, or a smaller part of the step"
          : `change the code, and run \`baton run attempt ${run} --approach TEXT\` again`,
      facts: result,
    });
  },
});
