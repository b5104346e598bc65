// Taking links out of beans that were not themselves asked about. As in `beans`, their `updated_at` stays.
import { type BeanFields, readDocument } from "./document.ts";
import { editDocument } from "./edit.ts";
import type { Bean } from "./store.ts";

export const LINK_TYPES = ["parent", "blocking", "blocked_by"] as const;
export type LinkType = (typeof LINK_TYPES)[number];

export function linksOf({ document: { fields } }: Bean): { type: LinkType; target: string }[] {
  return LINK_TYPES.flatMap((type) => [fields[type] || []].flat().map((target) => ({ type, target })));
}

/** The bean without its links to the targets that `drop` picks. It is not saved. */
export function withoutLinks(bean: Bean, drop: (target: string) => boolean): Bean {
  const { document } = bean;
  const fields: Partial<BeanFields> = {};
  for (const { type } of linksOf(bean).filter(({ target }) => drop(target))) {
    if (type === "parent") fields.parent = "";
    else fields[type] = document.fields[type].filter((target) => !drop(target));
  }
  const bytes = editDocument(document, { fields });
  return { ...bean, bytes, document: readDocument(bytes, document.name) };
}
