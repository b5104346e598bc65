import { verifySigner } from "#identity";
import { shortEventId } from "./event.ts";
import { readFiles } from "./files.ts";
import { describeFile } from "./layout.ts";
import type { Ledger } from "./ledger.ts";
import { ledgerTip } from "./ledger.ts";
import { purgedPaths, readTombstones, standInsAt, tombstoneProblem } from "./purge/load.ts";
import { ledgerFiles } from "./read.ts";
import { fetchIfReachable } from "./sync/exchange.ts";

export interface LedgerIssue {
  kind: "damaged" | "bad-signature" | "missing-parent" | "missing-event" | "bad-tombstone" | "purged-event";
  message: string;
}

/** Checks every id, signature and parent. Only of a tombstone does it ask whether the key is trusted. */
export async function inspectLedger(ledger: Ledger): Promise<{ events: number; ledger_issues: LedgerIssue[] }> {
  await fetchIfReachable(ledger);
  const files = await ledgerFiles(ledger);
  const { events, damaged } = await readFiles(ledger.repository, files);
  const tip = await ledgerTip(ledger);
  const subjects = new Map(
    [...events, ...(await standInsAt(ledger, tip, () => true))].map(({ id, subject }) => [id, subject]),
  );
  const issues: LedgerIssue[] = [];
  const report = (kind: LedgerIssue["kind"], message: string): number => issues.push({ kind, message });
  for (const { path, problem } of damaged) report("damaged", `${path}: ${problem}`);
  for (const { id, subject, type, bytes, signatures, parents } of events) {
    const name = `event ${shortEventId(id)} (${type} of ${subject})`;
    if (signatures.some((signature) => verifySigner(bytes, signature) === undefined))
      report("bad-signature", `${name} has a signature that does not fit it`);
    for (const parent of parents.filter((each) => subjects.get(each) !== subject))
      report("missing-parent", `${name} follows ${shortEventId(parent)}, which is missing`);
  }
  const described = files.flatMap(({ path }) => describeFile(path) ?? []);
  const present = new Set(described.flatMap(({ event, isSignature }) => (isSignature ? [] : event)));
  for (const id of new Set(described.map(({ event }) => event).filter((id) => !present.has(id))))
    report("missing-event", `event ${shortEventId(id)} is missing, though its signature is there`);
  for (const tombstone of await readTombstones(ledger, [tip])) {
    const problem = await tombstoneProblem(ledger, [tip], tombstone);
    if (problem) report("bad-tombstone", `the tombstone ${shortEventId(tombstone.id)} is ignored: ${problem}`);
  }
  for (const id of new Set((await purgedPaths(ledger, [tip])).flat().map((path) => describeFile(path)?.event ?? "")))
    report("purged-event", `event ${shortEventId(id)} was purged, and is back; removing it again takes a force push`);
  return { events: events.length, ledger_issues: issues };
}
