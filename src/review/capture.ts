import { join } from "node:path";
import {
  commitTree,
  currentBranch,
  type DiffRange,
  emptyTree,
  type FileChange,
  fileChanges,
  partialTree,
  type Repository,
  resolve,
  resolveAll,
  stagedTree,
  takeSnapshot,
  workOutsideSnapshot,
} from "#git";
import {
  addLocalOnlyRef,
  addSnapshotRef,
  appendOnce,
  type Ledger,
  laterThan,
  markMadeHere,
  usesBranches,
  withLocalLock,
} from "#ledger";
import { BatonError, sha256, usageError, withoutSecrets, withScratch } from "#system";
import { findRevision, loadCatalogue, revisionId } from "./catalogue.ts";
import type { RevisionEvent } from "./events.ts";
import { type Capture, REVIEWED_STREAM, REVISION_STREAM, type RevisionEventBody } from "./events.ts";
import { isUnsettled, loadReviews } from "./feedback.ts";
import type { Writer } from "./write.ts";

export interface CaptureOptions {
  source: Capture["payload"]["source"];
  base: string | undefined;
  target: string | undefined;
  /** For unstaged changes. A working tree's capture always has its untracked files. */
  includeUntracked: boolean;
  allowEmpty: boolean;
  paths: readonly string[];
  summary: string | undefined;
  supersedes: readonly string[];
  /** The ids of more revisions to supersede. One of them may be the very revision that is captured. */
  replaces?: readonly string[];
  bean: string | undefined;
  /**
   * For `ready`. Its target is not the commit that the work will land as, so the two are not associated. And it does not
   * know whether anything has changed, so `supersedes` may name the very revision that it captures.
   */
  isForRelay?: boolean;
  /** Whose work it is, if not the writer's. */
  author?: string | undefined;
}

type CaptureRange = Pick<Capture["payload"], "base" | "target">;

/** Returns the revision's id, and the events that were new. */
export async function captureRevision(
  { ledger, actor, sign }: Writer,
  options: CaptureOptions,
): Promise<{ id: string; created: RevisionEvent[] }> {
  const { repository, context } = ledger;
  const { source, summary, bean } = options;
  const paths = normalisePaths(options);
  const [whole, head, branch] = await Promise.all([
    resolveRange(repository, options),
    resolve(repository, "HEAD"),
    currentBranch(repository),
  ]);
  const { base } = whole;
  const tree = await filteredTree(repository, whole, { ...options, paths });
  const target = { ...whole.target, tree };
  const id = revisionId({ base, target, paths });
  const [earlier] = await resolveAll(repository, context.rerun.recall(id));
  const [changes, snapshot] = await Promise.all([
    fileChanges(repository, { from: base.tree, to: tree }),
    earlier ?? commitSnapshot(ledger, { base, target }),
  ]);
  return withLocalLock(ledger, async (lock) => {
    const catalogue = await loadCatalogue(ledger);
    const known = catalogue.find((revision) => revision.id === id);
    const named = new Set(options.supersedes.map((input) => findRevision(catalogue, input).id));
    const supersedes = [...new Set([...named, ...(options.replaces ?? [])])].filter((other) => other !== id).sort();
    if (named.has(id) && !options.isForRelay)
      throw usageError("nothing has changed, and a revision cannot supersede itself", "leave out --supersedes");
    markMadeHere(repository, id);
    const isRetired = (other: string): boolean =>
      catalogue.some((each) => each.id === other && each.supersededBy.includes(id));
    if (known !== undefined && supersedes.every(isRetired) && (bean === undefined || known.beans.includes(bean))) {
      // The earlier capture's snapshot may be only in another clone, so this one's is protected from `git gc`.
      if ((await resolve(repository, known.capture.payload.snapshot)) === undefined)
        await addLocalOnlyRef(ledger, snapshot);
      return { id, created: [] };
    }
    context.rerun.note(id, snapshot);
    await addSnapshotRef(ledger, snapshot);
    const order = laterThan(
      catalogue.flatMap(({ captures }) => captures.map(({ payload }) => payload.order)),
      context.now(),
    );
    const digest = sha256(changes.map(({ raw, oldPath, path }) => [raw, oldPath, path].join("\0")).join("\0"));
    const targetBranch = (target.commit ?? head) === head ? branch : undefined;
    const retired = await loadReviews(
      ledger,
      catalogue.filter((each) => supersedes.includes(each.id)),
    );
    const inherits = retired.flatMap(({ requests }) => requests.filter(isUnsettled).map((request) => request.id));
    const payload = {
      source,
      base,
      target,
      paths,
      snapshot,
      digest,
      diffstat: countChanges(changes),
      branch: targetBranch,
      supersedes,
      inherits: inherits.length > 0 ? [...new Set(inherits)] : undefined,
      bean,
      first: !known,
      author: options.author,
      order,
      summary: summary && withoutSecrets(summary, context.progress),
    };
    const bodies: RevisionEventBody[] = [{ type: "review.capture", payload }];
    if (!known && target.commit && !options.isForRelay)
      bodies.push({ type: "review.commit", payload: { commit: target.commit, tree: whole.target.tree } });
    if (!known && targetBranch && head)
      bodies.push({ type: "review.ref", payload: { ref: `refs/heads/${targetBranch}`, head } });
    const created = [];
    for (const body of bodies) {
      const { event } = await appendOnce(lock, REVISION_STREAM, {
        ...body,
        name: id,
        actor,
        sign,
        verbatim: body.payload,
      });
      created.push(event);
    }
    const link = { type: "review.bean", payload: { revision: id } } as const;
    if (bean !== undefined) await appendOnce(lock, REVIEWED_STREAM, { ...link, name: bean, actor, sign });
    return { id, created };
  });
}

function normalisePaths({ paths: input }: CaptureOptions): string[] {
  const paths = [...new Set(input.map((path) => path.replace(/^(\.\/)+(?=.)|(?<=.)\/+$/g, "")))].sort();
  const outside = paths.find((path) => /^\/|(^|\/)\.\.(\/|$)/.test(path));
  if (outside === undefined) return paths;
  throw usageError(`--path "${outside}" is not under the repository's top`, "give the path from the top");
}

/** The target's tree with only the changes that were asked for. */
async function filteredTree(
  repository: Repository,
  { base, target }: CaptureRange,
  { source, paths, includeUntracked, allowEmpty }: CaptureOptions,
): Promise<string> {
  const withoutAdded = source === "git_unstaged" && !includeUntracked;
  const tree = await selectChanges(repository, { from: base.tree, to: target.tree }, { paths, withoutAdded });
  if (tree !== base.tree || allowEmpty) return tree;
  const where = paths.length > 0 ? ` under ${paths.join(", ")}` : "";
  throw new BatonError("EMPTY_CHANGE", `the change is empty${where}: there is nothing to capture`, {
    hint:
      source === "git_worktree" && paths.length === 0
        ? "if the work is committed, capture it with --base COMMIT_BEFORE_IT"
        : "check what you named; --allow-empty captures it all the same",
  });
}

/** The tree `from` with those changes of `to` that are under `paths`, or with all of them if there are no paths. */
export async function selectChanges(
  repository: Repository,
  trees: DiffRange,
  { paths, withoutAdded }: { paths: readonly string[]; withoutAdded: boolean },
): Promise<string> {
  if (paths.length === 0 && !withoutAdded) return trees.to;
  return withScratch(repository.context, (folder) =>
    partialTree(repository, trees, { paths, filter: withoutAdded ? "a" : undefined, index: join(folder, "index") }),
  );
}

async function resolveRange(
  repository: Repository,
  { source, base, target = "HEAD" }: CaptureOptions,
): Promise<CaptureRange> {
  if (source === "git_commit_range" || source === "git_root_commit") {
    const before =
      base === undefined ? { tree: await emptyTree(repository) } : await resolveCommitFlag(repository, "--base", base);
    return { base: before, target: await resolveCommitFlag(repository, "--target", target) };
  }
  const [{ head, headTree, indexTree, tree }, { edits, commits }] = await Promise.all([
    source === "git_staged" ? stagedTree(repository) : takeSnapshot(repository),
    workOutsideSnapshot(repository),
  ]);
  for (const line of [...(source === "git_staged" ? [] : edits), ...commits]) repository.context.progress.warn(line);
  return {
    base: source === "git_unstaged" && indexTree !== headTree ? { tree: indexTree } : { commit: head, tree: headTree },
    target: { tree },
  };
}

export async function resolveCommitFlag(
  repository: Repository,
  flag: string,
  name: string,
): Promise<{ commit: string; tree: string }> {
  const [commit, tree] = name.includes("\n")
    ? []
    : await resolveAll(repository, [`${name}^{commit}`, `${name}^{tree}`]);
  if (commit !== undefined && tree !== undefined) return { commit, tree };
  throw new BatonError("NOT_FOUND", `${flag} "${name}" is not a commit of this repository`, {
    hint: "check the name, or `git fetch` first",
  });
}

/** The snapshot's parents protect the base and the target from `git gc` once their branches are gone. */
async function commitSnapshot(ledger: Ledger, { base, target }: CaptureRange): Promise<string> {
  const { repository } = ledger;
  const onBranch = usesBranches(ledger);
  const before =
    base.commit ??
    (await commitTree(repository, base.tree, { parents: [], message: "The base of a review", onBranch }));
  return commitTree(repository, target.tree, {
    parents: [...new Set([before, target.commit ?? before])],
    message: "A revision under review",
    onBranch,
  });
}

function countChanges(changes: readonly FileChange[]): Record<string, number> {
  const count = (test: (change: FileChange) => boolean): number => changes.filter(test).length;
  return {
    fileCount: changes.length,
    addedFiles: count(({ status }) => status === "added"),
    modifiedFiles: count(({ status }) => status === "modified"),
    deletedFiles: count(({ status }) => status === "deleted"),
    renamedFiles: count(({ status }) => status === "renamed"),
    // Copies are not looked for, and count as added.
    copiedFiles: 0,
    binaryFiles: count(({ binary }) => binary),
    modeOnlyFiles: count(({ modeOnly }) => modeOnly),
    addedLines: changes.reduce((sum, { added }) => sum + added, 0),
    removedLines: changes.reduce((sum, { removed }) => sum + removed, 0),
  };
}
