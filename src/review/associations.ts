// Tying a revision to the commit that it landed as, or to a branch, and withdrawing such a tie.
import { appendOnce, withLocalLock } from "#ledger";
import { associationId, findRevision, loadCatalogue, type Revision } from "./catalogue.ts";
import { type Diagnostic, staleDiagnostics } from "./diagnostics.ts";
import { REVISION_STREAM, type RevisionEvent, type RevisionEventBody } from "./events.ts";
import { findReviewId } from "./ids.ts";
import { landingDiagnostics } from "./landing.ts";
import type { Writer } from "./write.ts";

export interface AssociationResult {
  revision: Revision;
  event: RevisionEvent;
  /** False if an earlier event says the same, and nothing was written. */
  isNew: boolean;
  diagnostics: Diagnostic[];
}

export async function recordAssociation(
  writer: Writer,
  revision: Revision,
  body: Extract<RevisionEventBody, { type: "review.commit" | "review.ref" }>,
): Promise<AssociationResult & { id: string; isWithdrawn: boolean }> {
  const id = associationId(revision.id, body);
  const known = [...revision.commits, ...revision.refs].find((each) => each.id === id);
  // The association that a capture makes has no track, and does not count as a landing.
  const existing = known?.withdrawn || known?.event.payload.track ? known.event : undefined;
  return { ...(await append(writer, revision, { body, existing })), id, isWithdrawn: known?.withdrawn ?? false };
}

/** Withdraws the association whose id starts with `input`, searching `revisions`. */
export async function withdrawAssociation(
  writer: Writer,
  revisions: readonly Revision[],
  { input, track }: { input: string; track: string },
): Promise<AssociationResult & { id: string; axis: "commit" | "ref" }> {
  const isRef =
    input.startsWith("assoc-ref:") || revisions.some(({ refs }) => refs.some(({ id }) => id.startsWith(input)));
  const axis = isRef ? "ref" : "commit";
  const { id, revision } = findReviewId(`assoc-${axis}`, input, {
    candidates: revisions.flatMap((revision) => revision[`${axis}s`].map(({ id }) => ({ id, revision }))),
    hint: "`baton review association list` shows the ids",
  });
  const body = { type: "review.withdraw", payload: { track, axis, association: id } } as const;
  const existing = revision.events.find(({ type, payload }) => type === body.type && payload.association === id);
  return { ...(await append(writer, revision, { body, existing })), id, axis };
}

async function append(
  { ledger, actor, sign }: Writer,
  { id: name }: Revision,
  { body, existing }: { body: RevisionEventBody; existing: RevisionEvent | undefined },
): Promise<AssociationResult> {
  const options = { ...body, name, actor, sign, verbatim: body.payload };
  const event = existing ?? (await withLocalLock(ledger, (lock) => appendOnce(lock, REVISION_STREAM, options))).event;
  const revision = findRevision(await loadCatalogue(ledger), name);
  const diagnostics = [...staleDiagnostics(revision), ...(await landingDiagnostics(ledger, revision))];
  return { revision, event, isNew: existing === undefined, diagnostics };
}
