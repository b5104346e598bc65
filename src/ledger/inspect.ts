import { verifySigner } from "#identity";
import { shortEventId } from "./event.ts";
import { describeFile } from "./layout.ts";
import type { Ledger } from "./ledger.ts";
import { ledgerFiles, readFiles } from "./read.ts";
import { fetchIfReachable } from "./sync/exchange.ts";

export interface LedgerIssue {
  kind: "damaged" | "bad-signature" | "missing-parent" | "missing-event";
  message: string;
}

/** Checks every id, signature and parent. It does not ask whether a key is trusted. */
export async function inspectLedger(ledger: Ledger): Promise<{ events: number; ledger_issues: LedgerIssue[] }> {
  await fetchIfReachable(ledger);
  const files = await ledgerFiles(ledger);
  const { events, damaged } = await readFiles(ledger.repository, files);
  const subjects = new Map(events.map(({ id, subject }) => [id, subject]));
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
  return { events: events.length, ledger_issues: issues };
}
