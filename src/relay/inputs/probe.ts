// Reading the present value of a pin's source.

import { resolve, workingBlobId } from "../../git/objects.ts";
import { type CloneSource as GitSource, missingFrom, servedCommit, withHistory } from "../../git/remote/clone.ts";
import type { GitPlace } from "../../git/run.ts";
import { type Ledger, worksOffline } from "../../ledger/ledger.ts";
import { expandHome } from "../../system/disk/files.ts";
import { isKind } from "../../system/error.ts";
import { excerpt, runShell } from "../../system/shell.ts";
import { oneLine, stripControls } from "../../system/text.ts";
import { type Address, isObjectIdPrefix, type PinSource } from "../contract/source.ts";
import { mirrorOf } from "./mirror.ts";

/** A value, or why there is none. */
export type Probe = { value: string; problem?: undefined } | { value?: undefined; problem: string };

const LONGEST_VALUE = 2000;

/** The URL that an address in a contract means on this machine. */
export function locate({ repository, remote, context }: Ledger, { url, ref }: Address): GitSource {
  return { url: url === "" ? (remote?.url ?? repository.top) : expandHome(url, context.settings.userHome), ref };
}

/** Where to read an address from: offline, its local mirror if there is one, and otherwise its URL. */
export function reach(ledger: Ledger, address: Address): GitSource {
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
  const source = reach(ledger, address);
  return catchUnreachable(async () => {
    const served = await servedCommit(ledger.repository, source);
    // A ref that is itself a commit id is not advertised, and has to be looked for.
    const value =
      served ??
      (isObjectIdPrefix(source.ref)
        ? await withHistory(ledger.repository, { ...source, commit: source.ref }, (clone) =>
            resolve(clone, `${source.ref}^{commit}`),
          )
        : undefined);
    return value === undefined ? { problem: `${source.url} has no ${source.ref}` } : { value };
  });
}

/** Gives `tip` as the value if its history at the source contains all of `commits`. */
export function probeContains(
  ledger: Ledger,
  address: Address,
  history: { tip: string; commits: readonly string[] },
): Promise<Probe> {
  const { tip, commits } = history;
  return catchUnreachable(async () => {
    const missing = await withHistory(ledger.repository, { ...reach(ledger, address), commit: tip }, (clone) =>
      missingFrom(clone, tip, commits),
    );
    return missing.length === 0 ? { value: tip } : { problem: `it does not contain ${missing.join(", ")}` };
  });
}

async function catchUnreachable(read: () => Promise<Probe>): Promise<Probe> {
  try {
    return await read();
  } catch (error) {
    if (isKind(error, "unreachable")) return { problem: [error.message, ...error.details.slice(0, 1)].join(": ") };
    throw error;
  }
}
