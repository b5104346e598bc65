import { fullRef, plainUrl } from "#git";
import { type Address, type Contract, parseAddress } from "#relay/contract";
import { oneLine } from "#system";

/** `glob` is `[URL#]GLOB`, in which `*` stands for anything, slashes too. An empty URL is the handed repository. */
export function covers(glob: string, { url, ref }: Address): boolean {
  return plainUrl(parseAddress(glob, "ref").url) === plainUrl(url) && coversRef(glob, ref);
}

/** Matches by hand, because as a regular expression each extra star would multiply the time of a mismatch. */
function fitsGlob(name: string, glob: string): boolean {
  const [first = "", ...middle] = glob.split("*");
  const last = middle.pop();
  if (last === undefined) return name === glob;
  let end = first.length;
  for (const part of middle) {
    const start = name.indexOf(part, end);
    if (start === -1) return false;
    end = start + part.length;
  }
  return name.startsWith(first) && name.slice(end).endsWith(last);
}

/** Whether the glob names this ref, in whichever repository. */
export function coversRef(glob: string, ref: string): boolean {
  return fitsGlob(fullRef(ref), fullRef(parseAddress(glob, "ref").ref));
}

/** The URL of each glob. The empty one is the handed repository. */
export function urlsOfGlobs(globs: readonly string[]): string[] {
  return [...new Set(globs.map((glob) => parseAddress(glob, "ref").url))];
}

export function allowsPush(contract: Contract, address: Address): boolean {
  return contract.push_to.some((glob) => covers(glob, address));
}

/** Describes everything that the contract `next` allows and `previous` did not. */
export function describeWidenings(previous: Contract, next: Contract): string[] {
  const changes = [];
  for (const glob of next.push_to)
    if (!allowsPush(previous, parseAddress(glob, "ref"))) changes.push(`allows pushing to ${glob}`);
  const remaining = next.limits.map(oneLine);
  for (const limit of previous.limits.map(oneLine))
    if (!remaining.includes(limit)) changes.push(`drops the limit "${limit}"`);
  for (const role of previous.require_signed)
    if (!next.require_signed.includes(role)) changes.push(`lets the ${role} write unsigned`);
  if (previous.trust_branch !== undefined && previous.trust_branch !== next.trust_branch)
    changes.push("changes the trust branch");
  return changes;
}
