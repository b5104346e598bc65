import { isRefName, isRemoteUrl, isTreePath } from "#git";

/** A ref in the repository at `url`, or in the bean's own repository if `url` is empty. */
export interface Address {
  url: string;
  ref: string;
}

export type PinSource = ({ kind: "git" } & Address) | { kind: "file"; path: string } | { kind: "cmd"; command: string };

/** Parses `URL#REF`. `bare` says whether text without a `#` is the URL or the ref. */
export function parseAddress(text: string, bare: "url" | "ref"): Address {
  const at = text.indexOf("#");
  if (at !== -1) return { url: text.slice(0, at), ref: text.slice(at + 1) };
  return bare === "url" ? { url: text, ref: "HEAD" } : { url: "", ref: text };
}

export function addressProblem({ url, ref }: Address): string | undefined {
  if (url !== "" && !isRemoteUrl(url)) return `"${url}" is not the URL or path of a repository`;
  return isRefName(ref) ? undefined : `"${ref}" is not the name of a ref`;
}

/** Undefined if the text is prose, with no `git:`, `file:` or `cmd:` prefix. */
export function parseSource(text: string): PinSource | undefined {
  const [, kind, rest = ""] = /^(git|file|cmd):\s*(.*)$/s.exec(text) ?? [];
  if (kind === "git") return { kind, ...parseAddress(rest.startsWith("//") ? text : rest, "url") };
  if (kind === "file") return { kind, path: rest.replace(/^(\.\/)+|(?<=[^/])\/$/g, "") };
  return kind === "cmd" ? { kind, command: rest } : undefined;
}

export function sourceProblem(source: PinSource): string | undefined {
  if (source.kind === "git") return addressProblem(source);
  if (source.kind === "cmd") return source.command.trim() === "" ? "it names no command" : undefined;
  return isTreePath(source.path)
    ? undefined
    : `"${source.path}" is not a path inside the repository, written from its top`;
}

/**
 * Parses a git pin's expected value: one commit that must be the tip, or `contains` and commits that must be in its
 * history.
 */
export function parseCommits(expected: string): { contains: boolean; commits: string[] } | undefined {
  const words = expected.toLowerCase().match(/[^\s,]+/g) ?? [];
  const contains = words[0] === "contains";
  const commits = words.slice(contains ? 1 : 0);
  const hasValidCount = contains ? commits.length > 0 : commits.length === 1;
  return hasValidCount && commits.every(isObjectIdPrefix) ? { contains, commits } : undefined;
}

export function isObjectIdPrefix(text: string): boolean {
  return /^[0-9a-f]{7,64}$/i.test(text);
}

export function expectationProblem(source: PinSource, expected: string): string | undefined {
  if (source.kind === "git" && parseCommits(expected) === undefined) {
    return `"${expected}" is not a commit id of 7 digits or more, or \`contains\` and such ids`;
  }
  return source.kind === "file" && !isObjectIdPrefix(expected)
    ? `"${expected}" is not the id of a git blob or tree`
    : undefined;
}
