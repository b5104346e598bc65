// `form list` and `form show` look in the folders, and for a bean, in the ledger.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { formsRoot, requireName, savedForms } from "../../forms/folder.ts";
import { loadRecordedForms } from "../../forms/recorded.ts";
import { FORM_TYPES, type FormType } from "../../forms/types.ts";
import { openLedger } from "../../ledger/ledger.ts";
import type { Context } from "../../system/context.ts";
import { formatTime } from "../../system/time.ts";
import { findBeanAnywhere } from "../../tasks/find-bean.ts";
import { type ArgumentValues, option, optionalOperand } from "../args/command.ts";
import { beanId, nonBlank, oneOf } from "../args/values.ts";

export const FILTERS = {
  name: optionalOperand("A slug, or a file's name or path", nonBlank),
  slug: option("Only with this slug, in any of its cycles", { value: "SLUG", read: nonBlank }),
  type: option("Only of this type", { value: "TYPE", read: oneOf(FORM_TYPES) }),
  bean: option("Only those recorded for this bean, here or in another clone", { value: "ID", read: beanId }),
  session: option("Only in this session's folder", { value: "ID", read: nonBlank }),
};

export interface FormMatch {
  type: FormType;
  slug: string;
  session: string;
  name: string;
  /** Null for one that only the ledger has. */
  path: string | null;
  at: string;
  text: string;
}

/** Oldest first. */
export async function findForms(filters: ArgumentValues<typeof FILTERS>, context: Context): Promise<FormMatch[]> {
  requireName("session", filters.session);
  const saved = savedForms(formsRoot(context), filters.session).map(({ path, type, slug, session, modified }) => ({
    type,
    slug,
    session,
    name: basename(path),
    path,
    at: formatTime(new Date(modified)),
    text: readFileSync(path, "utf8"),
  }));
  const forms = filters.bean === undefined ? saved : await recordedFor(filters.bean, saved, context);
  const hasSlug = (form: FormMatch, slug: string): boolean =>
    form.slug === slug || form.slug.replace(/-[a-z]\d+$/, "") === slug;
  const { name, slug, type, session } = filters;
  return forms.filter(
    (form) =>
      form.type === (type ?? form.type) &&
      form.session === (session ?? form.session) &&
      (slug === undefined || hasSlug(form, slug)) &&
      (name === undefined ||
        hasSlug(form, name) ||
        [form.name, form.name.slice(0, -3), form.path, join(form.session, form.name)].includes(name)),
  );
}

async function recordedFor(input: string, saved: readonly FormMatch[], context: Context): Promise<FormMatch[]> {
  const recorded = await loadRecordedForms(await openLedger(context), (await findBeanAnywhere(context, input)).id);
  const latest = recorded.filter(
    ({ payload }, index) =>
      !recorded
        .slice(index + 1)
        .some((later) => later.payload.session === payload.session && later.payload.name === payload.name),
  );
  return latest.map(({ at, payload: { form, slug, session, name, text } }) => {
    const path =
      saved.find((each) => each.session === session && each.name === name && each.text === text)?.path ?? null;
    return { type: form, slug, session, name, path, at, text };
  });
}
