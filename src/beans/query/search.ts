import { posix } from "node:path";
import { splitFileName } from "../file/name.ts";
import type { Bean } from "../store.ts";

export type BeanPredicate = (bean: Bean) => boolean;

const FIELDS = new Map<string, (bean: Bean) => string>([
  ["id", ({ id }) => id],
  ["title", ({ document }) => document.fields.title],
  ["body", ({ document }) => document.body],
  ["slug", ({ path }) => splitFileName(posix.basename(path)).slug],
]);
const DEFAULT_FIELDS = ["id", "title", "body"];
const TERM = /([+-](?![\s-]))?(?:(id|title|body|slug):)?(?:["“]([^"”]*)["”]?|(\S+))/giu;

/**
 * Every word or quoted phrase must occur, in any case, in the id, title or body, or in the field named before it.
 * A minus before one excludes it, and `OR` between two takes either.
 */
export function compileSearch(query: string): BeanPredicate {
  const orGroups: BeanPredicate[][] = [];
  let afterOr = false;
  for (const [whole, sign, field, phrase, word = ""] of query.normalize().matchAll(TERM)) {
    if (whole === "AND" || whole === "OR") {
      afterOr = whole === "OR";
      continue;
    }
    // A word already matches as a prefix, so a trailing `*`, which the `beans` tool needs for that, is dropped.
    const words = phrase ?? word.replace(/(?<=[^*])\*$/, "");
    const occurs = compileTerm(words, field ? [field.toLowerCase()] : DEFAULT_FIELDS);
    const test: BeanPredicate = sign === "-" ? (bean) => !occurs(bean) : occurs;
    orGroups.push([...((afterOr && orGroups.pop()) || []), test]);
    afterOr = false;
  }
  return (bean) => orGroups.every((tests) => tests.some((test) => test(bean)));
}

function compileTerm(words: string, fields: readonly string[]): BeanPredicate {
  const isAscii = /^\p{ASCII}*$/u.test(words);
  const pattern = new RegExp(words.trim().split(/\s+/).map(RegExp.escape).join("\\s+"), isAscii ? "i" : "iu");
  return (bean) =>
    fields.some((field) => {
      const text = FIELDS.get(field)?.(bean) ?? "";
      return pattern.test(isAscii ? text : text.normalize());
    });
}
