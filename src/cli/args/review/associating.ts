import { appendOnce } from "../../../ledger/append.ts";
import { withLocalLock } from "../../../ledger/write.ts";
import { findRevision, loadCatalogue, type Revision } from "../../../review/catalogue.ts";
import { REVISION_STREAM, type RevisionEventBody } from "../../../review/events.ts";
import { fullId } from "../../../review/ids.ts";
import { type Diagnostic, landingDiagnostics } from "../../../review/landing.ts";
import { staleDiagnostics } from "../../../review/view.ts";
import type { Writer } from "../../../review/write.ts";
import { countsOf } from "./writer.ts";

/** Records `act`, unless `existing` already says it, and gives the diagnostics of the revision as it then is. */
export async function recordLanding(
  { ledger, actor, sign }: Writer,
  revision: Revision,
  { act, existing }: { act: RevisionEventBody; existing: { id: string } | undefined },
): Promise<{ document: object; diagnostics: Diagnostic[] }> {
  const options = { ...act, name: revision.id, actor, sign, verbatim: act.payload };
  const created = existing
    ? []
    : [(await withLocalLock(ledger, (lock) => appendOnce(lock, REVISION_STREAM, options))).event];
  const after = findRevision(await loadCatalogue(ledger), revision.id);
  return {
    document: {
      revisionId: fullId("rev", revision.id),
      eventId: (existing ?? created[0])?.id,
      ...countsOf(created, existing ? 1 : 0),
    },
    diagnostics: [...staleDiagnostics(after), ...(await landingDiagnostics(ledger, after))],
  };
}
