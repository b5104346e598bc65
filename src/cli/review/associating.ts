import { appendOnce } from "../../ledger/append.ts";
import { withLocalLock } from "../../ledger/write.ts";
import { namedRevision, type Revision, readCatalogue } from "../../review/catalogue.ts";
import { type CatalogueEventBody, REVISION_STREAM } from "../../review/events.ts";
import { shownId } from "../../review/ids.ts";
import { type Diagnostic, landingDiagnostics } from "../../review/landing.ts";
import { staleDiagnostics } from "../../review/view.ts";
import type { Writer } from "../../review/write.ts";
import { countsOf } from "./writing.ts";

/** Records `act`, unless `existing` already says it, and gives the diagnostics of the revision as it then is. */
export async function recordLanding(
  { ledger, actor, sign }: Writer,
  revision: Revision,
  { act, existing }: { act: CatalogueEventBody; existing: { id: string } | undefined },
): Promise<{ document: object; diagnostics: Diagnostic[] }> {
  const options = { ...act, name: revision.id, actor, sign, verbatim: act.payload };
  const created = existing
    ? []
    : [(await withLocalLock(ledger, (lock) => appendOnce(lock, REVISION_STREAM, options))).event];
  const after = namedRevision(await readCatalogue(ledger), revision.id);
  return {
    document: {
      revisionId: shownId("rev", revision.id),
      eventId: (existing ?? created[0])?.id,
      ...countsOf(created, existing ? 1 : 0),
    },
    diagnostics: [...staleDiagnostics(after), ...(await landingDiagnostics(ledger, after))],
  };
}
