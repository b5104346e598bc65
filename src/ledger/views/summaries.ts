// A cached summary of every subject of a stream, so that only the subjects with new events are read again.
import { cacheIn } from "#git";
import { type Ledger, ledgerTip } from "../ledger.ts";
import { readSubjects, subjectsChanged } from "../read.ts";
import { type EventBody, type Stream, type TypedEvent, validEvents } from "../stream.ts";

/** `summarise` must depend on the events alone, and return what JSON can hold. Undefined leaves the subject out. */
export async function summariseStream<Body extends EventBody, Summary>(
  ledger: Ledger,
  stream: Stream<Body>,
  summarise: (name: string, events: TypedEvent<Body>[]) => Summary | undefined,
): Promise<Summary[]> {
  const tip = await ledgerTip(ledger);
  if (tip === undefined) return [];
  const cache = cacheIn<{ tip: string; summaries: [string, Summary][] }>(ledger.repository, `${stream.kind}-summaries`);
  const last = cache.read()?.data;
  const changed = await subjectsChanged(ledger, stream.kind, { from: last?.tip, to: tip });
  const summaries = new Map(changed && last?.summaries);
  for (const [name, events] of await readSubjects(ledger, stream.kind, changed)) {
    const summary = summarise(name, validEvents(ledger.context, stream, events));
    if (summary === undefined) summaries.delete(name);
    else summaries.set(name, summary);
  }
  if (last?.tip !== tip) cache.write({ tip, summaries: [...summaries] });
  return [...summaries.values()];
}
