// The commits that bring a bean's branch and its target together.
import { posix } from "node:path";
import { beanAt, type CommittedBean, filesOfBean, idOfFileName, isBeanFile } from "#beans";
import {
  type FileToCommit,
  filesBetween,
  gitList,
  gitOrUndefined,
  LOG,
  listFiles,
  mergeBase,
  resolve,
  resolveAll,
  storeBlob,
  type TreeEntry,
  writeCommit,
} from "#git";
import type { RelayEventOf } from "#relay/rules";
import {
  correctedBean,
  DELIVERIES_FOLDER,
  deliveryPath,
  isDeliveryFile,
  isEpicFile,
  isOwnBeanFile,
  landedBean,
  loadRelay,
  loadRelayOutlines,
  mergeWork,
  type SyncedRelay,
} from "#relay/store";
import { ignoreOwnError, oneLine } from "#system";
import { completeEpics, type FilesToComplete } from "./epics.ts";
import type { LandingTarget } from "./target.ts";

export interface LandingCommitOptions {
  target: LandingTarget;
  /** The merge that was checked. */
  tree: string;
  /** The bean on its branch. */
  bean: CommittedBean;
  verdict: RelayEventOf<"relay.verify">;
}

/** The commit that the target moves to. No ref moves yet. */
export async function writeLandingCommit(synced: SyncedRelay, options: LandingCommitOptions): Promise<string> {
  const { ledger, id } = synced;
  const { target, tree, bean, verdict } = options;
  const { proof, accepted } = verdict.payload;
  const summary = synced.relay.ready?.payload.message;
  const trailers = [
    `Baton-Bean: ${id}`,
    `Baton-Verdict: ${proof?.verdict ?? "passed"}${accepted ? ", accepted" : ""} (${verdict.id})`,
  ];
  const epics = await completeEpics(synced, { target, tree, verifiedAt: verdict.at });
  return writeCommit(ledger.repository, {
    parents: target.strategy === "merge" ? [target.tip, bean.commit] : [target.tip],
    files: [
      ...(await changesToLand(synced, target, tree)),
      ...[...(await correctedBeans(synced, target)), ...epics].map(({ path, after }) => ({ path, id: after })),
      ...(await spentDeliveries(synced, target)),
      await landedFile(synced, { target, bean, verdict }),
    ],
    message: [oneLine(bean.document.fields.title) || id, ...(summary ? [summary] : []), trailers.join("\n")].join(
      "\n\n",
    ),
    author: await executorIdentity(synced, target, bean.commit),
    onBranch: true,
  });
}

/** The changed files that only a person may merge: with them, work could give itself a key, a check or a task. */
export async function protectedChanges(
  synced: SyncedRelay,
  target: Pick<LandingTarget, "tip">,
  tree: string,
): Promise<string[]> {
  const paths = [];
  for (const file of await changesToLand(synced, target, tree)) {
    const { path } = file;
    if ("id" in file && isEpicFile(synced.relay, file)) continue;
    // `assign` brings the store's config to a target that has none yet.
    const movesStore =
      posix.basename(path) === ".beans.yml" && (await resolve(synced.ledger.repository, `${target.tip}:${path}`));
    if (/^\.baton(?:\/|$)/i.test(path) || movesStore || isBeanFile(synced.relay.assignment.payload, path))
      paths.push(path);
  }
  return paths;
}

/** The same for the bean's branch as it is now. */
export async function protectedOnBranch(synced: SyncedRelay, target: Pick<LandingTarget, "tip">): Promise<string[]> {
  const merged = synced.tip && (await mergeWork(synced, { work: synced.tip, target: target.tip }));
  return merged ? protectedChanges(synced, target, merged.tree) : [];
}

/** The completed bean: its body is the relay's, and its place and other fields are the target's. */
export async function landedFile(
  synced: SyncedRelay,
  { target, bean, verdict }: Omit<LandingCommitOptions, "tree">,
): Promise<FileToCommit> {
  const location = { id: synced.id, store: synced.relay.assignment.payload.store };
  const theirs = await beanAt(synced.ledger.repository, target.tip, location).catch(ignoreOwnError);
  const { document, file } = theirs?.document.conflictLine === undefined ? (theirs ?? bean) : bean;
  const content = landedBean(synced, { verdict, body: bean.document.body, document });
  return { path: file.path, mode: file.mode, content };
}

/** A commit that merges the target into the branch, and keeps the bean as the branch has it. Undefined on a conflict. */
export async function mergeTargetIn(
  synced: SyncedRelay,
  target: LandingTarget,
  tip: string,
): Promise<string | undefined> {
  const { ledger, relay, branch } = synced;
  const merged = await mergeWork(synced, { work: tip, target: target.tip });
  if (merged === undefined || merged.conflicts.length > 0) return undefined;
  if (merged.base === target.tip) return tip;
  const changes = await filesBetween(ledger.repository, { from: tip, to: merged.tree });
  return writeCommit(ledger.repository, {
    parents: [tip, target.tip],
    files: changes.filter(({ path }) => !isOwnBeanFile(relay, path)),
    message: `Merge ${target.branch} into ${branch}`,
    onBranch: true,
  });
}

/** Whether the target has changed the bean or its epic since the branch left it, which a forge would call a conflict. */
export async function hasTargetEditedBean(
  synced: SyncedRelay,
  target: LandingTarget,
  { tip, completes }: { tip: string; completes: FilesToComplete },
): Promise<boolean> {
  const { repository } = synced.ledger;
  const { store, epic } = synced.relay.assignment.payload;
  const base = (await mergeBase(repository, target.tip, tip)) ?? target.tip;
  const filesAt = (commit: string, id: string): Promise<TreeEntry[]> => filesOfBean(repository, commit, { id, store });
  if (!Bun.deepEquals(await filesAt(base, synced.id), await filesAt(target.tip, synced.id))) return true;
  for (const { path } of completes) {
    const [then, now] = await resolveAll(repository, [`${base}:${path}`, `${target.tip}:${path}`]);
    if (then !== now) return true;
  }
  for (const { id } of epic?.parents.filter(({ blob }) => blob) ?? []) {
    const theirs = await filesAt(target.tip, id);
    if (!Bun.deepEquals(theirs, await filesAt(base, id)) && !Bun.deepEquals(theirs, await filesAt(tip, id)))
      return true;
  }
  return false;
}

async function changesToLand(
  { ledger, relay }: SyncedRelay,
  target: Pick<LandingTarget, "tip">,
  tree: string,
): Promise<FileToCommit[]> {
  const changes = await filesBetween(ledger.repository, { from: target.tip, to: tree });
  return changes.filter(({ path }) => !isOwnBeanFile(relay, path) && !isDeliveryFile(path));
}

/** The deliveries that pull requests have brought to the target, of this bean and of those that have ended. */
async function spentDeliveries({ ledger, id }: SyncedRelay, { tip }: LandingTarget): Promise<FileToCommit[]> {
  const files = await listFiles(ledger.repository, tip, DELIVERIES_FOLDER);
  const ended =
    files.length > 0 ? (await loadRelayOutlines(ledger)).filter((each) => each.isEnded || each.id === id) : [];
  const spent = new Set(ended.map((each) => deliveryPath(each.id)));
  return files.flatMap(({ path }) => (spent.has(path) ? { path, deleted: true as const } : []));
}

/** The beans that were merged before their verdict, and whose files the target would not let Baton complete. */
export async function correctedBeans(
  { ledger, id, relay }: SyncedRelay,
  { tip }: LandingTarget,
): Promise<FilesToComplete> {
  const { store } = relay.assignment.payload;
  const args = ["--literal-pathspecs", "grep", "-z", "-l", "-F", "Claimed by", tip, "--", store];
  const found = (await gitOrUndefined(ledger.repository, args))?.split("\0").filter(Boolean) ?? [];
  const files = [];
  for (const other of new Set(found.map((name) => idOfFileName(posix.basename(name.slice(tip.length + 1)))))) {
    const bean =
      other === id ? undefined : await beanAt(ledger.repository, tip, { id: other, store }).catch(ignoreOwnError);
    if (bean?.document.fields.status !== "in-progress") continue;
    const content = correctedBean(await loadRelay(ledger, other), bean.document);
    if (content)
      files.push({ path: bean.file.path, before: bean.file.id, after: await storeBlob(ledger.repository, content) });
  }
  return files;
}

/** The author of the last commit of the work itself. */
async function executorIdentity(
  { ledger, relay }: SyncedRelay,
  target: LandingTarget,
  tip: string,
): Promise<{ name: string; email: string }> {
  const selection = ["--no-merges", "--invert-grep", "--grep=^Baton-Subject: ", "--max-count=1", tip, `^${target.tip}`];
  const [name, email] = await gitList(ledger.repository, [...LOG, "--format=%an%n%ae", ...selection, "--"]);
  const claimant = relay.claim?.payload.committer ?? "";
  return name && email ? { name, email } : { name: claimant, email: claimant };
}
