// Keeping a resume away from the files that were ignored in this working tree.
import { type IgnoreSurvey, missingFrom, type Repository, type Snapshot, takeSnapshot, treeWithout } from "#git";

/** A staged file stays in this snapshot, which is never stored, so that it stops the resume as any staged file does. */
export function snapshotBeforeResume(repository: Repository, survey: IgnoreSurvey): Promise<Snapshot> {
  const staged = new Set(survey.staged);
  const exposed = survey.exposed.filter((path) => !staged.has(path));
  return takeSnapshot(repository, { ...survey, exposed, staged: [], isReported: true });
}

/** Leaving a branch deletes the files that only it has. An ignored file that was committed to it is passed as untracked. */
export async function sparingCommitted(
  repository: Repository,
  { now, survey, saved }: { now: Snapshot; survey: IgnoreSurvey; saved: Pick<Snapshot, "tree"> },
): Promise<Snapshot> {
  const paths = await missingFrom(repository, [saved.tree], survey.committed);
  if (paths.length === 0) return now;
  const without = (tree: string): Promise<string> => treeWithout(repository, tree, paths);
  const [headTree, indexTree, tree] = await Promise.all([
    without(now.headTree),
    without(now.indexTree),
    without(now.tree),
  ]);
  return { ...now, headTree, indexTree, tree };
}
