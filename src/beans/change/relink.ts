// Changing the links of beans that were not themselves asked about. As in `beans`, their `updated_at` stays.
import { type BeanFields, readDocument } from "../file/document.ts";
import { editDocument } from "../file/edit.ts";
import type { Bean } from "../store.ts";

const LINK_TYPES = ["parent", "blocking", "blocked_by"] as const;
export type LinkType = (typeof LINK_TYPES)[number];

export function listLinks({ document: { fields } }: Bean): { type: LinkType; target: string }[] {
  return LINK_TYPES.flatMap((type) => [fields[type] || []].flat().map((target) => ({ type, target })));
}

/** The bean with each link's target replaced by what `relink` gives, or removed for none. It is not saved. */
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
