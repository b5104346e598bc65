// A remark is a comment on a relay's thread that is not a valid event: a note, a chat, a report typed by hand, or an
// event's comment that was edited. Remarks are shown on the channel, and never enter the ledger.

import * as v from "valibot";
import { parseThread, type Thread } from "#forge";
import { type GitLocation, statePath } from "#git";
import { type JudgedEvent, RELAY_STREAM, type Relay, type Replay } from "#relay/rules";
import { encodeName, oneLine, readDisposableJson, writeJsonFile } from "#system";

const RemarkSchema = v.object({
  /** It changes when the comment is edited, so that an edited note is unread again. */
  id: v.string(),
  kind: v.picklist(["note", "talk", "report", "altered"]),
  author: v.string(),
  at: v.string(),
  text: v.string(),
  /** The id of the last event that was posted above this comment. */
  after: v.optional(v.string()),
  /** Whether it is above the comment of the present assignment. */
  early: v.boolean(),
});
const SavedSchema = v.object({ v: v.literal(1), assignment: v.string(), remarks: v.array(RemarkSchema) });

export type Remark = v.InferOutput<typeof RemarkSchema>;

/** Why a remark of this kind does not count as a note. An edited event does count, so that the executor sees it. */
const WHY_NOT_A_NOTE: Readonly<Record<string, string>> = {
  talk: "it does not name the bean",
  report: "nothing shows that the executor wrote it",
};

export function threadOf({ contract }: Pick<Relay, "contract">): Thread | undefined {
  return parseThread(contract.report_to);
}

/** Saves the remarks for reading offline. Returns whether they changed. */
export function saveRemarks(location: GitLocation, relay: Relay, remarks: Remark[]): boolean {
  const saved = { v: 1, assignment: relay.assignment.id, remarks };
  if (Bun.deepEquals(readDisposableJson(pathOf(location, relay), SavedSchema), saved)) return false;
  writeJsonFile(pathOf(location, relay), saved);
  return true;
}

export function withRemarks(location: GitLocation, replayed: Replay): Replay {
  const { relay, history } = replayed;
  const saved = relay && threadOf(relay) && readDisposableJson(pathOf(location, relay), SavedSchema);
  if (!relay || saved?.assignment !== relay.assignment.id) return replayed;
  const places = Map.groupBy(saved.remarks, ({ after, early }) => {
    const index = history.findIndex(({ event }) => event.id === after);
    return index === -1 && !early ? history.length - 1 : index;
  });
  const at = (index: number): JudgedEvent[] => (places.get(index) ?? []).map((remark) => remarkAsEvent(relay, remark));
  return { relay, history: [...at(-1), ...history.flatMap((judged, index) => [judged, ...at(index)])] };
}

function remarkAsEvent({ id, assignment }: Relay, remark: Remark): JudgedEvent {
  const { kind, author, at, text, early } = remark;
  const message = WHY_NOT_A_NOTE[kind] ?? (early ? "it came before the assignment" : undefined);
  const label = {
    note: "note ",
    talk: "talk: ",
    report: "[unsigned] ",
    altered: "[edited, and does not verify] ",
  }[kind];
  return {
    event: {
      id: remark.id,
      type: "relay.note",
      subject: RELAY_STREAM.subject(id),
      actor: `actor:forge:${author}`,
      at,
      parents: [],
      bytes: new Uint8Array(),
      signatures: [],
      payload: { assignment: assignment.id, text, expect: [], checks: [] },
    },
    verification: kind === "altered" ? "invalid" : "unsigned",
    role: undefined,
    principal: undefined,
    objection: message === undefined ? undefined : { code: "REMARK", message, hint: "" },
    remark: { kind, text: oneLine(label + text) },
  };
}

function pathOf(location: GitLocation, { id }: Relay): string {
  return statePath(location, "remarks", `${encodeName(id)}.json`);
}
