// How an attempt at a bean's task is measured: by the contract's checks in the working tree, and then by its proof.
import { type CheckResult, combineResults } from "#checks";
import { changesBetween, git, gitOrUndefined, literal } from "#git";
import { canProveUnpushed, checksOf, protectedOnBranch, proveUnpushed, runContractCheck } from "#relay/acts";
import { openRelay, requireHolder, type SyncedRelay, tipOf } from "#relay/store";
import { type BeanChecker, currentStep, type PassObjection, type RunLog, requireClaimHere } from "#runs";

const MAX_PATCH_LINES = 30;

/** Undefined unless the run's current step is a bean's task. */
export async function findBeanChecker(log: RunLog): Promise<BeanChecker | undefined> {
  const { bean } = log.run.start.payload;
  if (bean === undefined || currentStep(log.run)?.bean === undefined) return undefined;
  requireClaimHere(log);
  const synced = await openRelay(log.ledger, bean, { allowStale: true });
  requireHolder(synced, "relay.ready");
  return beanChecker(synced, log);
}

export function beanChecker(synced: SyncedRelay, { run }: RunLog): BeanChecker {
  const { ledger, relay } = synced;
  const proves = canProveUnpushed(synced);
  const results: { name: string; result: CheckResult }[] = [];
  return {
    proves,
    async check() {
      for (const check of checksOf(relay.contract))
        results.push({ name: check.name, result: await runContractCheck(ledger.repository, relay.contract, check) });
      return combineResults(results);
    },
    async judge(commit) {
      const unresolved = await findConflictMarkers(synced, { commit, merged: currentStep(run)?.bean?.merged });
      const objection = unresolved ?? (await findProtectedEdits(synced, commit));
      if (objection || !proves) return objection;
      const shortfall = await proveUnpushed(synced, { commit, after: results.map(({ result }) => result) });
      return shortfall && { summary: `the work is ${shortfall.summary}`, details: shortfall.details, mayExplain: true };
    },
  };
}

/** `ready` takes such work, but `land` never does. An explanation leaves it to a person. */
async function findProtectedEdits(synced: SyncedRelay, commit: string): Promise<PassObjection | undefined> {
  const { ledger, relay } = synced;
  const { base } = relay.assignment.payload;
  const target = relay.contract.into && (await tipOf(ledger, relay.contract.into));
  if (!target) return undefined;
  const touched = (await changesBetween(ledger.repository, base, commit))
    .map(({ path }) => path)
    .filter((path) => /^\.baton(?:\/|$)|(?:^|\/)\.beans\.yml$/i.test(path));
  // Some of those may have come with a merge of the target.
  const guarded = touched.length > 0 ? await protectedOnBranch({ ...synced, tip: commit }, { tip: target }) : [];
  const paths = touched.filter((path) => guarded.includes(path)).slice(0, 10);
  if (paths.length === 0) return undefined;
  const patch = await git(ledger.repository, ["diff-tree", "-p", "-U1", target, commit, "--", ...paths.map(literal)]);
  return {
    summary: `the work changes files that only a person may: ${paths.join(", ")}`,
    details: [...patch.split("\n").slice(0, MAX_PATCH_LINES), `Undo the change to ${paths.join(", ")}.`],
    mayExplain: true,
  };
}

/** No check reads a changelog or a manual. Git ends each conflict with the id of the commit that was merged. */
async function findConflictMarkers(
  { ledger }: SyncedRelay,
  { commit, merged }: { commit: string; merged: string | undefined },
): Promise<PassObjection | undefined> {
  const found = merged && (await gitOrUndefined(ledger.repository, ["grep", "-zl", `^>>>>>>> ${merged}`, commit]));
  if (!found) return undefined;
  const paths = found.split("\0").flatMap((name) => name.slice(commit.length + 1) || []);
  return { summary: `conflict markers are left: ${paths.slice(0, 10).join(", ")}`, details: [], mayExplain: false };
}
