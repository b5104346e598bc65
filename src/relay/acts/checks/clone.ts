// The fresh clones that a contract's checks run in.
import { basename, join } from "node:path";
import { checkOut } from "#checks";
import {
  type FileToCommit,
  fullRef,
  type GitPlace,
  lastListing,
  type RemoteListing,
  resolve,
  servedCommit,
} from "#git";
import { worksOffline } from "#ledger";
import { type Address, IN_PLACE, parseAddress, parseSource, splitPair } from "#relay/contract";
import { checkAddress, cloneAtPin, isHanded, locate, sourceFor } from "#relay/inputs";
import type { CheckedCommit } from "#relay/rules";
import type { SyncedRelay } from "#relay/store";
import { BatonError, redact, withScratch } from "#system";

export interface CheckCloneOptions {
  commit: string;
  /** What is laid over that commit. */
  overlay?: readonly FileToCommit[];
  overlayFrom?: string | undefined;
  /** The commits to put beside it. By default, those that the remotes serve now. */
  companions?: readonly CheckedCommit[];
}

/** Runs `work` in a clone that has the contract's `check_with` repositories beside it, and then removes them all. */
export function withCheckClone<T>(
  synced: SyncedRelay,
  { commit, overlay, overlayFrom, companions: pinned = [] }: CheckCloneOptions,
  work: (clone: GitPlace, companions: CheckedCommit[]) => Promise<T>,
): Promise<T> {
  const { ledger, relay } = synced;
  return withScratch(ledger.context, async (folder) => {
    const companions = relay.contract.check_with.map(splitPair);
    const repoName = basename(relay.assignment.payload.repo).replace(/^\.*$/, "repo");
    const top = join(folder, companions.some(({ name }) => name === repoName) ? `${repoName}.checked` : repoName);
    const source =
      relay.contract.check_on === IN_PLACE
        ? { url: ledger.repository.top, ref: "HEAD", standsIn: true }
        : await sourceFor(synced, checkAddress(synced));
    // The commit is one that this repository was seen to serve, and no other file of this clone is checked out.
    const borrows = checkAddress(synced).url === "";
    const clone = await checkOut(ledger.repository, {
      commit,
      source: {
        ...source,
        overlay,
        overlayFrom,
        borrows,
        listing: source.standsIn ? undefined : listingFor(synced, source.url),
      },
      folder: top,
    });
    const commits = [];
    for (const [index, companion] of companions.entries())
      commits.push(await cloneCompanion(synced, companion, { folder, commit: pinned[index]?.commit }));
    return work(clone, commits);
  });
}

/** The remote's refs as this command saw them listed, with the handed branch where it has been pushed since. */
function listingFor({ ledger: { remote }, branch, tip }: SyncedRelay, url: string): RemoteListing | undefined {
  const listing = remote?.url === url ? lastListing(remote) : undefined;
  return listing && tip ? { ...listing, refs: new Map(listing.refs).set(fullRef(branch), tip) } : listing;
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

async function cloneCompanion(
  synced: SyncedRelay,
  { name, value }: ReturnType<typeof splitPair>,
  { folder, commit: wanted }: { folder: string; commit: string | undefined },
): Promise<CheckedCommit> {
  const { ledger, relay } = synced;
  const input = relay.contract.inputs.find((each) => each.name === name);
  const source = parseSource(input?.source ?? "");
  if (value === undefined && input !== undefined && source?.kind === "git") {
    const { commit } = await cloneAtPin(ledger, { name, address: source, expected: input.expected }, folder);
    return { name, ref: source.ref, commit };
  }
  const address = parseAddress(value ?? "", "url");
  const commit = wanted ?? (await requireServedCommit(synced, address));
  await checkOut(ledger.repository, { commit, source: await sourceFor(synced, address), folder: join(folder, name) });
  return { name, ref: address.ref, commit };
}
