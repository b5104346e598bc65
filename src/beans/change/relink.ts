// Repairs a bean's links, as after the deletion of their target. As in the `beans` tool, `updated_at` does not change.
import { readDocument } from "../file/document.ts";
import { editDocument } from "../file/edit.ts";
import type { BeanFields } from "../file/fields.ts";
import type { Bean } from "../store.ts";

const LINK_TYPES = ["parent", "blocking", "blocked_by"] as const;
export type LinkType = (typeof LINK_TYPES)[number];

export function listLinks({ document: { fields } }: Bean): { type: LinkType; target: string }[] {
  return LINK_TYPES.flatMap((type) => [fields[type] || []].flat().map((target) => ({ type, target })));
}

/**
 * A copy of the bean with each link's target replaced by `relink(target)`, or removed if that is undefined. Nothing is
 * saved.
 */
export function mapLinks(bean: Bean, relink: (target: string) => string | undefined): Bean {
  const { document } = bean;
  const fields: Partial<BeanFields> = {};
  for (const { type, target } of listLinks(bean).filter((link) => relink(link.target) !== link.target)) {
    if (type === "parent") fields.parent = relink(target) ?? "";
    else fields[type] = [...new Set(document.fields[type].flatMap((each) => relink(each) ?? []))];
  }
  const bytes = editDocument(document, { fields });
  return { ...bean, bytes, document: readDocument(bytes, document.name) };
}
