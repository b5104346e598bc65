// Reading the present value of a pin's source.

import {
  type CloneSource,
  commitsMissingFrom,
  type GitPlace,
  type Repository,
  resolve,
  servedCommit,
  withHistory,
  workingBlobId,
} from "#git";
import { type Ledger, worksOffline } from "#ledger";
import { type Address, isObjectIdPrefix, type PinSource } from "#relay/contract";
import { excerpt, expandHome, oneLine, onUnreachable, type Parsed, runShell, stripControls } from "#system";
import { mirrorOf } from "./mirror.ts";

/** A value, or why there is none. */
export type Probe = Parsed<string>;

const LONGEST_VALUE = 2000;

/** The URL that an address in a contract means on this machine. */
export function locate(ledger: Ledger, { url, ref }: Address): CloneSource {
  return { url: localUrl(ledger, url), ref };
}

export function localUrl({ repository, remote, context }: Ledger, written: string): string {
  return written === "" ? (remote?.url ?? repository.top) : expandHome(written, context.settings.userHome);
}

/** Where to read an address from: offline, its local mirror if there is one, and otherwise its URL. */
export function reachableSource(ledger: Ledger, address: Address): CloneSource {
  return (worksOffline(ledger) ? mirrorOf(ledger, address) : undefined) ?? locate(ledger, address);
}

export async function probe(ledger: Ledger, source: PinSource, run: { name: string; timeout: number }): Promise<Probe> {
  const { repository, context } = ledger;
  if (source.kind === "git") return probeGit(ledger, source);
  if (source.kind === "file") return probeFile(repository, source.path);
  const options = { directory: repository.top, timeout: run.timeout, label: `Input ${run.name}`, separate: true };
  const { exitCode, timedOut, output, errors } = await runShell(context, source.command, options);
  const value = stripControls(output).trim();
  if (timedOut) return { problem: "its command ran out of time" };
  if (exitCode !== 0)
    return { problem: oneLine(`its command exited ${exitCode} ${excerpt(context, errors).slice(-300)}`) };
  if (value === "") return { problem: "its command printed nothing on stdout" };
  return value.length > LONGEST_VALUE
    ? { problem: `its command printed over ${LONGEST_VALUE} characters; pin a digest of them` }
    : { value };
}

export async function probeFile(place: GitPlace, path: string): Promise<Probe> {
  const value = await workingBlobId(place, path);
  return value === undefined ? { problem: `there is no file ${path}` } : { value };
}

export function probeGit(ledger: Ledger, address: Address): Promise<Probe> {
  return readServed(ledger.repository, reachableSource(ledger, address)).catch(unreachableAsProblem);
}

async function readServed(repository: Repository, source: CloneSource): Promise<Probe> {
  const { url, ref } = source;
  let value = await servedCommit(repository, source);
  // A ref that is itself a commit id is not advertised, and has to be looked for.
  if (value === undefined && isObjectIdPrefix(ref))
    value = await withHistory(repository, { ...source, commit: ref }, (clone) => resolve(clone, `${ref}^{commit}`));
  return value === undefined ? { problem: `${url} has no ${ref}` } : { value };
}

/** Gives `tip` as the value if its history at the source contains all of `commits`. */
export function probeContains(
  ledger: Ledger,
  address: Address,
  { tip, commits }: { tip: string; commits: readonly string[] },
): Promise<Probe> {
  return withHistory(ledger.repository, { ...reachableSource(ledger, address), commit: tip }, async (clone) => {
    const missing = await commitsMissingFrom(clone, tip, commits);
    return missing.length === 0 ? { value: tip } : { problem: `it does not contain ${missing.join(", ")}` };
  }).catch(unreachableAsProblem);
}

const unreachableAsProblem = onUnreachable(({ message, details }) => ({
  problem: [message, ...details.slice(0, 1)].join(": "),
}));
