// Forms in the ledger, under the bean that they were saved for.

import * as v from "valibot";
import { eventOf } from "../ledger/event.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { readSubject } from "../ledger/read.ts";
import { record, type Typed, typedEvents } from "../ledger/stream.ts";
import { FORM_TYPES } from "./types.ts";

const FormEventSchema = v.variant("type", [
  eventOf("form.saved", {
    form: v.picklist(FORM_TYPES),
    session: v.string(),
    slug: v.string(),
    name: v.string(),
    text: v.string(),
  }),
]);

export type RecordedForm = Typed<v.InferOutput<typeof FormEventSchema>>;

export async function recordedForms(ledger: Ledger, bean: string): Promise<RecordedForm[]> {
  return typedEvents(ledger.context, await readSubject(ledger, `form:${bean}`), FormEventSchema);
}

/** Returns the event's id. A form that is recorded as it stands is not recorded again. */
export async function recordForm(
  ledger: Ledger,
  by: { bean: string; actor: string },
  payload: RecordedForm["payload"],
): Promise<string> {
  const last = (await recordedForms(ledger, by.bean)).findLast(
    (each) => each.payload.name === payload.name && each.payload.session === payload.session,
  );
  if (last?.payload.text === payload.text) return last.id;
  return (await record(ledger, `form:${by.bean}`, { type: "form.saved", actor: by.actor, payload })).id;
}
