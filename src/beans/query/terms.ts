// The search language of `list -S`. It imports nothing, because the board's page searches with it too.

export type SearchField = "id" | "title" | "body" | "slug";
export type FieldReaders<T> = Record<SearchField, (item: T) => string>;

const FIELDS: readonly SearchField[] = ["id", "title", "body", "slug"];
const TERM = /([+-](?![\s-]))?(?:(id|title|body|slug):)?(?:["“]([^"”]*)["”]?|(\S+))/giu;

/**
 * Every word or quoted phrase must occur, in any case, in the id, title or body, or in the field named before it.
 * A minus before one excludes it, and `OR` between two takes either.
 */
export function compileTerms<T>(query: string, readers: FieldReaders<T>): (item: T) => boolean {
  const orGroups: ((item: T) => boolean)[][] = [];
  let afterOr = false;
  for (const [whole, sign, named, phrase, word = ""] of query.normalize().matchAll(TERM)) {
    if (whole === "AND" || whole === "OR") {
      afterOr = whole === "OR";
      continue;
    }
    // A word already matches as a prefix, so a trailing `*`, which the `beans` tool needs for that, is dropped.
    const isIn = compileWords(phrase ?? word.replace(/(?<=[^*])\*$/, ""));
    const fields = FIELDS.filter((field) => (named ? field === named.toLowerCase() : field !== "slug"));
    const test = (item: T): boolean => fields.some((field) => isIn(readers[field](item))) !== (sign === "-");
    orGroups.push([...((afterOr && orGroups.pop()) || []), test]);
    afterOr = false;
  }
  return (item) => orGroups.every((tests) => tests.some((test) => test(item)));
}

function compileWords(words: string): (text: string) => boolean {
  const isAscii = /^\p{ASCII}*$/u.test(words);
  // Browsers from before 2025 have no `RegExp.escape`.
  const escaped = words.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(escaped.replace(/\s+/g, "\\s+"), isAscii ? "i" : "iu");
  return (text) => pattern.test(isAscii ? text : text.normalize());
}
