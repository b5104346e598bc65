// Running checks on a revision and recording their results: one command, or the checks of the revision's bean.

import { join } from "node:path";
import { DEFAULT_CHECK_TIMEOUT, type NamedCheck, runCheck } from "#checks";
import type { Ledger } from "#ledger";
import { afterSetup, setupLines } from "#relay/acts";
import { readBeanTerms, splitPair, type Terms } from "#relay/contract";
import { loadRelay } from "#relay/store";
import {
  appendFeedback,
  briefId,
  checkRevision,
  differencesFrom,
  inFreshCheckout,
  type ReviewEventOf,
  type Revision,
  type ValidationResult,
  validationStatus,
  type WriteResult,
  type Writer,
} from "#review";
import { BatonError, formatTime, ignoreOwnError, realPath, silent, slashPath } from "#system";
import { findBeanAnywhere } from "../store/find-bean.ts";

export interface BeanChecks extends Pick<Terms, "setup" | "timeout" | "results"> {
  checks: NamedCheck[];
}

export interface RecordedCheck {
  name: string;
  fresh: boolean;
  /** Whether it ran in a fresh checkout that no set-up had prepared. */
  lackedSetup: boolean;
  status: ReturnType<typeof validationStatus>;
  result: ValidationResult;
  written: WriteResult;
}

export interface RecordCheckOptions {
  track: string;
  text?: ReviewEventOf<"validation">["payload"]["text"];
  fresh: boolean;
  /** Milliseconds. */
  timeout?: number | undefined;
  /** The command that prepares a fresh checkout. */
  setup?: string | undefined;
}

/**
 * The checks of the bean's contract, else of its Done when, else `defaults`, else the project's `land.checks`. A command
 * that someone recorded on the revision is never run, since anyone who can push may record one.
 */
export async function findBeanChecks(ledger: Ledger, revision: Revision, defaults: Terms): Promise<BeanChecks> {
  const [id] = revision.beans;
  const contract = id === undefined ? undefined : (await loadRelay(ledger, id)).relay?.contract;
  const bean = id && !contract && (await findBeanAnywhere(silent(ledger.context), id).catch(ignoreOwnError));
  const own: Terms = contract ?? (bean ? readBeanTerms(bean.document).terms : {});
  // Such checks need other repositories beside this one, which only the relay provides.
  if (own.check_with?.length) return { checks: [] };
  const commandsIn = ({ items = [] }: Terms): NamedCheck[] => items.filter((item) => "command" in item);
  const ofProject = (ledger.repository.config["land.checks"] ?? [])
    .map(splitPair)
    .map(({ name, value = "" }) => ({ name, command: value }));
  const { setup, timeout, results } = contract ?? { ...defaults, ...own };
  const checks = [commandsIn(own), commandsIn(defaults), ofProject].find(({ length }) => length > 0) ?? [];
  return { checks, setup, timeout, results };
}

export function recordCommand(
  writer: Writer,
  revision: Revision,
  options: RecordCheckOptions & NamedCheck,
): Promise<RecordedCheck> {
  const { ledger } = writer;
  const { context, repository } = ledger;
  const { name, command, fresh, timeout } = options;
  if (!fresh)
    return record(writer, revision, options, () => checkRevision(ledger, revision, { name, command, timeout }));
  return inPreparedCheckout(ledger, revision, options, (top) => {
    const directory = join(top, slashPath(repository.top, realPath(context.directory)));
    return record(writer, revision, options, () => runCheck(context, command, { name, directory, timeout }));
  });
}

/** They run at the top of the working tree if that is the revision, and otherwise in a fresh checkout, after the set-up. */
export async function recordBeanChecks(
  writer: Writer,
  revision: Revision,
  { checks, results = [], ...options }: RecordCheckOptions & Omit<BeanChecks, "timeout">,
): Promise<RecordedCheck[]> {
  const { ledger } = writer;
  const { context, repository } = ledger;
  const { timeout } = options;
  const fresh = options.fresh || (await differencesFrom(ledger, revision)).length > 0;
  async function runAll(directory: string): Promise<RecordedCheck[]> {
    const atTop = { ...ledger, context: { ...context, directory } };
    const recorded = [];
    for (const { name, command } of checks) {
      const resultsFile = results.map(splitPair).find((each) => each.name === name)?.value;
      const run = (): Promise<ValidationResult> =>
        fresh
          ? runCheck(context, command, { name, directory, timeout, resultsFile })
          : checkRevision(atTop, revision, { name, command, timeout, resultsFile });
      recorded.push(await record(writer, revision, { ...options, name, command, fresh }, run));
    }
    return recorded;
  }
  return fresh ? inPreparedCheckout(ledger, revision, options, runAll) : runAll(repository.top);
}

async function inPreparedCheckout<T extends object>(
  ledger: Ledger,
  revision: Revision,
  { setup, timeout }: RecordCheckOptions,
  work: (top: string) => Promise<T>,
): Promise<T> {
  const terms = { setup, timeout: timeout === undefined ? DEFAULT_CHECK_TIMEOUT : `${Math.ceil(timeout / 1000)}s` };
  const outcome = await inFreshCheckout(ledger, revision, (top) =>
    afterSetup({ context: ledger.context, top }, terms, async () => ({ done: await work(top) })),
  );
  if ("done" in outcome) return outcome.done;
  throw new BatonError("CHECK_FAILED", `${outcome.setupFailure}, so no check was run`, {
    kind: "failed",
    details: setupLines(outcome.output, 20),
    hint: `\`baton review checkout ${briefId("rev", revision.id)} ../under-review\` rebuilds the revision in a folder where you can look into that`,
  });
}

async function record(
  writer: Writer,
  revision: Revision,
  { name, command, fresh, setup, track, text }: RecordCheckOptions & NamedCheck,
  run: () => Promise<ValidationResult>,
): Promise<RecordedCheck> {
  const { context } = writer.ledger;
  const started_at = formatTime(context.now());
  const result = await run();
  const status = validationStatus(result);
  const measured = { fresh, timed_out: result.timedOut, output: result.output };
  const times = { started_at, completed_at: formatTime(context.now()) };
  const ran = { name, command, status, exit_code: result.exitCode, measured, ...times };
  const written = await appendFeedback(writer, revision, {
    type: "review.validation",
    payload: { ...ran, track, text, trigger: "manual", logs: [] },
  });
  return { name, fresh, lackedSetup: fresh && setup === undefined, status, result, written };
}
