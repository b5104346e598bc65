// Translating between the addresses in a contract and the remotes and paths of this machine.

import { resolve } from "node:path";
import { gitOrUndefined, isLocalPath, plainUrl, remotesOf } from "#git";
import type { Ledger } from "#ledger";
import { parseAddress } from "#relay/contract";
import { parseAllowance, type Relay, urlsOfGlobs } from "#relay/rules";
import { expandHome, realPath } from "#system";
import { localUrl } from "./probe.ts";

/** `[URL#]REF` as another machine can read it. A relative path starts from `directory`. */
export function portableAddress(
  ledger: Ledger,
  text: string,
  { bare, directory }: { bare: "url" | "ref"; directory: string },
): string {
  const { url, ref } = parseAddress(text, bare);
  const named = remotesOf(ledger.repository).find(({ name }) => name === url)?.url;
  const full = named ?? (url !== "" && isLocalPath(url) && !/^[~<-]/.test(url) ? resolve(directory, url) : url);
  // Each side reaches the handed repository by its own remote, so that one is written without a URL.
  const isHanded =
    ledger.remote !== undefined &&
    plainUrl(expandHome(full, ledger.context.settings.userHome)) === plainUrl(ledger.remote.url);
  if (isHanded) return bare === "ref" ? ref : `#${ref}`;
  return full + text.slice(url.length);
}

/** The repositories that the limits and the exceptions name. The empty one is the handed repository. */
export function namedUrls({ contract, exceptions }: Pick<Relay, "contract" | "exceptions">): string[] {
  const asked = exceptions.map(({ request }) => parseAllowance(request.payload.allow));
  return [
    ...new Set(["", ...urlsOfGlobs(contract.push_to), ...asked.flatMap((each) => ("url" in each ? each.url : []))]),
  ];
}

/** The URLs in the contract that name the same repository as `destination`, a URL or an absolute path. */
export async function urlsFor(ledger: Ledger, relay: Relay, destination: string): Promise<string[]> {
  const { repository, remote } = ledger;
  const wanted = comparableUrl(destination, repository.top);
  const matches = namedUrls(relay).map(async (written) => {
    const url = localUrl(ledger, written);
    const spellings = await Promise.all([
      gitOrUndefined(repository, ["ls-remote", "--get-url", "--", url]),
      written === "" && remote && gitOrUndefined(repository, ["remote", "get-url", "--push", "--", remote.name]),
    ]);
    return [url, ...spellings].some((each) => each && comparableUrl(each, repository.top) === wanted) ? written : [];
  });
  return (await Promise.all(matches)).flat();
}

function comparableUrl(url: string, directory: string): string {
  const path = url.replace(/^file:\/\//, "");
  return plainUrl(isLocalPath(path) ? realPath(resolve(directory, path)) : url);
}
