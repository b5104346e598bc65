// Measuring one input, and comparing it with its pin.
import { bordersOn, type GitPlace, isAncestor, isShallow, resolve } from "#git";
import { type Ledger, worksOffline } from "#ledger";
import {
  type Address,
  BASE,
  type Contract,
  type Input,
  type PinSource,
  parseCommits,
  parseSource,
} from "#relay/contract";
import { allowsPush, type Measurement } from "#relay/rules";
import type { InputCopy, SyncedRelay } from "#relay/store";
import { parseDuration, redact, stop } from "#system";
import { inspectCopy } from "./copy.ts";
import { localUrl, type PathProbe, probe, probeContains, probeFile, probeGit, reachableSource } from "./probe.ts";

const MAX_LISTED_PATHS = 5;

export function timeoutOf(contract: Pick<Contract, "timeout">): number {
  return parseDuration(contract.timeout) ?? 0;
}

export function matchesPin({ status }: Measurement): boolean {
  return status === "match" || status === "confirmed";
}

export async function measureInput(
  { ledger, relay }: SyncedRelay,
  input: Input,
  { copy, confirmed }: { copy?: InputCopy | undefined; confirmed?: boolean } = {},
): Promise<Measurement> {
  const { name, expected } = input;
  const source = parseSource(input.source);
  if (source === undefined)
    return { name, expected, have: null, status: confirmed ? "confirmed" : "unconfirmed", where: input.source };
  if (source.kind !== "git")
    return compare(input, source, await probe(ledger, source, { name, expected, timeout: timeoutOf(relay.contract) }));
  // Once the work has begun, a ref that the executor may push to may have moved on.
  const mayMove = relay.claim !== undefined && allowsPush(relay.contract, source);
  const served = await measureServed(ledger, input, { address: source, mayMove });
  const isPostponed = served.status === "unmeasured" && worksOffline(ledger);
  if (copy === undefined || (served.status !== "match" && !isPostponed)) return { ...served, copy: copy?.path ?? null };
  const { head, fits, problem } = await inspectCopy(ledger, copy, { expected, contract: relay.contract });
  if (isPostponed && fits) return { ...served, have: head ?? null, copy: copy.path };
  const status = head === undefined ? "unmeasured" : fits ? "match" : "mismatch";
  return { name, expected, have: head ?? null, status, where: copy.path, copy: copy.path, ...(problem && { problem }) };
}

/** A pinned file or folder in the checkout where the checks run. */
export async function measureFile(place: GitPlace, input: Input, path: string): Promise<Measurement> {
  const found = await probeFile(place, path, input.expected);
  // Checks that find only some of their tests could pass without running the rest.
  if (found.isPartial) {
    throw stop(
      "PIN_UNMEASURED",
      `the checks run here, and this sparse checkout leaves out files of the pinned ${path}`,
      {
        hint: "run `git sparse-checkout disable`, and then the command again",
      },
    );
  }
  return compare(input, { kind: "file", path }, found);
}

export async function measureBase({ ledger, relay, branch }: SyncedRelay, confirmed: boolean): Promise<Measurement> {
  const { base, branch: handed } = relay.assignment.payload;
  const head = await resolve(ledger.repository, "HEAD");
  const measurement = { name: BASE, expected: `contains ${base}`, have: head ?? null, where: "this checkout" };
  if (head !== undefined && (await isAncestor(ledger.repository, base, head)))
    return { ...measurement, status: "match" };
  if (head !== undefined && isShallow(ledger.repository)) {
    if (await bordersOn(ledger.repository, head, base)) return { ...measurement, status: "match" };
    const problem = `this clone is shallow; \`baton fetch ${relay.id}\` gets the history where the remote answers`;
    if (worksOffline(ledger)) return { ...measurement, status: "unmeasured", problem };
  }
  // After a squash merge the base commit is gone although its content is there, so the executor has to confirm it.
  const squashed = branch !== handed;
  return { ...measurement, status: squashed ? (confirmed ? "confirmed" : "unconfirmed") : "mismatch" };
}

export async function measureServed(
  ledger: Ledger,
  { name, expected }: Input,
  { address, mayMove }: { address: Address; mayMove: boolean },
): Promise<Measurement> {
  const suffix = reachableSource(ledger, address).standsIn ? ", as last collected" : "";
  const where = redact(`${localUrl(ledger, address.url)}#${address.ref}${suffix}`).text;
  const { value, problem } = await probeGit(ledger, address);
  if (value === undefined) return { name, expected, have: null, status: "unmeasured", where, problem };
  const { contains = false, commits = [] } = parseCommits(expected) ?? {};
  const measured = { name, expected, have: value, where };
  if (commits.length > 0 && commits.every((commit) => value.startsWith(commit)))
    return { ...measured, status: "match" };
  if (commits.length === 0 || !(contains || mayMove)) return { ...measured, status: "mismatch" };
  const history = await probeContains(ledger, address, { tip: value, commits });
  return history.problem === undefined
    ? { ...measured, status: "match" }
    : { ...measured, status: "mismatch", problem: history.problem };
}

export function compare(
  { name, expected }: Input,
  source: Exclude<PinSource, { kind: "git" }>,
  { value, problem, differing = [] }: PathProbe,
): Measurement {
  const where = source.kind === "file" ? source.path : redact(source.command).text;
  if (value === undefined) return { name, expected, have: null, status: "unmeasured", where, problem };
  const matches = source.kind === "file" ? value.startsWith(expected.toLowerCase()) : value === expected;
  const measured: Measurement = {
    name,
    expected,
    have: redact(value).text,
    status: matches ? "match" : "mismatch",
    where,
  };
  return differing.length > 0 ? { ...measured, problem: `it differs in ${listPaths(differing)}` } : measured;
}

function listPaths(paths: readonly string[]): string {
  const more = paths.length - MAX_LISTED_PATHS;
  return `${paths.slice(0, MAX_LISTED_PATHS).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}
