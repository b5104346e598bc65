import { changesBetween, currentBranch, git, isClean, NO_HOOKS, resolve } from "#git";
import { appendOnce, type Ledger, markMadeHere, readSubject, withLocalLock } from "#ledger";
import { randomToken, stop, withoutSecrets } from "#system";
import { BEAN_RUNS_STREAM, type Plan, RUN_STREAM } from "../events.ts";
import { openRun, type RunLog } from "../log.ts";
import { runBranch } from "../state.ts";
import { snapshotWithout } from "../worktree/tree.ts";

export interface StartOptions {
  actor: string;
  plan: Plan;
  /** The plan's path from the top of the working tree, if it is inside it. */
  planFile: string | undefined;
  bean: string | undefined;
}

export async function startRun(ledger: Ledger, { actor, plan, planFile, bean }: StartOptions): Promise<RunLog> {
  const { repository, context } = ledger;
  for (const id of context.rerun.recall(JSON.stringify(plan)))
    if ((await readSubject(ledger, RUN_STREAM.subject(id))).length > 0) return switchToRun(ledger, id);
  const [snapshot, baseBranch] = await Promise.all([
    snapshotWithout(repository, planFile ? [planFile] : []),
    currentBranch(repository),
  ]);
  if (snapshot.head === undefined)
    throw stop("NO_BASE", "a run starts from a commit, and there is none yet", { hint: "make the first commit" });
  // A pass commits the whole tree and a stop resets it, so either would take the user's own changes with it.
  if (!isClean(snapshot)) {
    const changes = await Promise.all(
      [snapshot.tree, snapshot.indexTree].map((tree) => changesBetween(repository, snapshot.headTree, tree)),
    );
    throw stop("LOCAL_CHANGES", "the working tree has changes, which the run would take for its own", {
      details: [...new Set(changes.flat().map(({ path }) => path))].slice(0, 10),
      hint: "commit or ignore them, or put them aside with `git stash --include-untracked`",
    });
  }
  const id = `r-${randomToken(3)}`;
  context.rerun.note(JSON.stringify(plan), id);
  const redacted = (text: string): string => withoutSecrets(text, context.progress);
  const steps = plan.steps.map((step) => ({
    ...step,
    title: redacted(step.title),
    not_covered: step.not_covered && redacted(step.not_covered),
  }));
  const payload = {
    plan: { ...plan, title: redacted(plan.title), trace: plan.trace && redacted(plan.trace), steps },
    base: snapshot.head,
    base_branch: baseBranch,
    bean,
    plan_file: planFile,
  };
  await withLocalLock(ledger, async (lock) => {
    const body = { type: "run.start", payload, verbatim: payload } as const;
    const { event } = await appendOnce(lock, RUN_STREAM, { ...body, name: id, actor });
    markMadeHere(repository, event.id);
    if (bean) await appendOnce(lock, BEAN_RUNS_STREAM, { name: bean, type: "run.bean", actor, payload: { run: id } });
  });
  return switchToRun(ledger, id);
}

async function switchToRun(ledger: Ledger, id: string): Promise<RunLog> {
  const branch = runBranch(id);
  const target = (await resolve(ledger.repository, `refs/heads/${branch}`))
    ? [branch]
    : ["--no-track", "--create", branch];
  await git(ledger.repository, [...NO_HOOKS, "switch", "--quiet", ...target]);
  return openRun(ledger, id);
}
