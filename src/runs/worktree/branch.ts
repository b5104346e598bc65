// The name of a run's branch. Git cannot have `agent/ID` where there is a branch called `agent`.
import { currentBranch, git, listRemote, type Remote, resolve, resolveAll, tipRef } from "#git";
import type { Ledger } from "#ledger";
import { appendRunEvent, type RunLog } from "../log.ts";
import { BRANCH_FOLDER, runBranchNames } from "../state.ts";

const FOLDER_REF = `refs/heads/${BRANCH_FOLDER}`;

/** The name for a new run's branch, if this clone knows of a branch that rules out the usual one. */
export async function spareBranchName({ repository, remote }: Ledger, id: string): Promise<string | undefined> {
  const taken = await resolveAll(repository, [FOLDER_REF, tipRef(remote, BRANCH_FOLDER)]);
  return taken.some(Boolean) ? runBranchNames(id).spare : undefined;
}

/** The run's branch in this clone. It differs from the run's own name for it where that one cannot be made here. */
export async function localBranch({ ledger, run }: RunLog): Promise<string> {
  const { usual, spare } = runBranchNames(run.id);
  const names = [run.branch, usual, spare];
  const [folder, ...tips] = await resolveAll(ledger.repository, [
    FOLDER_REF,
    ...names.map((name) => `refs/heads/${name}`),
  ]);
  return names.find((_, index) => tips[index]) ?? (folder ? spare : run.branch);
}

export async function isOnBranch(log: RunLog): Promise<boolean> {
  return (await currentBranch(log.ledger.repository)) === (await localBranch(log));
}

/** After a refused push: gives the run its spare name if the remote has a branch in the way. Returns whether it did. */
export async function renameIfBlocked(log: RunLog, remote: Remote, actor: string): Promise<boolean> {
  const { ledger, run } = log;
  const { repository } = ledger;
  const { usual, spare } = runBranchNames(run.id);
  if (run.branch === spare || !(await listRemote(repository, remote, [FOLDER_REF])).refs.has(FOLDER_REF)) return false;
  const payload = { ...run.start.payload, branch: spare };
  await appendRunEvent(log, actor, { type: "run.start", payload, verbatim: payload });
  if ((await localBranch(log)) === usual && (await resolve(repository, `refs/heads/${usual}`)))
    await git(repository, ["branch", "--move", usual, spare]);
  ledger.context.progress.say(`${remote.name} has a branch called ${BRANCH_FOLDER}, so the run's branch is ${spare}.`);
  return true;
}

export async function moveBranch(log: RunLog, move: { from: string | undefined; to: string }): Promise<void> {
  const ref = `refs/heads/${await localBranch(log)}`;
  await git(log.ledger.repository, ["update-ref", "-m", `baton: run ${log.run.id}`, ref, move.to, move.from ?? ""]);
}
