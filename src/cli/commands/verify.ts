import { appendFileSync } from "node:fs";
import { openLedger } from "#ledger";
import {
  type CheckOnlyOptions,
  type CheckOnlyReport,
  type CheckReport,
  checkOnly,
  reportLines,
  requestChanges,
  type VerifyResult,
} from "#relay/acts";
import { type Context, messageOf, usageError } from "#system";
import { combineErrors, verifyBean } from "#tasks";
import { command, flag, option, optionalOperand } from "../args/command.ts";
import { BRANCH } from "../args/relay.ts";
import { beanId, nonBlank } from "../args/values.ts";
import { readVerdictArgs, VERDICT_ARGS } from "../args/verdict.ts";
import { checkOnlyText, stepSummary } from "../text/check-only.ts";

const REASON = { value: "REASON", read: nonBlank };

export default command({
  meta: { description: "Run the checks as assigned on a fresh clone, and close the bean or send it back" },
  details:
    "Exits 5 if an item fails: the attempt is recorded, the claim ends, and the bean is todo again. Exits 3, and changes nothing, if the work needs proof and has none.",
  args: {
    id: optionalOperand({ help: "The bean, with or without its prefix; only --check-only can do without" }, beanId),
    ...VERDICT_ARGS,
    "request-changes": option("Run nothing, and send it back to the executor, who keeps the claim", REASON),
    "check-only": flag(
      "For CI: prove and check the checked-out commit, and record nothing; with no id, for each bean that it has",
    ),
    branch: BRANCH,
  },
  tool: { without: ["message-file", "branch", "check-only"] },
  examples: [
    "baton verify k3x9",
    'baton verify k3x9 --reject 2 -m "The changelog does not mention it"',
    'baton verify k3x9 --request-changes "Keep the test of empty pages"',
    "baton verify --check-only",
  ],
  async run(args, context): Promise<VerifyResult | Omit<VerifyResult, keyof CheckReport> | CheckOnlyReport> {
    const { id, branch, "request-changes": why } = args;
    const given = await readVerdictArgs(args, context);
    const { confirm, reject, prove, accept, message } = given;
    if (args["check-only"]) {
      if ([why, branch, accept, message, ...confirm, ...reject].some((value) => value !== undefined))
        throw usageError(
          "--check-only gives no verdict, so it takes only an id and --prove",
          "leave out the other flags",
        );
      return runCheckOnly(context, { id, prove });
    }
    if (id === undefined)
      throw usageError("baton verify needs ID", "name the bean; only --check-only finds beans by itself");
    if (why === undefined) return verifyBean(await openLedger(context), id, { ...given, branch });
    if (prove || accept !== undefined || message !== undefined || confirm.length + reject.length > 0)
      throw usageError("--request-changes gives no verdict, so it takes only its reason", "leave out the other flags");
    return requestChanges(await openLedger(context), id, { why, branch });
  },
  render(result) {
    if ("beans" in result) return checkOnlyText(result);
    const next = result.next ? [`Next: ${result.next}`] : [];
    return [...("results" in result ? reportLines(result) : []), result.line, ...next].join("\n");
  },
  failure(result) {
    if (!("beans" in result)) return undefined;
    // The first error gives the exit code, and work that fails says more than a check that could not be made.
    const errors = result.beans
      .flatMap(({ error }) => error ?? [])
      .sort((a, b) => Number(b.kind === "failed") - Number(a.kind === "failed"));
    const beans = result.beans.map(({ error, ...bean }) => ({ ...bean, code: error?.code, error: error?.message }));
    return combineErrors(errors, { ...result, beans });
  },
});

async function runCheckOnly(context: Context, options: CheckOnlyOptions): Promise<CheckOnlyReport> {
  // A test runner would add its own summary of each run, also of those that are meant to fail.
  const { GITHUB_STEP_SUMMARY: _summary, ...childEnvironment } = context.childEnvironment;
  const report = await checkOnly(await openLedger({ ...context, childEnvironment }), options);
  const path = context.settings.ci.stepSummary;
  const summary = stepSummary(report);
  try {
    if (path) appendFileSync(path, summary);
  } catch (error) {
    context.progress.warn(`the step summary was not written: ${messageOf(error)}`);
  }
  return report;
}
