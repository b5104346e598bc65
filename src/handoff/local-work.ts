// The local changes that block a resume, each with the command that clears it.
import {
  type BlockingPath,
  checkoutOf,
  describeCommits,
  INDEX_FLAGS,
  operationIn,
  type Repository,
  type RestoreConflict,
} from "#git";
import { type BatonError, shellWord, stop } from "#system";

const MAX_PATHS_SHOWN = 20;

export function requireNoOperation(repository: Repository): void {
  const operation = operationIn(repository);
  if (operation === undefined) return;
  throw localWorkError(`\`git ${operation}\` is in progress here`, {
    details: [],
    step: `finish it with \`git ${operation} --continue\`, or give it up with \`git ${operation} --abort\``,
  });
}

export async function requireSafeToSwitch(
  repository: Repository,
  { bean, branch, here }: { bean: string } & Record<"branch" | "here", string | undefined>,
): Promise<void> {
  const checkout = branch === undefined || branch === here ? undefined : await checkoutOf(repository, branch);
  if (checkout !== undefined) {
    throw stop("LOCAL_WORK", `${branch} is checked out in ${checkout}`, {
      hint: `resume there: \`baton -C ${shellWord(checkout)} resume ${shellWord(bean)}\``,
    });
  }
  const onNoBranch =
    here === undefined
      ? await describeCommits(repository, ["HEAD", "--not", "--branches", "--remotes", "--tags", "--glob=refs/baton*"])
      : [];
  if (onNoBranch.length === 0) return;
  throw localWorkError("HEAD is detached, with commits that are on no branch", {
    details: onNoBranch,
    step: "keep them with `git branch NAME`",
  });
}

export function restoreConflictError({ reasons, files }: RestoreConflict): BatonError {
  const pathsOfKind = (...kinds: BlockingPath["kind"][]): string[] =>
    files.flatMap(({ kind, path }) => (kinds.includes(kind) ? path : []));
  const steps = [
    pathsOfKind("ignored").length > 0 && "move the ignored files elsewhere",
    ...INDEX_FLAGS.map((mark) => {
      const paths = pathsOfKind(mark).slice(0, MAX_PATHS_SHOWN).map(shellWord).join(" ");
      return paths !== "" && `let git see the edits with \`git update-index --no-${mark} -- ${paths}\``;
    }),
    pathsOfKind("staged", "changed", "untracked", ...INDEX_FLAGS).length > 0 &&
      "commit that work, or put it aside with `git stash --include-untracked`",
  ].filter((step) => step !== false);
  return localWorkError("this working tree has changes that resuming would overwrite or mix in", {
    details: reasons,
    step: steps.join("; then ") || "put right what git reports",
  });
}

function localWorkError(message: string, { details, step }: { details: readonly string[]; step: string }): BatonError {
  return stop("LOCAL_WORK", message, {
    details: details.slice(0, MAX_PATHS_SHOWN),
    hint: `${step}, and resume again; nothing was changed`,
    facts: { local: details },
  });
}
