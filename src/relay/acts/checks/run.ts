// Measuring the items under a contract's "Done when". `ready` and `verify` both use this.
import { type CheckResult, isManifest } from "#checks";
import type { GitPlace } from "#git";
import { type DoneItem, IN_PLACE, type Input, itemName, parseSource } from "#relay/contract";
import { matchesPin, measureFile } from "#relay/inputs";
import {
  abbreviated,
  type CheckedCommit,
  failingNames,
  type ItemResult,
  type MeasuredWork,
  type Measurement,
  type Relay,
  suffices,
} from "#relay/rules";
import type { SyncedRelay } from "#relay/store";
import { BatonError, oneLine } from "#system";
import { measureWork } from "./base.ts";
import { commitToCheck, withCheckClone } from "./clone.ts";
import { afterSetup, runContractCheck } from "./commands.ts";
import { type ProveWorkOptions, proveWork, testDiff } from "./proof.ts";
import { proofDetails } from "./report.ts";
import { setupLines } from "./setup-output.ts";

export interface CheckReport extends MeasuredWork {
  commits: CheckedCommit[];
  /** The pinned files, as the checked copy has them. */
  inputs: Measurement[];
}

export interface ProofShortfall {
  summary: string;
  /** Lines that name the tests concerned. */
  details: string[];
  /** Lines of the work's changes to the tests. */
  diff: string[];
}

export interface CheckOutcome {
  report: CheckReport;
  /** Set where the checks passed, and their proof is not enough to close the bean. */
  shortfall?: ProofShortfall;
}

/** The names of the prose items that were given to `--confirm` and `--reject`. */
export interface ProseVerdicts {
  confirmed: readonly string[];
  rejected: readonly string[];
}

export interface RunChecksOptions {
  verdicts: ProseVerdicts;
  /** Whether to prove the work, if it passes. */
  prove: boolean;
  /** Measures the work from where it left this commit, whatever the contract's base is. */
  base?: string | undefined;
}

type ItemsMeasured = Pick<CheckReport, "inputs" | "results"> & { runs: CheckResult[] };

/** The pinned files that git tracks. They are measured in the checked copy, where an edit could change a result. */
export function pinnedFiles({ contract, assignment }: Relay): (Input & { path: string })[] {
  return contract.inputs.flatMap((input) => {
    const source = parseSource(input.source);
    return source?.kind === "file" && !assignment.payload.untracked.includes(input.name)
      ? { ...input, path: source.path }
      : [];
  });
}

/** Turns the words of `--confirm` or `--reject` into the names of prose items. */
export function proseItemNames({ id, contract }: Relay, words: readonly string[]): string[] {
  return words.map((word) => {
    const index = contract.items.findIndex(
      (item, at) => String(at + 1) === word || ("text" in item && item.text.startsWith(`${word}:`)),
    );
    const item = contract.items[index];
    if (item !== undefined && "text" in item) return itemName(item, index);
    const prose = contract.items.flatMap((each, at) => ("text" in each ? `${at + 1}. ${oneLine(each.text)}` : []));
    const message = `"${word}" is not an item in prose of ${id}; a command's result cannot be given by hand`;
    const hint = prose.length > 0 ? "name one of those by its number" : "leave it out";
    throw new BatonError("NO_SUCH_ITEM", message, { details: prose, hint });
  });
}

/** A failed clone or set-up is thrown as an error, because it says nothing about the work. */
export async function runChecks(
  synced: SyncedRelay,
  { verdicts, prove, base }: RunChecksOptions,
): Promise<CheckOutcome> {
  const { ledger, relay } = synced;
  const inPlace = relay.contract.check_on === IN_PLACE;
  const work = await commitToCheck(synced);
  async function measure(place: GitPlace, companions: CheckedCommit[]): Promise<CheckOutcome> {
    const change = await measureWork(synced, place, { work: work.commit, base });
    const { runs, ...items } = await measureItems(relay, place, verdicts);
    const report = { commits: [work, ...companions], ...items, change: change?.summary };
    if (!prove || failingNames(items.results).length > 0) return { report };
    return addProof(synced, report, {
      change,
      companions,
      after: inPlace || change?.work !== work.commit ? undefined : runs,
    });
  }
  if (inPlace) return measure(ledger.repository, []);
  ledger.context.progress.say(`Cloning ${work.ref} at ${abbreviated(work.commit)} for the checks`);
  return withCheckClone(synced, work, measure);
}

/** Proves work whose checks have passed, and says what the proof lacks. */
export async function addProof(
  synced: SyncedRelay,
  report: CheckReport,
  options: ProveWorkOptions,
): Promise<CheckOutcome> {
  const { change } = options;
  const { proof, output } = await proveWork(synced, options);
  const proved = { ...report, proof };
  if (suffices(synced.relay.contract, proved)) {
    const remark = proof.verdict === "proven" ? "" : "; that is enough for a refactor";
    return { report: { ...report, proof: { ...proof, summary: proof.summary + remark } } };
  }
  const manifests = proof.verdict === "weakened" ? (change?.files ?? []).filter(({ path }) => isManifest(path)) : [];
  const suspects = manifests.map(({ path }) => oneLine(`also changed, and it may say which tests run: ${path}`));
  const diff = change ? await testDiff(change, proof) : [];
  return {
    report: proved,
    shortfall: { summary: proof.summary, details: [...suspects, ...proofDetails(proof, output)], diff },
  };
}

export function resultsWithoutRunning({ contract }: Relay, verdicts: ProseVerdicts): ItemResult[] {
  return contract.items.map((item, index) => resultWithoutRunning(item, index, verdicts));
}

async function measureItems(relay: Relay, place: GitPlace, verdicts: ProseVerdicts): Promise<ItemsMeasured> {
  const measurePins = (): Promise<Measurement[]> =>
    Promise.all(pinnedFiles(relay).map((input) => measureFile(place, input, input.path)));
  const inputs = await measurePins();
  if (relay.contract.setup === undefined || !inputs.every(matchesPin))
    return runItems(relay, place, { inputs, verdicts });
  // The set-up runs the executor's code, which could rewrite a pinned file.
  const result = await afterSetup(place, relay.contract, async () =>
    runItems(relay, place, { inputs: await measurePins(), verdicts }),
  );
  if (!("setupFailure" in result)) return result;
  throw new BatonError("SETUP_FAILED", result.setupFailure, {
    details: setupLines(result.output, 20),
    hint: `this is no attempt; run it again once the set-up can pass here, or the coordinator has amended it with \`baton note ${relay.id} "…" --setup COMMAND\``,
  });
}

async function runItems(
  relay: Relay,
  place: GitPlace,
  { inputs, verdicts }: { inputs: Measurement[]; verdicts: ProseVerdicts },
): Promise<ItemsMeasured> {
  const changed = inputs.filter((input) => !matchesPin(input)).map(changedPinResult);
  if (changed.length > 0) return { inputs, results: [...changed, ...resultsWithoutRunning(relay, verdicts)], runs: [] };
  const measured: ItemsMeasured = { inputs, results: [], runs: [] };
  for (const [index, item] of relay.contract.items.entries()) {
    if ("text" in item) {
      measured.results.push(resultWithoutRunning(item, index, verdicts));
      continue;
    }
    const run = await runContractCheck(place, relay.contract, item);
    const { passed, exitCode: exit_code, timedOut: timed_out, output, totals } = run;
    measured.results.push({ ...item, status: passed ? "passed" : "failed", exit_code, timed_out, output, totals });
    measured.runs.push(run);
  }
  return measured;
}

function changedPinResult({ name, expected, have, where, problem }: Measurement): ItemResult {
  const text = `the pinned file ${where} has changed: expected ${abbreviated(expected)}, have ${abbreviated(have ?? "no such file")}`;
  return { name: `pin ${name}`, status: "failed", text: have !== null && problem ? `${text}; ${problem}` : text };
}

function resultWithoutRunning(item: DoneItem, index: number, { confirmed, rejected }: ProseVerdicts): ItemResult {
  const name = itemName(item, index);
  if ("command" in item) return { name, command: item.command, status: "not-run" };
  if (rejected.includes(name)) return { name, text: item.text, status: "failed" };
  return { name, text: item.text, status: confirmed.includes(name) ? "confirmed" : "unconfirmed" };
}
