/** An issue or a pull request. */
export interface Thread {
  /** Without the tab, query or fragment that it was copied with. */
  url: string;
  /** Scheme, host, port and any sub-path. */
  base: string;
  owner: string;
  repo: string;
  number: number;
}

const THREAD_PATH =
  /^(?<page>(?<prefix>(?:\/[\w.~-]+)*?)\/(?<owner>[\w.-]+)\/(?<repo>[\w.-]+)\/(?:issues|pulls?)\/(?<number>[1-9]\d{0,9}))(?:\/(?:files|changes|commits|checks)(?:\/[\w.]+)?)?\/?$/;

/** A URL with credentials in it is rejected, because it would be committed with the bean. */
export function parseThread(url: string): Thread | undefined {
  const address = parseWebUrl(url);
  const { page, prefix, owner, repo, number } = THREAD_PATH.exec(address?.pathname ?? "")?.groups ?? {};
  if (address === undefined || owner === undefined || repo === undefined) return undefined;
  return { url: `${address.origin}${page}`, base: `${address.origin}${prefix}`, owner, repo, number: Number(number) };
}

/** `owner/repo#12`, or `#12` in the repository at hand, as forges abbreviate a thread. It names no host. */
export function parseShortThread(text: string): { repository: string | undefined; number: number } | undefined {
  const [, repository, number] = /^([\w.-]+\/[\w.-]+)?#([1-9]\d{0,9})$/.exec(text) ?? [];
  return number === undefined ? undefined : { repository, number: Number(number) };
}

/** Normalises a forge's base URL, so that two can be compared as text. */
export function parseBase(url: string): string | undefined {
  const address = parseWebUrl(url);
  return address && `${address.origin}${address.pathname.replace(/\/+$/, "")}`;
}

function parseWebUrl(url: string): URL | undefined {
  const address = /^https?:\/\/[^\s\\]+$/i.test(url) ? URL.parse(url) : null;
  return address === null || address.username || address.password ? undefined : address;
}
