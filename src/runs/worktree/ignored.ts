// Keeping the files that were ignored before a run out of its commits.
import {
  describeIgnored,
  type IgnoreSurvey,
  isAncestor,
  keepRecordFor,
  type Repository,
  removeFromIndex,
  resolve,
  shortId,
  surveyIgnored,
} from "#git";
import { addLocalOnlyRef } from "#ledger";
import type { RunLog } from "../log.ts";
import { lastStepCommit } from "../state.ts";
import { moveBranch } from "./branch.ts";

/** Records what is ignored here, before the run's branch brings other rules. */
export async function recordIgnoredFiles({ ledger: { repository }, run }: RunLog): Promise<void> {
  const rulesOf = [run.start.payload.base, lastStepCommit(run)];
  keepRecordFor(repository, run.id, await surveyIgnored(repository, { rulesOf }));
}

/**
 * Surveys the run's tree. If the agent staged or committed a file that was ignored before, the file is made untracked
 * again: a push would publish it, and a reset would delete it. No file changes.
 */
export async function untrackIgnoredFiles(log: RunLog): Promise<IgnoreSurvey> {
  const { ledger, run } = log;
  const { repository } = ledger;
  const since = lastStepCommit(run);
  const options = { rulesOf: [run.start.payload.base, since], run: { id: run.id, since } };
  const survey = await surveyIgnored(repository, options);
  const tracked = [...new Set([...survey.staged, ...survey.committed])];
  if (tracked.length === 0) return survey;
  const head = await resolve(repository, "HEAD");
  if (head !== undefined && survey.commits.length > 0) {
    await addLocalOnlyRef(ledger, head);
    await moveBranch(log, { from: head, to: (await ancestorWithout(repository, head, survey.commits)) ?? since });
    ledger.context.progress.warn(
      `the commits up to ${shortId(head)} add files that were ignored before, so they were taken off the branch; their other changes are staged`,
    );
  }
  await removeFromIndex(repository, tracked);
  ledger.context.progress.warn(describeIgnored(survey, [...survey.exposed, ...tracked]));
  return { ...(await surveyIgnored(repository, options)), isReported: true };
}

/** The nearest commit, by first parents, whose history has none of `commits`. */
async function ancestorWithout(
  repository: Repository,
  head: string,
  commits: readonly string[],
): Promise<string | undefined> {
  let tip: string | undefined = head;
  for (const commit of commits)
    while (tip !== undefined && (await isAncestor(repository, commit, tip))) tip = await resolve(repository, `${tip}^`);
  return tip;
}
