/** The one sentence that a person pastes from the coordinator to the executor. */
export interface Sentence {
  id: string;
  branch: string;
  repo: string;
}

export function formatSentence({ id, branch, repo }: Sentence): string {
  return `Do bean ${id} on branch ${branch} of repo ${repo}.`;
}

/** Reads the sentence as chat windows deliver it: wrapped, quoted, in backticks, or with words around it. */
export function parseSentence(text: string): Sentence | undefined {
  const plain = unquoted(text).replace(/\s+/g, " ");
  const [, id, branch, repo] =
    /\bbean (.{1,200}?) on branch (\S+) (?:of|in) repo(?:sitory)? (.{1,400}?)(?:[.!]['*_]*(?: |$)| ?$)/i.exec(plain) ??
    [];
  return id === undefined || branch === undefined || repo === undefined ? undefined : { id, branch, repo };
}

/** Removes quotes and backticks. Compare a branch's name with a parsed sentence only after doing this to both. */
export function unquoted(text: string): string {
  return text.replace(/[`“”"]/g, "");
}
