// `note`: a correction for one bean, or for every open bean under an epic.
import { candidateIds } from "#beans";
import type { Ledger } from "#ledger";
import { contractError, invalidValueFindings, requireNoSecret } from "#relay/contract";
import { amend, isOpen, type PayloadOf } from "#relay/rules";
import {
  carryNotes,
  findRelay,
  loadAllRelays,
  openRelay,
  type PostResult,
  post,
  requireActor,
  requireTextsFit,
  type SyncedRelay,
} from "#relay/store";
import { BatonError, hasCode, keepOwnError, stop } from "#system";
import { checkMayChange } from "./assign/test-files.ts";

export type NoteOptions = Omit<PayloadOf<"relay.note">, "assignment"> & { allowSecret: boolean };

export interface EpicNotes {
  id: string;
  /** One for each open bean under the epic. */
  notes: PostResult[];
}

export async function note(ledger: Ledger, input: string, options: NoteOptions): Promise<PostResult | EpicNotes> {
  requireTextsFit({
    "the text": options.text,
    "--expect": options.expect.map(({ value }) => value),
    "--check": options.checks.map(({ value }) => value),
    "--setup": options.setup,
    "--may-change": options.may_change,
  });
  const synced = await openRelay(ledger, input, { allowStale: true }).catch(keepOwnError);
  if (!(synced instanceof BatonError)) return (await prepareNote(synced, options))();
  const epic = hasCode(synced, "NOT_ASSIGNED", "OFFLINE") ? await findEpic(ledger, input) : undefined;
  if (epic) return { id: epic.id, notes: await noteEach(ledger, epic, options) };
  if (!hasCode(synced, "NOT_ASSIGNED") || (await findRelay(ledger, input))) throw synced;
  throw synced.with({
    hint: "check the id; a note is for an assigned bean or an epic above one, and until then you edit the bean itself",
  });
}

/** Undefined unless a bean under `input` has been assigned. */
async function findEpic(ledger: Ledger, input: string): Promise<{ id: string; open: string[] } | undefined> {
  const members = (await loadAllRelays(ledger)).flatMap(({ relay }) => {
    const { links, prefix } = relay.assignment.payload;
    const epic = candidateIds(input, prefix).find((id) => links?.ancestors.includes(id));
    return epic === undefined ? [] : { epic, relay };
  });
  const id = members[0]?.epic;
  if (id === undefined) return undefined;
  return { id, open: members.flatMap(({ epic, relay }) => (epic === id && isOpen(relay) ? relay.id : [])).sort() };
}

/** Nothing is posted unless every bean can take the note. */
async function noteEach(
  ledger: Ledger,
  epic: { id: string; open: string[] },
  options: NoteOptions,
): Promise<PostResult[]> {
  const prepared = [];
  for (const id of epic.open) {
    const synced = await openRelay(ledger, id, { allowStale: true });
    // Opening it may have noticed that it has landed.
    if (isOpen(synced.relay)) prepared.push(await prepareNote(synced, options));
  }
  if (prepared.length === 0)
    throw stop("NOT_OPEN", `every assigned bean under ${epic.id} is closed or cancelled`, {
      hint: "to leave a note on one of them all the same, give that bean's id",
    });
  const posted = [];
  for (const postNote of prepared) posted.push(await postNote());
  return posted;
}

/** Checks the note, and returns the function that posts it. */
async function prepareNote(
  synced: SyncedRelay,
  { allowSecret, ...correction }: NoteOptions,
): Promise<() => Promise<PostResult>> {
  const { ledger, id, relay } = synced;
  const actor = await requireActor(synced, "relay.note");
  const names = relay.contract.inputs.map(({ name }) => name);
  const unknown = correction.expect.find(({ name }) => !names.includes(name));
  if (unknown !== undefined) {
    throw new BatonError("NO_SUCH_INPUT", `${id} has no input "${unknown.name}"`, {
      hint: names.length > 0 ? `its inputs are ${names.join(", ")}` : "leave out --expect",
    });
  }
  const findings = invalidValueFindings(amend(relay.contract, correction));
  if (findings.length > 0) throw contractError(id, findings);
  await checkMayChange(synced, correction.may_change ?? []);
  const values = [...correction.expect, ...correction.checks].map(({ value }) => value);
  if (!allowSecret) requireNoSecret(id, [...values, correction.setup ?? ""].join("\n"));
  const payload = { assignment: relay.assignment.id, ...correction };
  return async () => {
    const posted = await post(synced, { actor, type: "relay.note", payload });
    if (posted.delivered && relay.claim?.payload.here && (await carryNotes(synced)))
      ledger.context.progress.say(
        `The executor works in a hosted sandbox, so tell it to go on. One that has no remote sees the note only if you start it again from ${synced.branch}, with the same sentence.`,
      );
    return posted;
  };
}
