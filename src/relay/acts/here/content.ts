// The content that `ready` checks for an executor that works `--here`.

import { committer, git, gitList, mergeBase } from "#git";
import type { CheckedContent } from "#relay/rules";
import { branchesOf, type SyncedRelay, startOfWork, tipOf, treeOfWork, workRef, writeWorkCommit } from "#relay/store";
import { stop } from "#system";

/** Makes the commit that stands for the files of HEAD, and puts it where the checks look for the work. */
export async function pinContent(synced: SyncedRelay): Promise<CheckedContent> {
  const { ledger, id, relay } = synced;
  const { repository, context } = ledger;
  const seconds = Math.floor(context.now().getTime() / 1000);
  const facts = { parents: await publishedParents(synced), ...committer(repository), seconds };
  const start = await startOfWork(repository, facts);
  const { tree, beans } = await treeOfWork(repository, relay, { start, source: "HEAD" });
  if (beans.length > 0) context.progress.warn(`changes to beans are not delivered: ${beans.slice(0, 10).join(", ")}`);
  const content = { ...facts, tree };
  await git(repository, ["update-ref", workRef(id), await writeWorkCommit(repository, relay, content)]);
  return content;
}

/** The last commit of the handed branch that HEAD has, and that of the target if it is not part of the first. */
async function publishedParents({ ledger, id, branch, tip, events }: SyncedRelay): Promise<string[]> {
  const { repository } = ledger;
  const other = await tipOf(ledger, branchesOf(events)[1] ?? branch);
  const [first, second] = await Promise.all([tip, other].map((each) => each && mergeBase(repository, "HEAD", each)));
  if (!first) {
    throw stop("WRONG_BRANCH", `what is checked out here has nothing of ${branch}`, {
      hint: `switch back to the branch on which you claimed ${id}, and run the command again`,
    });
  }
  const independent = await gitList(repository, ["merge-base", "--independent", first, second || first]);
  return [...new Set([first, second || first])].filter((commit) => independent.includes(commit));
}
