import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { beanAt, editDocument, isClosed, lookUpBean, openStore, saveBean, withStoreLock } from "#beans";
import { addedPaths, admitFiles, changesBetween, currentSharedBranch, shortId, surveyIgnored } from "#git";
import { shortActor } from "#identity";
import { fetchIfReachable, isOnRemote, knownDefaultBranch, type Ledger, pushIfReachable, wasMadeHere } from "#ledger";
import { BatonError, columns, keepOwnError, oneLine, shellWord, stop, withStoreAt } from "#system";
import { fetchHandoffTrees } from "./branch.ts";
import { redactedBranchName } from "./choose-bean.ts";
import { handoffMarkdown } from "./document.ts";
import { type BeanDrift, type DriftOptions, describeDrift, measureBeanDrift } from "./drift.ts";
import type { AssumedBeanState, HandoffPayload, Pickup } from "./events.ts";
import type { Handoff } from "./load.ts";
import { snapshotBeforeResume, sparingCommitted } from "./own-files.ts";
import { restoreHandoff } from "./restore.ts";
import { appendHandoffEvent, recordHandoff } from "./save.ts";

export interface ResumeOptions {
  actor: string;
  /** Whether the remote has just been asked. */
  online: boolean;
  /** Whether the caller then brings the branch up to the remote's, as a claim does. */
  willFollow: boolean;
  reopen: boolean;
  abandon: boolean;
  /** The bean to move the handoff to. */
  reanchor: { id: string; assumed: AssumedBeanState } | undefined;
  relayOf(bean: string): Promise<DriftOptions["relay"]>;
}

export interface ResumeResult {
  bean: string;
  how: Pickup["payload"]["how"];
  payload: HandoffPayload;
  markdown: string;
  /** Whether any file here changed. */
  restored: boolean;
  /** The handoff's branch, if the work is now on it. */
  branch: string | null;
  /** Who had picked it up before, elsewhere. */
  earlier: { actor: string; at: string }[];
}

export async function resumeHandoff(ledger: Ledger, handoff: Handoff, options: ResumeOptions): Promise<ResumeResult> {
  const { repository, context } = ledger;
  const { actor, abandon, reanchor, online } = options;
  const { message } = handoff;
  const earlier = handoff.pickups
    .filter(({ id }) => !wasMadeHere(ledger.repository, id))
    .map(({ actor, at }) => ({ actor, at }));
  // `--reanchor` changes both.
  let { bean } = handoff;
  let content = message.payload;
  const checkedOut = abandon ? undefined : await checkOutHandoff(ledger, handoff, options);
  const overruled = checkedOut?.overruled;
  const how = abandon ? "abandoned" : overruled ? "reopened" : reanchor ? "reanchored" : "resumed";
  const pickUp = async (name: string, handoffId: string, way: ResumeResult["how"]): Promise<void> => {
    const payload = { handoff: handoffId, how: way, overruled: way === "reopened" ? overruled : undefined };
    await appendHandoffEvent(ledger, { type: "handoff.pickup", name, actor, payload });
  };
  if (how !== "resumed" || earlier.length === handoff.pickups.length) await pickUp(bean, message.id, how);
  if (reanchor !== undefined) {
    const related = [...new Set([bean, ...(content.handoff.seam?.related ?? [])])].filter((id) => id !== reanchor.id);
    bean = reanchor.id;
    const seam = { anchor_bead: bean, resolution: "explicit" as const, ...(related.length > 0 && { related }) };
    content = { ...content, handoff: { ...content.handoff, seam }, assumed: reanchor.assumed };
    await pickUp(bean, await recordHandoff(ledger, { bean, actor }, content), "resumed");
  }
  for (const other of earlier)
    context.progress.warn(`${shortActor(other.actor)} already picked this up at ${other.at}, in another working tree`);
  // If the handoff is on the remote, others need to see that it has been picked up.
  if (online && (await isOnRemote(ledger, message))) await pushIfReachable(ledger);
  const { restored = false, branch = null } = checkedOut ?? {};
  const markdown = handoffMarkdown(content, repository.top);
  return { bean, how, payload: content.handoff, markdown, restored, branch, earlier };
}

interface RestoreResult extends Pick<ResumeResult, "restored" | "branch"> {
  /** The closed copies of the bean that `--reopen` overruled. Undefined if it was not reopened. */
  overruled: string[] | undefined;
}

async function checkOutHandoff(ledger: Ledger, handoff: Handoff, options: ResumeOptions): Promise<RestoreResult> {
  const { repository, context } = ledger;
  const { reopen, reanchor, willFollow } = options;
  const { bean, message } = handoff;
  const { head, left_out: leftOut = [], handoff: payload } = message.payload;
  const here = await currentSharedBranch(repository);
  const branch =
    here !== undefined && redactedBranchName(here) === payload.state?.branch ? here : payload.state?.branch;
  const names = [branch, await knownDefaultBranch(ledger)].filter((name) => name !== undefined);
  const online = options.online && (await fetchIfReachable(ledger, names));
  const survey = await surveyIgnored(repository);
  const now = await snapshotBeforeResume(repository, survey);
  const relay = await options.relayOf(bean);
  // A failure to fetch the files is thrown later, because it matters more that the bean has been closed or claimed.
  const saved = await fetchHandoffTrees(ledger, message, { now, branch, online }).catch(keepOwnError);
  const isAuthorsTree = wasMadeHere(repository, message.id) && now.head === head;
  const drift = await measureBeanDrift(ledger, handoff, {
    now,
    relay,
    onBranch: here === branch || isAuthorsTree || saved === undefined,
    tree: saved instanceof BatonError ? undefined : saved?.tree,
  });
  const mustReopen = reopen && (drift.kind === "closed" || drift.kind === "gone");
  if (drift.kind !== "open" && !mustReopen && !reanchor) throw driftError(handoff, drift);
  if (saved instanceof BatonError) throw saved;
  const catchUp = mustReopen || reanchor !== undefined;
  const from = saved && here !== branch ? await sparingCommitted(repository, { now, survey, saved }) : now;
  const restored =
    saved !== undefined &&
    (await restoreHandoff(ledger, handoff, { now: from, saved, branch, online, catchUp, willFollow }));
  if (restored && !wasMadeHere(repository, message.id))
    admitFiles(repository, addedPaths(await changesBetween(repository, now.tree, saved.tree)));
  if (saved === undefined) {
    context.progress.warn(
      `the remote no longer has the handoff's commit ${shortId(head ?? "")}${branch ? ` or its branch ${branch}` : ""}, as after a squash merge; nothing was uncommitted, and this checkout stays as it is`,
    );
  }
  if (restored || !isAuthorsTree) for (const line of leftOut) context.progress.warn(oneLine(line));
  if (mustReopen) await reopenBean(ledger, handoff, (saved ?? now).tree);
  return {
    restored,
    branch: (saved && payload.state?.branch) ?? null,
    overruled: mustReopen ? drift.copies : undefined,
  };
}

function driftError({ bean, message }: Handoff, { copies: _, ...drift }: BeanDrift): BatonError {
  const assumed = { status: message.payload.assumed.status, holder: message.payload.assumed.holder ?? null };
  const what = { closed: "is closed", gone: "is gone", held: "is held by someone else", open: "" }[drift.kind];
  const again = `baton resume ${shellWord(bean)}`;
  const reopen = drift.kind === "held" ? "--reopen cannot take it from its holder" : `\`${again} --reopen\` reopens it`;
  return stop("DRIFT", `${bean} ${what}, so nothing was resumed`, {
    details: columns([
      ["assumed", describeDrift(assumed), `(at ${message.at})`],
      ["now", describeDrift(drift), `(${drift.where})`],
    ]),
    hint: `a person decides: ${reopen}; \`${again} --reanchor ID\` moves the handoff to another bean; \`${again} --abandon\` drops it`,
    facts: { bean, assumed, now: drift },
  });
}

/** Edits the bean in the working tree, and commits nothing. A deleted bean is restored from the handoff's tree. */
async function reopenBean(
  { repository, context }: Ledger,
  { bean: id, message }: Handoff,
  tree: string,
): Promise<void> {
  const { store: folder, status } = message.payload.assumed;
  mkdirSync(join(repository.top, folder), { recursive: true });
  const store = openStore(withStoreAt(context, join(repository.top, folder)));
  await withStoreLock(store, async () => {
    const bean = lookUpBean(store, [id]) ?? (await beanAt(repository, tree, { id, store: folder }));
    if (bean === undefined) return context.progress.warn(`the handoff has no copy of ${id} to bring back`);
    const edit = { fields: { status: isClosed(status) ? "todo" : status } };
    saveBean(store, { path: bean.path, bytes: editDocument(bean.document, edit, context.now()) });
    context.progress.say(`Reopened ${id} in this working tree; commit it with your work.`);
  });
}
