// Finding saved forms: in the sessions' folders, and for a bean, in the ledger.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type FormType, formsRoot, loadRecordedForms, requireName, savedForms } from "#forms";
import { openLedger } from "#ledger";
import { type Context, formatTime } from "#system";
import { findBeanAnywhere } from "../store/find-bean.ts";

export interface FormFilters {
  /** A slug, or a file's name or path. */
  name: string | undefined;
  slug: string | undefined;
  type: FormType | undefined;
  bean: string | undefined;
  session: string | undefined;
}

export interface FormMatch {
  type: FormType;
  slug: string;
  session: string;
  name: string;
  /** Null for a form that only the ledger has. */
  path: string | null;
  at: string;
  text: string;
}

/** Oldest first. */
export async function findForms(context: Context, filters: FormFilters): Promise<FormMatch[]> {
  requireName("session", filters.session);
  const saved = savedForms(formsRoot(context), filters.session).map(({ path, type, slug, session, modified }) => {
    const at = formatTime(new Date(modified));
    return { type, slug, session, name: basename(path), path, at, text: readFileSync(path, "utf8") };
  });
  const forms = filters.bean === undefined ? saved : await formsOfBean(filters.bean, saved, context);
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

async function formsOfBean(input: string, saved: readonly FormMatch[], context: Context): Promise<FormMatch[]> {
  const recorded = await loadRecordedForms(await openLedger(context), (await findBeanAnywhere(context, input)).id);
  const latest = recorded.filter(
    (event) =>
      event ===
      recorded.findLast(
        ({ payload }) => payload.session === event.payload.session && payload.name === event.payload.name,
      ),
  );
  return latest.map(({ at, payload: { form, slug, session, name, text } }) => {
    const path =
      saved.find((each) => each.session === session && each.name === name && each.text === text)?.path ?? null;
    return { type: form, slug, session, name, path, at, text };
  });
}
