// Running a contract's set-up and its checks in one folder.
import { type CheckResult, describeFailure, type NamedCheck, runCheck } from "#checks";
import type { GitPlace } from "#git";
import { type Contract, splitPair } from "#relay/contract";
import { timeoutOf } from "#relay/inputs";
import { redact, runShell } from "#system";
import { setupExcerpt } from "./setup-output.ts";

export interface SetupFailure {
  /** The command, and how it ended. */
  setupFailure: string;
  output: string;
}

export function checksOf({ items }: Contract): NamedCheck[] {
  return items.filter((item) => "command" in item);
}

/** A service that the set-up starts in the background lives until `work` has ended. */
export async function afterSetup<T extends object>(
  { context, top }: GitPlace,
  contract: Pick<Contract, "setup" | "timeout">,
  work: () => Promise<T>,
): Promise<T | SetupFailure> {
  const { setup } = contract;
  if (setup === undefined) return work();
  let result: T | undefined;
  const ended = await runShell(context, setup, {
    directory: top,
    timeout: timeoutOf(contract),
    label: "Set-up",
    async onSuccess() {
      result = await work();
    },
  });
  return (
    result ?? {
      setupFailure: `the set-up \`${redact(setup).text}\` ${describeFailure(ended)}`,
      output: setupExcerpt(context, ended.output),
    }
  );
}

export function runContractCheck(
  { context, top }: GitPlace,
  contract: Contract,
  { name, command }: NamedCheck,
): Promise<CheckResult> {
  const resultsFile = contract.results?.map(splitPair).find((each) => each.name === name)?.value;
  return runCheck(context, command, { name, directory: top, timeout: timeoutOf(contract), resultsFile });
}
