// Writing a verdict into the ledger and into the bean.
import { type CommittedBean, readDocument } from "#beans";
import { readBlob } from "#git";
import { restoreSections } from "#relay/contract";
import { advance, failingNames, type PayloadOf, type RelayEventOf, type RelayState } from "#relay/rules";
import {
  codeBetween,
  createRelayEvent,
  editedSections,
  handedBean,
  handedFiles,
  holdsClaim,
  isLandedBody,
  mergeWork,
  type Publication,
  republish,
  reviseBean,
  type SyncedRelay,
  withoutReadyTag,
  withVerdict,
} from "#relay/store";
import { formatTime } from "#system";
import type { CheckReport } from "../checks/run.ts";
import { correctedBeans, hasTargetEditedBean, landedFile, mergeTargetIn } from "../landing/commit.ts";
import { completeEpics, type FilesToComplete } from "../landing/epics.ts";
import type { LandingTarget } from "../landing/target.ts";
import { requireSameContract } from "../ready.ts";
import { requireSameEvidence } from "../request-changes.ts";

export interface VerdictOptions
  extends Pick<PayloadOf<"relay.verify">, "message" | "accepted" | "overruled" | "merge"> {
  keepLocalBranch: boolean;
  report: CheckReport;
  target: LandingTarget | undefined;
  /** Throws if the relay, as it is just before the push, may not pass after all. */
  requireMayPass(current: SyncedRelay): Promise<void>;
}

export interface PublishedVerdict {
  event: RelayEventOf<"relay.verify">;
  state: RelayState;
}

/** Undefined, with nothing written, if code was pushed to the branch while the checks ran. */
export function publishVerdict(
  synced: SyncedRelay,
  actor: string,
  { report, target, requireMayPass, keepLocalBranch, ...given }: VerdictOptions,
): Promise<PublishedVerdict | undefined> {
  const { ledger, relay } = synced;
  const passed = failingNames(report.results).length === 0;
  const claimed = (relay.ready ?? relay.claim)?.payload.inputs ?? [];
  const remeasured = report.inputs.map(({ name }) => name);
  const inputs = [...claimed.filter(({ name }) => !remeasured.includes(name)), ...report.inputs];
  const onTarget = synced.branch === target?.branch;
  return republish({ ...synced, keepLocalBranch, mayMoveTarget: passed }, async (current) => {
    const hasMoved = await hasCodeMoved(synced, current, report);
    if (hasMoved && !onTarget) return { result: undefined };
    // Someone may have removed the bean from the target since it was merged there.
    const bean = onTarget && (await handedFiles(current)).length === 0 ? undefined : await handedBean(current);
    const altered = bean && !isLandedBody(bean.document.body) ? await editedSections(synced, bean.document.body) : [];
    const completes = target && passed && bean && !hasMoved ? await filesCompleted(current, target, bean.commit) : [];
    const payload = {
      assignment: relay.assignment.id,
      claim: relay.claim?.payload.claim ?? "",
      ...report,
      ...given,
      inputs,
      passed,
      altered,
      completes: completes.length > 0 ? completes : undefined,
      from_executor_tree: holdsClaim(ledger.repository, relay),
      ...(target && (onTarget ? { on_target: true } : { bean: bean?.file.id })),
    };
    const event = await createRelayEvent(current, { actor, type: "relay.verify", payload });
    requireSameContract(relay, current.relay);
    requireSameEvidence(relay, current.relay);
    if (passed) await requireMayPass(current);
    const result = { event, state: advance(current.relay, event).state };
    if (bean === undefined || hasMoved)
      return { publication: { parent: "", files: [], subject: "", event, ledgerOnly: true }, result };
    return { publication: await verdictPublication(current, bean, { event, target }), result };
  });
}

async function verdictPublication(
  current: SyncedRelay,
  bean: CommittedBean,
  { event, target }: { event: RelayEventOf<"relay.verify">; target: LandingTarget | undefined },
): Promise<Publication> {
  const { id } = current;
  const { passed, altered, on_target, completes = [] } = event.payload;
  const restore = await contractRestorer(current, altered);
  if (target === undefined || !passed) {
    return reviseBean(current, bean, {
      subject: passed ? `Close ${id}` : `Return ${id}: its checks failed`,
      event,
      fields: { status: passed ? "completed" : "todo", tags: withoutReadyTag(bean) },
      body: (body) => withVerdict(restore(body), event, current),
    });
  }
  const restored = { ...bean, document: { ...bean.document, body: restore(bean.document.body) } };
  const needsMerge = !on_target && (await hasTargetEditedBean(current, target, { tip: bean.commit, completes }));
  const parent = (needsMerge && (await mergeTargetIn(current, target, bean.commit))) || bean.commit;
  const file = await landedFile(current, { target, bean: restored, verdict: event });
  const moved = file.path === bean.file.path ? [] : [{ path: bean.file.path, deleted: true } as const];
  const epics = completes.map(({ path, after }) => ({ path, id: after }));
  return { parent, files: [...moved, ...epics, file], subject: `${on_target ? "Close" : "Verify"} ${id}`, event };
}

/** The verdict's commit completes them, so that the target is right however the branch gets merged. */
async function filesCompleted(current: SyncedRelay, target: LandingTarget, work: string): Promise<FilesToComplete> {
  const merged = await mergeWork(current, { work, target: target.tip });
  if (merged === undefined || merged.conflicts.length > 0) return [];
  const verifiedAt = formatTime(current.ledger.context.now());
  return [
    ...(await correctedBeans(current, target)),
    ...(await completeEpics(current, { target, tree: merged.tree, verifiedAt })),
  ];
}

async function hasCodeMoved(synced: SyncedRelay, { tip }: SyncedRelay, { commits }: CheckReport): Promise<boolean> {
  const isHandedChecked = commits[0]?.ref === synced.branch && synced.tip !== undefined;
  return (
    isHandedChecked && tip !== undefined && (await codeBetween(synced, { from: synced.tip ?? tip, to: tip })).length > 0
  );
}

/** Returns a function that undoes edits to the contract, so that the next assignment does not adopt them. */
async function contractRestorer(
  { ledger, relay }: SyncedRelay,
  altered: readonly string[],
): Promise<(body: string) => string> {
  if (altered.length === 0) return (body) => body;
  const { blob, path } = relay.assignment.payload;
  const assigned = await readBlob(ledger.repository, blob);
  const outcome = assigned
    ? "is put back as it was; the edit stays in git's history"
    : "cannot be put back from this clone";
  ledger.context.progress.warn(
    `the contract was edited after it was assigned (${altered.join(", ")}). The checks ran as assigned, and the text ${outcome}`,
  );
  return (body) => (assigned ? restoreSections(body, readDocument(assigned, path).body) : body);
}
