// Preparing to work offline: mirroring every repository that a relay's pins and checks read.

import { fetchLfsTree, fetchMissingFiles, fillLfsStore, withHistory } from "#git";
import type { Ledger } from "#ledger";
import type { Address } from "#relay/contract";
import { allowsPush } from "#relay/rules";
import type { SyncedRelay } from "#relay/store";
import { keepOwnError, redact } from "#system";
import { checkAddress, companionAddresses, gitInputs, isHanded } from "./check-sources.ts";
import { lfsFilesInMirror, mirroredCommit, putInMirror } from "./mirror.ts";
import { locate, probeGit } from "./probe.ts";

export interface CollectedInput extends Address {
  /** Null where it could not be had. */
  commit: string | null;
  problem: string | null;
}

export function addressesRead(synced: SyncedRelay): Address[] {
  const pinned = gitInputs(synced.relay.contract).map(({ url, ref }) => ({ url, ref }));
  const checked = [checkAddress(synced), ...companionAddresses(synced.relay.contract)];
  const all = [...pinned, ...checked.filter((address) => !isHanded(synced, address))];
  return [...new Map(all.map((address) => [`${address.url}#${address.ref}`, address])).values()];
}

export async function collectInputs(synced: SyncedRelay): Promise<CollectedInput[]> {
  const { ledger, relay } = synced;
  const collected: CollectedInput[] = [];
  for (const address of addressesRead(synced)) {
    const { value: commit, problem } = await probeGit(ledger, address);
    // A ref that the executor is to push may not exist yet.
    if (commit === undefined && allowsPush(relay.contract, address)) continue;
    if (commit !== undefined && commit !== (await mirroredCommit(ledger, address))) {
      ledger.context.progress.say(
        `Collecting ${address.ref} of ${redact(address.url).text || relay.assignment.payload.repo}`,
      );
      await withHistory(ledger.repository, { ...locate(ledger, address), commit }, (from) =>
        putInMirror(ledger, address, { from, commit }),
      );
    }
    const failure = commit && (await collectLfsObjects(ledger, address, commit).catch(keepOwnError));
    collected.push(
      failure
        ? { ...address, commit: null, problem: failure.message }
        : { ...address, commit: commit ?? null, problem: problem ?? null },
    );
  }
  return collected;
}

async function collectLfsObjects(ledger: Ledger, address: Address, commit: string): Promise<void> {
  const { url } = locate(ledger, address);
  const files = await lfsFilesInMirror(ledger, address.url, commit);
  await fillLfsStore(ledger.repository, { ...files, remote: { name: url, url } });
}

/** Gets the files of the handed branch that a partial clone or LFS leaves on the remote. An offline claim needs them. */
export async function collectHandedFiles({ ledger, branch, tip }: SyncedRelay): Promise<void> {
  if (tip) await fetchMissingFiles(ledger.repository, tip);
  const failure = tip && (await fetchLfsTree(ledger.repository, tip).catch(keepOwnError));
  if (failure) ledger.context.progress.warn(`${branch} cannot be checked offline: ${failure.message}`);
}
