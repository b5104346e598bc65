// Where the checks find the work: on the remotes, or offline, in the executor's own repositories.

import { type CloneSource, fullRef, localBranchFor, plainUrl, resolve } from "#git";
import { worksOffline } from "#ledger";
import { type Address, type Contract, IN_PLACE, parseAddress, parseSource, splitPair } from "#relay/contract";
import { allowsPush, type CheckedCommit } from "#relay/rules";
import { readHolding, type SyncedRelay, workRef, worksHere } from "#relay/store";
import { reachableSource } from "./probe.ts";

/** The inputs that are git repositories, each with its address. */
export function gitInputs({ inputs }: Contract): (Address & { name: string })[] {
  return inputs.flatMap(({ name, source }) => {
    const address = parseSource(source);
    return address?.kind === "git" ? { ...address, name } : [];
  });
}

export function checkAddress({ relay, branch }: SyncedRelay): Address {
  const { check_on } = relay.contract;
  return parseAddress([IN_PLACE, relay.assignment.payload.branch].includes(check_on) ? branch : check_on, "ref");
}

/** The `check_with` repositories that have an address of their own. The others are inputs, cloned at their pins. */
export function companionAddresses({ check_with }: Contract): Address[] {
  return check_with.flatMap((each) => splitPair(each).value ?? []).map((written) => parseAddress(written, "url"));
}

export function isHanded({ branch }: SyncedRelay, { url, ref }: Address): boolean {
  return url === "" && fullRef(ref) === fullRef(branch);
}

/** Offline, a ref that the executor may push is the local branch of that name, here or in the copy of an input. */
export async function sourceFor(synced: SyncedRelay, address: Address): Promise<CloneSource> {
  const { ledger, relay } = synced;
  if (!worksOffline(ledger) || !(isHanded(synced, address) || allowsPush(relay.contract, address)))
    return reachableSource(ledger, address);
  if (worksHere(synced) && isHanded(synced, address))
    return { url: ledger.repository.top, ref: workRef(synced.id), standsIn: true };
  const inputs = gitInputs(relay.contract).filter(({ url }) => plainUrl(url) === plainUrl(address.url));
  const copies = readHolding(ledger.repository, relay).copies.filter((copy) =>
    inputs.some(({ name }) => name === copy.name),
  );
  for (const top of [...(address.url === "" ? [ledger.repository.top] : []), ...copies.map(({ path }) => path)]) {
    const isHere = top === ledger.repository.top && isHanded(synced, address);
    const ref = isHere ? await localBranchFor(ledger.repository, synced.branch) : address.ref;
    if (await resolve({ context: ledger.context, top }, fullRef(ref))) return { url: top, ref, standsIn: true };
  }
  return reachableSource(ledger, address);
}

/** The checked commits, each with the address that it belongs at. Inputs at their pins are left out. */
export function resultsIn(synced: SyncedRelay, commits: readonly CheckedCommit[]): (Address & { commit: string })[] {
  const companions = synced.relay.contract.check_with.map(splitPair);
  return commits.flatMap(({ name, commit }, index) => {
    if (index === 0) return { ...checkAddress(synced), commit };
    const written = companions.find((each) => each.name === name)?.value;
    return written === undefined ? [] : { ...parseAddress(written, "url"), commit };
  });
}
