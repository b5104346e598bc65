// The refs that a remote listed during a fetch. Git shows them only in its packet trace, and reading them from there
// saves the connection that `git ls-remote` would make.

import type { Environment } from "#system";

export interface RemoteListing {
  /** An annotated tag has a second entry, `NAME^{}`, for its commit. */
  refs: Map<string, string>;
  /** The branch that the remote's HEAD names, if it exists. */
  defaultBranch: string | undefined;
}

export const TRACE_PACKETS: Environment = { GIT_TRACE_PACKET: "2", GIT_TRACE_BARE: "1" };

const PACKET = /packet: +\S+[<>] .*\n?/g;
const LISTED_REF = /packet: +(?:fetch|git)< ([0-9a-f]{40,64}) (HEAD\b|refs\/(?:[^ \\\n]|\\[23][0-7]{2})+)(.*)/g;
/** The trace has a byte above 127 in octal: as 3 digits, or as 11 where C's `char` is signed. */
const ESCAPED_BYTES = /(?:\\(?:37777777[67][0-7]{2}|[23][0-7]{2}))+/g;

/** A refspec that fetches nothing, but makes git ask for the refs whose names begin with `prefix`. */
export function askingFor(prefix: string): string {
  return `${prefix}*/baton-matches-nothing:refs/baton-remotes/nothing/*`;
}

/** `listing` is undefined if the transport has no packets, as with a remote helper. `rest` is git's own output. */
export function readTrace(stderr: string): { listing: RemoteListing | undefined; rest: string } {
  const rest = stderr.replace(PACKET, "");
  if (!/packet: +(?:fetch|git)< /.test(stderr)) return { listing: undefined, rest };
  const listing: RemoteListing = { refs: new Map(), defaultBranch: undefined };
  for (const [, id = "", escaped = "", attributes = ""] of stderr.matchAll(LISTED_REF)) {
    const ref = decodeBytes(escaped);
    listing.refs.set(ref, id);
    const peeled = / peeled:(\w+)/.exec(attributes)?.[1];
    if (peeled) listing.refs.set(`${ref}^{}`, peeled);
    const target = ref === "HEAD" && /(?:symref-target|symref=HEAD):refs\/heads\/(\S+)/.exec(attributes)?.[1];
    if (target) listing.defaultBranch = decodeBytes(target);
  }
  return { listing, rest };
}

function decodeBytes(text: string): string {
  return text.replace(ESCAPED_BYTES, (run) => {
    const [, ...octals] = run.split("\\");
    return Buffer.from(octals.map((octal) => Number.parseInt(octal, 8) & 0xff)).toString();
  });
}

/** The last listing of all of a remote's branches and tags. It is current until the next fetch or push. */
const listings = new WeakMap<object, { listing: RemoteListing; isCurrent: boolean }>();

/** Call this after every fetch, with undefined if that did not list all branches and tags. */
export function recordListing(remote: object, listing: RemoteListing | undefined): void {
  const latest = listing ?? lastListing(remote);
  if (latest) listings.set(remote, { listing: latest, isCurrent: listing !== undefined });
}

/** The branches and tags, if this remote's latest exchange listed them. */
export function currentListing(remote: object): RemoteListing | undefined {
  return listings.get(remote)?.isCurrent ? lastListing(remote) : undefined;
}

export function lastListing(remote: object): RemoteListing | undefined {
  return listings.get(remote)?.listing;
}
