// Forms in the ledger, under the bean that they were saved for.

import * as v from "valibot";
import {
  appendOnce,
  type BodyOf,
  defineStream,
  eventOf,
  type Ledger,
  loadAllEvents,
  loadEvents,
  type TypedEvent,
  withLocalLock,
} from "#ledger";
import { FORM_TYPES } from "./types.ts";

export const FORM_STREAM = defineStream("form", [
  eventOf("form.saved", {
    form: v.picklist(FORM_TYPES),
    session: v.string(),
    slug: v.string(),
    name: v.string(),
    text: v.string(),
  }),
]);

export type RecordedForm = TypedEvent<BodyOf<typeof FORM_STREAM>>;

export function loadRecordedForms(ledger: Ledger, bean: string): Promise<RecordedForm[]> {
  return loadEvents(ledger, FORM_STREAM, bean);
}

/** The file names of a session's recorded Task Briefs: those of `bean`, and those of other beans. */
export async function recordedBriefs(
  ledger: Ledger,
  { bean, session }: { bean: string; session: string },
): Promise<{ own: string[]; others: string[] }> {
  const names: Record<"own" | "others", string[]> = { own: [], others: [] };
  for (const [name, forms] of await loadAllEvents(ledger, FORM_STREAM)) {
    const briefs = forms.filter(({ payload }) => payload.form === "task-brief" && payload.session === session);
    names[name === bean ? "own" : "others"].push(...briefs.map(({ payload }) => payload.name));
  }
  return names;
}

/** Returns the event's id. Saving a form again with the same text records nothing. */
export async function recordForm(
  ledger: Ledger,
  by: { bean: string; actor: string },
  payload: RecordedForm["payload"],
): Promise<string> {
  return withLocalLock(ledger, async (lock) => {
    const last = (await loadRecordedForms(ledger, by.bean)).findLast(
      (each) => each.payload.name === payload.name && each.payload.session === payload.session,
    );
    const findRepeat = (): RecordedForm | undefined => (last?.payload.text === payload.text ? last : undefined);
    const options = { name: by.bean, type: "form.saved", actor: by.actor, payload, findRepeat } as const;
    return (await appendOnce(lock, FORM_STREAM, options)).event.id;
  });
}
