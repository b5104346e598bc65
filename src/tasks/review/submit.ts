// `ready`, with the capture of the work where the contract asks for a review.

import { isBeanFile } from "#beans";
import { changesBetween, hasCommit } from "#git";
import { hasSnapshot, heldSnapshotsError, type Ledger, sendSnapshots, worksOffline } from "#ledger";
import {
  type CheckReport,
  measureWork,
  type ReadyOptions,
  type ReadyResult,
  type ReviewLinks,
  ready,
} from "#relay/acts";
import { IN_PLACE } from "#relay/contract";
import { type ItemResult, sinceAssignment } from "#relay/rules";
import { currentActor, isOwnBeanFile, loadRelay, openRelay, type SyncedRelay, worksHere } from "#relay/store";
import {
  appendFeedback,
  captureRevision,
  findRevision,
  loadCatalogue,
  loadReview,
  type Revision,
  type Writer,
} from "#review";
import { BatonError, keepOwnError, stop } from "#system";
import { warnOfOversteps } from "../handoff/resumed.ts";
import { feedbackForGate } from "./feedback.ts";
import { holdsOn } from "./holds.ts";
import { currentRevisions, loadRelayReviews } from "./load.ts";
import { holdsWork } from "./objections.ts";

const TRACK = "relay:ready";

export function readyBean(ledger: Ledger, input: string, options: ReadyOptions): Promise<ReadyResult> {
  return ready(ledger, input, { ...options, findFeedback: feedbackForGate, submit });
}

async function submit(
  synced: SyncedRelay,
  { actor, report }: { actor: string; report: CheckReport },
): Promise<ReviewLinks> {
  const { ledger, relay } = synced;
  await warnOfOversteps(ledger, relay.id);
  const revision =
    relay.contract.review === undefined || worksHere(synced) ? undefined : await captureWork(synced, { actor }, report);
  if (revision !== undefined) {
    await recordChecks({ ledger, actor }, revision, { ...report, fresh: relay.contract.check_on !== IN_PLACE });
    if (!worksOffline(ledger)) await sendSnapshot(ledger, revision);
  }
  const loaded = await loadRelayReviews(synced);
  for (const { kind, message } of holdsOn(relay, loaded))
    if (kind === "call" || kind === "request") ledger.context.progress.warn(`this still stands: ${message}`);
  const forms = loaded.failing.map(({ event }) => event.id);
  return { revision: revision?.id, after_forms: forms.length > 0 ? forms : undefined };
}

/** A sandbox has no way to send a revision. So whoever takes its delivery captures the work. */
export async function captureDelivered(ledger: Ledger, id: string): Promise<void> {
  const { relay: known } = await loadRelay(ledger, id);
  if (known?.state !== "ready-to-close" || known.contract.review === undefined || !known.ready?.payload.content) return;
  const { actor: author, payload } = known.ready;
  await captureWork(await openRelay(ledger, id), { actor: await currentActor(ledger), author }, payload);
}

/** Work whose code has not changed keeps its revision, and so its review. */
async function captureWork(
  synced: SyncedRelay,
  { actor, author }: { actor: string; author?: string },
  report: Pick<CheckReport, "commits">,
): Promise<Revision> {
  const { ledger, id, relay } = synced;
  const { repository } = ledger;
  const work = report.commits[0]?.commit;
  const base = work && (await hasCommit(repository, work)) && (await measureWork(synced, repository, { work }))?.base;
  if (!work || !base) {
    throw stop("NO_BASE", `${id} needs a review, and this clone lacks its work or the commit that it began from`, {
      hint: `fetch the branch that is checked with its whole history, and run \`baton ready ${id}\` again`,
    });
  }
  const current = await currentRevisions(synced);
  const evidence = sinceAssignment(synced).findLast((event) => event.type === "relay.ready")?.payload;
  const [only, another] = current;
  if (
    only &&
    (evidence?.content || only.id === evidence?.revision) &&
    !another &&
    (await holdsWork(synced, only, work))
  )
    return only;
  // Without a target the branch may be shared, and then the other beans on it are not this work either.
  const isLeftOut = (path: string): boolean =>
    relay.contract.into === undefined ? isBeanFile(relay.assignment.payload, path) : isOwnBeanFile(relay, path);
  const beans = (await changesBetween(repository, base, work)).map(({ path }) => path).filter(isLeftOut);
  const captured = await captureRevision(
    { ledger, actor },
    {
      source: "git_commit_range",
      base,
      target: work,
      paths: beans.map((path) => `:(top,literal,exclude)${path}`),
      summary: relay.assignment.payload.title,
      bean: id,
      supersedes: current.map((revision) => revision.id),
      includeUntracked: false,
      allowEmpty: true,
      isForRelay: true,
      author,
    },
  );
  return findRevision(await loadCatalogue(ledger), captured.id);
}

/** A result that the revision has already is not recorded again. */
async function recordChecks(
  writer: Writer,
  revision: Revision,
  { results, fresh }: { results: readonly ItemResult[]; fresh: boolean },
): Promise<void> {
  const { validations } = await loadReview(writer.ledger, revision);
  for (const { name, command, status, exit_code, output = "" } of results) {
    const isKnown = validations.some(
      ({ payload }) => payload.track === TRACK && payload.name === name && payload.command === command,
    );
    if (status !== "passed" || isKnown) continue;
    const measured = { fresh, timed_out: false, output };
    await appendFeedback(writer, revision, {
      type: "review.validation",
      payload: { track: TRACK, name, command, status, exit_code, measured, trigger: "manual", logs: [] },
    });
  }
}

/** The evidence does not wait for a snapshot that cannot go, since `sync` sends that later. */
async function sendSnapshot(ledger: Ledger, { capture }: Revision): Promise<void> {
  const { snapshot } = capture.payload;
  if (!(await hasSnapshot(ledger, snapshot))) return;
  const sent = await sendSnapshots(ledger, { allow: [], only: [snapshot] }).catch(keepOwnError);
  const failure = sent instanceof BatonError ? sent : heldSnapshotsError(sent.held, {});
  if (failure)
    ledger.context.progress.warn(`reviewers cannot read the revision yet: ${failure.message}; ${failure.hint}`);
}
