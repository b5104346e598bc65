// Giving work back to its executor because it cannot land as it is. This is no failed attempt.
import { posix } from "node:path";
import { idOfFileName, isBeanFile, isClosed, readDocument } from "#beans";
import { changesBetween, describeCommits, readBlob } from "#git";
import { askCommand, nameIn } from "#relay/rules";
import { hasNewCode, type SyncedRelay } from "#relay/store";
import { BatonError, shellWord, stop, unlessOwnError } from "#system";
import { resultLines } from "../checks/report.ts";
import { publishChanges } from "../request-changes.ts";
import type { MergeProblem } from "./check-merge.ts";
import { editedEpics } from "./epics.ts";
import type { LandingTarget } from "./target.ts";

const MAX_NAMED = 20;

/** Sends the bean back, and stops, if its branch has code that `ready` did not name. */
export async function requireNoNewCode(synced: SyncedRelay, actor: string, target: LandingTarget): Promise<void> {
  const { ledger, id, relay, tip } = synced;
  const checked = relay.ready?.payload.commits[0]?.commit;
  if (!tip || !checked || !(await hasNewCode(synced, { checked, tip, target: target.tip }))) return;
  const step = relay.state === "verified" ? "verify" : "ready";
  const later = ["--no-merges", "--invert-grep", "--grep=^Baton-Subject: ", tip, `^${checked}`, `^${target.tip}`];
  const commits = (await describeCommits(ledger.repository, later)).slice(0, MAX_NAMED);
  const why = `code was pushed after \`${step}\`, and unchecked commits never land. Run \`baton ready ${id} --push\` again`;
  const { state, line } = await publishChanges(synced, actor, { why, cause: "new-code" });
  throw stop("NEW_CODE", `code was pushed to ${synced.branch} after \`${step}\`, so ${id} is with its executor again`, {
    details: commits,
    hint: `run the command again once ${nameIn(relay, "executor")} has run \`baton ready ${id}\``,
    facts: { id, state, line, commits },
  });
}

export async function sendBack(
  synced: SyncedRelay,
  actor: string,
  { problem, target }: { problem: MergeProblem; target: LandingTarget },
): Promise<never> {
  const { id, relay, ledger } = synced;
  const { cause, names } = problem;
  const landed = await landedSince(synced, problem.base, target.tip);
  const merge = ledger.remote
    ? `git pull --no-rebase --no-edit ${shellWord(ledger.remote.name)} ${shellWord(target.branch)}`
    : `git merge --no-edit ${shellWord(target.branch)}`;
  const why = [
    `${describeProblem(problem, target)}.`,
    ...(landed.length > 0 ? [`Landed since it began: ${listed(landed)}.`] : []),
    ...(cause === "merge-fails" ? [`To see it, run ${failedCommands(problem)}.`] : []),
    `Merge ${target.branch} with \`${merge}\`, never with force, mend it, and run \`baton ready ${id} --push\``,
  ].join(" ");
  const failing = cause === "merge-fails" ? names.slice(0, 100) : undefined;
  const epics = await editedEpics(synced, { base: problem.base, target: target.tip });
  const { state, line } = await publishChanges(synced, actor, { why, cause, failing, epics });
  const escalated = `the same tests failed at an earlier merge, so it goes to the owner: ${askCommand(relay, "retry")}`;
  const byHand = relay.claim?.payload.here
    ? `. A sandbox with no remote cannot fetch that, so for one, merge ${target.branch} into ${synced.branch} yourself, push it, and start the sandbox again from there`
    : "";
  throw mergeError(synced, problem, target).with({
    hint:
      state === "escalated"
        ? escalated
        : `${nameIn(relay, "executor")} keeps the claim, and has been told to merge ${target.branch}${byHand}`,
    facts: { id, state, line, landed_since: landed, [cause === "conflict" ? "conflicts" : "failing"]: names },
  });
}

export function mergeError({ id }: SyncedRelay, problem: MergeProblem, target: LandingTarget): BatonError {
  const isConflict = problem.cause === "conflict";
  return new BatonError(
    isConflict ? "MERGE_CONFLICT" : "MERGE_FAILS",
    `${id} cannot land: ${describeProblem(problem, target)}`,
    {
      kind: "failed",
      details: isConflict ? [] : resultLines(problem.results),
      hint: `merge ${target.branch} into the bean's branch, and mend it there`,
      facts: { id, [isConflict ? "conflicts" : "failing"]: problem.names },
    },
  );
}

function describeProblem({ cause, names }: MergeProblem, { branch }: LandingTarget): string {
  return cause === "conflict"
    ? `it conflicts with ${branch} in ${listed(names)}`
    : `merged with ${branch}, it fails ${listed(names)}`;
}

function failedCommands({ results }: Extract<MergeProblem, { cause: "merge-fails" }>): string {
  const commands = results.flatMap(({ status, command }) => (status === "failed" && command ? `\`${command}\`` : []));
  return `${commands.join(" and ") || "the set-up"} after the merge`;
}

/** The beans that the target has completed between two of its commits. */
async function landedSince({ ledger, id, relay }: SyncedRelay, from: string, to: string): Promise<string[]> {
  const isClosedIn = async (blob: string | undefined, path: string): Promise<boolean> => {
    const bytes = blob && (await readBlob(ledger.repository, blob));
    return Boolean(bytes && unlessOwnError(() => isClosed(readDocument(bytes, path).fields.status)));
  };
  const landed = [];
  for (const { path, before, after } of await changesBetween(ledger.repository, from, to))
    if (
      isBeanFile(relay.assignment.payload, path) &&
      (await isClosedIn(after, path)) &&
      !(await isClosedIn(before, path))
    )
      landed.push(idOfFileName(posix.basename(path)));
  return landed.filter((each) => each !== id);
}

function listed(names: readonly string[]): string {
  return `${names.slice(0, MAX_NAMED).join(", ")}${names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : ""}`;
}
