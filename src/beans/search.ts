import { posix } from "node:path";
import { splitFileName } from "./name.ts";
import type { Bean } from "./store.ts";

const FIELDS = new Map<string, (bean: Bean) => string>([
  ["id", ({ id }) => id],
  ["title", ({ document }) => document.fields.title],
  ["body", ({ document }) => document.body],
  ["slug", ({ path }) => splitFileName(posix.basename(path)).slug],
]);
const EVERYWHERE = ["id", "title", "body"];
const TERM = /\+?(?:(id|title|body|slug):)?(?:["“]([^"”]*)["”]?|(\S+))/giu;

/** Every word or quoted phrase must occur, in any case, in the id, title or body, or in the field named before it. */
export function searchFor(query: string): (bean: Bean) => boolean {
  const terms = [...query.normalize().matchAll(TERM)].map(([, field, phrase, word = ""]) => {
    // A word already matches as a prefix, so the star that `beans` wants for one adds nothing.
    const words = (phrase ?? word.replace(/(?<=[^*])\*$/, "")).trim().split(/\s+/);
    return {
      fields: field === undefined ? EVERYWHERE : [field.toLowerCase()],
      pattern: new RegExp(words.map(RegExp.escape).join("\\s+"), "iu"),
    };
  });
  const isPlain = /^\p{ASCII}*$/u.test(query);
  return (bean) =>
    terms.every(({ fields, pattern }) =>
      fields.some((field) => {
        const text = FIELDS.get(field)?.(bean) ?? "";
        return pattern.test(isPlain ? text : text.normalize());
      }),
    );
}
