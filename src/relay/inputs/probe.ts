// Reading the present value of a pin's source.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import {
  type CloneSource,
  commitsMissingFrom,
  type GitPlace,
  isSwitchedOn,
  type Repository,
  resolve,
  servedCommit,
  withHistory,
  workingBlobId,
} from "#git";
import { type Ledger, worksOffline } from "#ledger";
import { type Address, isObjectIdPrefix, type PinSource } from "#relay/contract";
import {
  BatonError,
  excerpt,
  expandHome,
  keepOwnError,
  oneLine,
  onUnreachable,
  type Parsed,
  runShell,
  stripControls,
  unlessSystemError,
} from "#system";
import { mirrorOf } from "./mirror.ts";
import { type PathState, readPathState } from "./pinned-path.ts";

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

export async function probe(
  ledger: Ledger,
  source: PinSource,
  run: { name: string; timeout: number; expected: string | undefined },
): Promise<PathProbe> {
  const { repository, context } = ledger;
  if (source.kind === "git") return probeGit(ledger, source);
  if (source.kind === "file") return probeFile(repository, source.path, run.expected);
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

/** What is known of a pinned file or folder besides its id. */
export type PathProbe = Probe & Partial<Omit<PathState, "id">>;

/** `expected` is the pinned id or its start, if there is one yet. */
export async function probeFile(
  place: GitPlace | Repository,
  path: string,
  expected: string | undefined,
): Promise<PathProbe> {
  const wanted = expected?.toLowerCase() || undefined;
  const stats = unlessSystemError(() => lstatSync(join(place.top, path)));
  const blob = stats && !stats.isDirectory() ? await workingBlobId(place, path) : undefined;
  // One process settles the usual case. A link stands for the file that it leads to, which the index does not know.
  if (blob !== undefined && (stats?.isSymbolicLink() || blob.startsWith(wanted ?? ""))) return { value: blob };
  if (stats?.isSymbolicLink()) return { problem: `${path} is a link, and not to a file` };
  // A fresh clone for the checks is never sparse, whatever its set-up has done to its config.
  const isSparse = "config" in place && isSwitchedOn(place, "core.sparsecheckout");
  const state = await readPathState(place, path, { expected: wanted, isSparse }).catch(keepOwnError);
  if (state instanceof BatonError) return { problem: [state.message, ...state.details.slice(0, 1)].join(": ") };
  if (state !== undefined) return { value: state.id, isPartial: state.isPartial, differing: state.differing };
  if (blob !== undefined) return { value: blob };
  return { problem: stats ? `the folder ${path} has no file that git would commit` : `there is no file ${path}` };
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
