import { fullRef } from "../../git/names.ts";
import { oneLine } from "../../system/text.ts";
import { type Address, parseAddress } from "../contract/source.ts";
import type { Contract } from "../contract/terms.ts";

/** One spelling for the ways of writing a repository's address: https, ssh, with or without `.git`. */
export function plainUrl(url: string): string {
  return url
    .replace(/^file:\/\//, "")
    .replace(/^[a-z+]+:\/\/(?:[^@/]*@)?([^/:]+)(?::(?:22|80|443))?/i, (_, host: string) => host.toLowerCase())
    .replace(/^(?:[^@/]*@)?([^/:]{2,}):(?!\d+\/)\/?/, (_, host: string) => `${host.toLowerCase()}/`)
    .replace(/\.git\/*$/, "")
    .replace(/(?<!\/)\/+$/, "");
}

/** `glob` is `[URL#]GLOB`, in which `*` stands for anything, slashes too. An empty URL is the handed repository. */
export function covers(glob: string, { url, ref }: Address): boolean {
  const allowed = parseAddress(glob, "ref");
  return plainUrl(allowed.url) === plainUrl(url) && fitsGlob(fullRef(ref), fullRef(allowed.ref));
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

export function allowsPush(contract: Contract, address: Address): boolean {
  return contract.push_to.some((glob) => covers(glob, address));
}

/** Describes everything that the contract `next` allows and `previous` did not. */
export function widenings(previous: Contract, next: Contract): string[] {
  const kept = new Set(next.limits.map(oneLine));
  return [
    ...next.push_to
      .filter((glob) => !allowsPush(previous, parseAddress(glob, "ref")))
      .map((glob) => `allows pushing to ${glob}`),
    ...previous.limits
      .map(oneLine)
      .filter((limit) => !kept.has(limit))
      .map((limit) => `drops the limit "${limit}"`),
    ...previous.require_signed
      .filter((role) => !next.require_signed.includes(role))
      .map((role) => `lets the ${role} write unsigned`),
    ...(previous.trust_branch === undefined || previous.trust_branch === next.trust_branch
      ? []
      : ["changes the trust branch"]),
  ];
}
