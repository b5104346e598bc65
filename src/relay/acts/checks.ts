// Running the checks under a contract's "Done when". `ready` and `verify` both use this.
import { basename, join } from "node:path";
import { checkOut, describeFailure, runCheck } from "#checks";
import { type GitPlace, resolve, servedCommit } from "#git";
import { worksOffline } from "#ledger";
import {
  type Address,
  type DoneItem,
  IN_PLACE,
  type Input,
  itemName,
  parseAddress,
  parseSource,
  splitPair,
} from "#relay/contract";
import {
  checkAddress,
  cloneAtPin,
  isHanded,
  locate,
  matchesPin,
  measureFile,
  sourceFor,
  timeoutOf,
} from "#relay/inputs";
import { abbreviated, type CheckedCommit, type ItemResult, type Measurement, type Relay } from "#relay/rules";
import type { SyncedRelay } from "#relay/store";
import { BatonError, excerpt, oneLine, redact, runShell, withScratch } from "#system";

export interface CheckReport {
  commits: CheckedCommit[];
  /** The pinned files, as the checked copy has them. */
  inputs: Measurement[];
  results: ItemResult[];
}

/** The names of the prose items that were given to `--confirm` and `--reject`. */
export interface ProseVerdicts {
  confirmed: readonly string[];
  rejected: readonly string[];
}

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
export async function runChecks(synced: SyncedRelay, verdicts: ProseVerdicts): Promise<CheckReport> {
  const { ledger, relay } = synced;
  if (relay.contract.check_on === IN_PLACE)
    return { ...(await runChecksIn(synced, ledger.repository, verdicts)), commits: [await commitToCheck(synced)] };
  return withScratch(ledger.context, async (folder) => {
    const work = await commitToCheck(synced);
    const commits = [work];
    const companions = relay.contract.check_with.map(splitPair);
    const repoName = basename(relay.assignment.payload.repo).replace(/^\.*$/, "repo");
    const top = join(folder, companions.some(({ name }) => name === repoName) ? `${repoName}.checked` : repoName);
    ledger.context.progress.say(`Cloning ${work.ref} at ${abbreviated(work.commit)} for the checks`);
    const source = await sourceFor(synced, checkAddress(synced));
    const clone = await checkOut(ledger.repository, { commit: work.commit, source, folder: top });
    for (const companion of companions) commits.push(await cloneCompanion(synced, companion, folder));
    return { commits, ...(await runChecksIn(synced, clone, verdicts)) };
  });
}

/** The commit that the checks would run on now. */
export async function commitToCheck(synced: SyncedRelay): Promise<CheckedCommit> {
  const { ledger, relay, branch, tip } = synced;
  const name = relay.assignment.payload.repo;
  const head = relay.contract.check_on === IN_PLACE ? await resolve(ledger.repository, "HEAD") : undefined;
  if (head !== undefined) return { name, ref: "HEAD", commit: head };
  const address = checkAddress(synced);
  if (isHanded(synced, address) && tip !== undefined && !worksOffline(ledger))
    return { name, ref: branch, commit: tip };
  return {
    name: redact(address.url).text || name,
    ref: address.ref,
    commit: await requireServedCommit(synced, address),
  };
}

export function resultsWithoutRunning({ contract }: Relay, verdicts: ProseVerdicts): ItemResult[] {
  return contract.items.map((item, index) => resultWithoutRunning(item, index, verdicts));
}

/** One line for each result, with the end of the output under a failure. */
export function resultLines(results: readonly ItemResult[]): string[] {
  return results.flatMap(({ name, status, command, text, exit_code, timed_out, output }) => {
    const hasFailed = status === "failed";
    const ending =
      hasFailed && exit_code !== undefined
        ? ` ${describeFailure({ exitCode: exit_code, timedOut: timed_out ?? false })}`
        : "";
    const tail = hasFailed && output ? output.split("\n").slice(-20) : [];
    return [
      `${status}  ${name}: ${redact(command ?? oneLine(text ?? "")).text}${ending}`,
      ...tail.map((line) => `    ${line}`),
    ];
  });
}

async function requireServedCommit(synced: SyncedRelay, address: Address): Promise<string> {
  const { ledger } = synced;
  const source = await sourceFor(synced, address);
  const commit = await servedCommit(ledger.repository, source);
  if (commit !== undefined) return commit;
  const url = redact(locate(ledger, address).url).text;
  throw new BatonError("CLONE_FAILED", `the checks need ${source.ref} of ${url}, which has no such ref`, {
    hint: worksOffline(ledger)
      ? "offline, that is the local branch of that name, here or in the copy of an input"
      : "that ref has to be pushed first",
  });
}

/** Clones a repository that the contract's `check_with` puts beside the work. */
async function cloneCompanion(
  synced: SyncedRelay,
  { name, value }: ReturnType<typeof splitPair>,
  folder: string,
): Promise<CheckedCommit> {
  const { ledger, relay } = synced;
  const input = relay.contract.inputs.find((each) => each.name === name);
  const source = parseSource(input?.source ?? "");
  if (value === undefined && input !== undefined && source?.kind === "git") {
    const { commit } = await cloneAtPin(ledger, { name, address: source, expected: input.expected }, folder);
    return { name, ref: source.ref, commit };
  }
  const address = parseAddress(value ?? "", "url");
  const commit = await requireServedCommit(synced, address);
  await checkOut(ledger.repository, { commit, source: await sourceFor(synced, address), folder: join(folder, name) });
  return { name, ref: address.ref, commit };
}

/** A service that the set-up starts in the background lives until the last check has ended. */
async function runChecksIn(
  { relay }: SyncedRelay,
  place: GitPlace,
  verdicts: ProseVerdicts,
): Promise<Omit<CheckReport, "commits">> {
  const { setup } = relay.contract;
  const measure = (): Promise<Measurement[]> =>
    Promise.all(pinnedFiles(relay).map((input) => measureFile(place, input, input.path)));
  const inputs = await measure();
  if (setup === undefined || !inputs.every(matchesPin)) return runItems(relay, place, { inputs, verdicts });
  let report: Omit<CheckReport, "commits"> | undefined;
  const ended = await runShell(place.context, setup, {
    directory: place.top,
    timeout: timeoutOf(relay.contract),
    label: "Set-up",
    async onSuccess() {
      // The set-up runs the executor's code, which could rewrite a pinned file.
      report = await runItems(relay, place, { inputs: await measure(), verdicts });
    },
  });
  if (report !== undefined) return report;
  throw new BatonError("SETUP_FAILED", `the set-up \`${redact(setup).text}\` ${describeFailure(ended)}`, {
    details: excerpt(place.context, ended.output).split("\n").slice(-20).filter(Boolean),
    hint: `this is no attempt; run it again once the set-up can pass here, or the coordinator has amended it with \`baton note ${relay.id} "…" --setup COMMAND\``,
  });
}

async function runItems(
  relay: Relay,
  place: GitPlace,
  { inputs, verdicts }: { inputs: Measurement[]; verdicts: ProseVerdicts },
): Promise<Omit<CheckReport, "commits">> {
  const { contract } = relay;
  const options = { directory: place.top, timeout: timeoutOf(contract) };
  const changed = inputs.filter((input) => !matchesPin(input)).map(changedPinResult);
  if (changed.length > 0) return { inputs, results: [...changed, ...resultsWithoutRunning(relay, verdicts)] };
  const results: ItemResult[] = [];
  for (const [index, item] of contract.items.entries()) {
    if ("text" in item) {
      results.push(resultWithoutRunning(item, index, verdicts));
      continue;
    }
    const { passed, exitCode, timedOut, output } = await runCheck(place.context, item.command, {
      ...options,
      name: item.name,
    });
    results.push({ ...item, status: passed ? "passed" : "failed", exit_code: exitCode, timed_out: timedOut, output });
  }
  return { inputs, results };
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
