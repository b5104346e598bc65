// Whether a remote is the repository that a sentence names.

import { plainUrl, repositoryName } from "../names.ts";
import type { Repository } from "../repository.ts";

/** The URL after git's `insteadOf` rules, of which the longest match wins. */
export function expandUrl({ gitConfig }: Pick<Repository, "gitConfig">, url: string): string {
  const [rule] = gitConfig
    .filter(({ key, value }) => /^url\..+\.insteadof$/.test(key) && url.startsWith(value))
    .sort((a, b) => b.value.length - a.value.length);
  return rule ? rule.key.slice("url.".length, -".insteadof".length) + url.slice(rule.value.length) : url;
}

/** `name` may have been made from any of the ways to write that repository's address. */
export function isUrlOf(repository: Pick<Repository, "gitConfig">, url: string, name: string): boolean {
  const spellings = [url, expandUrl(repository, url)].flatMap((each) => {
    const plain = plainUrl(each);
    return [each, plain, plain.replace("/_git/", "/")];
  });
  return spellings.some((each) => repositoryName(each).toLowerCase() === repositoryName(name).toLowerCase());
}
