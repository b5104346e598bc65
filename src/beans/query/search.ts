import { posix } from "node:path";
import { splitFileName } from "../file/name.ts";
import type { Bean } from "../store.ts";
import { compileTerms } from "./terms.ts";

export type BeanPredicate = (bean: Bean) => boolean;

export function compileSearch(query: string): BeanPredicate {
  return compileTerms<Bean>(query, {
    id: ({ id }) => id,
    title: ({ document }) => document.fields.title,
    body: ({ document }) => document.body,
    slug: ({ path }) => splitFileName(posix.basename(path)).slug,
  });
}
