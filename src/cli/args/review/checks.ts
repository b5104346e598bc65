// The bean's checks as part of a review command: `validation run` with no command, and `--validate`.
import { describeFailure } from "#checks";
import type { Ledger } from "#ledger";
import { briefId, differencesFrom, fullId, type Revision, type Writer } from "#review";
import { type BatonError, parseDuration, usageError } from "#system";
import { findBeanChecks, type RecordCheckOptions, type RecordedCheck, recordBeanChecks } from "#tasks";
import { termsFromConfig } from "../contract.ts";
import type { ReviewOutput } from "./command.ts";

/** Empty if the bean has no checks. `only` chooses one by its name. */
export async function runBeanChecks(
  writer: Writer & { track: string },
  revision: Revision,
  { only, fresh = false, timeout, text }: Partial<RecordCheckOptions> & { only?: string | undefined } = {},
): Promise<RecordedCheck[]> {
  const { ledger, track } = writer;
  const found = await findBeanChecks(ledger, revision, termsFromConfig(ledger.repository.config));
  const checks = found.checks.filter(({ name }) => name === (only ?? name));
  if (found.checks.length === 0) return [];
  if (checks.length === 0) {
    const hint = `name one of ${found.checks.map(({ name }) => name).join(", ")}, or give a command after --`;
    throw usageError(`the bean has no check "${only}"`, hint);
  }
  const limit = timeout ?? parseDuration(found.timeout ?? "");
  return recordBeanChecks(writer, revision, { ...found, checks, track, text, fresh, timeout: limit });
}

export async function findSetup({ ledger }: Pick<Writer, "ledger">, revision: Revision): Promise<string | undefined> {
  return (await findBeanChecks(ledger, revision, termsFromConfig(ledger.repository.config))).setup;
}

export async function noChecksError(ledger: Ledger, revision: Revision): Promise<BatonError> {
  const name = briefId("rev", revision.id);
  const [bean] = revision.beans;
  const isHere = (await differencesFrom(ledger, revision)).length === 0;
  const needsSetup = !isHere && (await findSetup({ ledger }, revision)) === undefined;
  const run = `baton review validation run ${name}${isHere ? "" : " --fresh"} -- ${needsSetup ? '"INSTALL && COMMAND"' : "COMMAND"}`;
  return usageError(
    bean
      ? `neither ${bean} nor the config names a check that can run here`
      : `${name} has no bean, and the config names no check`,
    `run one with \`${run}\`${needsSetup ? " (a fresh copy has no dependencies installed)" : ""}, or set land.checks in .baton/config.yml`,
  );
}

/** What to try first when a check fails in a fresh checkout that nothing has prepared. */
export function setupAdvice(checks: readonly RecordedCheck[]): string {
  return checks.some(({ status, lackedSetup }) => status !== "passed" && lackedSetup)
    ? "it ran in a fresh copy with no set-up, so with no dependencies installed; if it needs some, install them in the command, or set assign.setup in .baton/config.yml; otherwise "
    : "";
}

export function checksView(checks: readonly RecordedCheck[]): object[] {
  return checks.map(({ name, status, fresh, result, written }) => ({
    validationCheckId: fullId("validation", written.event.id),
    checkName: name,
    status,
    exitCode: result.exitCode,
    fresh,
  }));
}

export function checkLines(checks: readonly RecordedCheck[]): string[] {
  return checks.map(({ name, status }) => `${name} ${status}`);
}

/** For the first check that did not pass. */
export function checkFailure(checks: readonly RecordedCheck[]): ReviewOutput["failure"] {
  const [failed, ...others] = checks.filter(({ status }) => status !== "passed");
  if (failed === undefined) return undefined;
  const { name, result } = failed;
  const { edited = [], output } = result;
  const message =
    edited.length > 0
      ? `${name} passed, but files of the revision changed while it ran, so it is recorded as errored`
      : `${name} ${describeFailure(result)}, and that is recorded`;
  const lastLines = output === "" ? [] : output.split("\n").slice(-20);
  const [bean] = failed.written.revision.beans;
  const again = bean ? `with \`baton review capture ${bean}\`` : "with --supersedes";
  const isUnjudged = failed.status === "errored" && edited.length === 0;
  const remedy = isUnjudged
    ? result.timedOut
      ? "see what it waits for, or allow more time with `validation run --timeout`"
      : "see that its program is installed and spelt right, and run it again"
    : `${edited.length > 0 ? "to keep those changes" : "fix it"}, capture again ${again}, and run it again`;
  return {
    code: "CHECK_FAILED",
    kind: "failed",
    message: [message, ...checkLines(others)].join("; "),
    details: edited.length > 0 ? edited.slice(0, 10) : lastLines,
    hint: `${setupAdvice(checks)}${remedy}`,
  };
}
