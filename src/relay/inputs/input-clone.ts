// A clone of an input points, in its git config, at the working tree that holds the claim, so it obeys the same limits.
import {
  copyLfsObjects,
  type GitPlace,
  git,
  lfsPointersAt,
  lfsPointersSince,
  lfsStoreOf,
  locateGit,
  openRepository,
  type Repository,
} from "#git";
import { type Ledger, ledgerOf } from "#ledger";
import { realPath, stop } from "#system";

export async function linkToClaim(copy: GitPlace, home: { top: string; id: string }): Promise<void> {
  await git(copy, ["config", "--local", "baton.home", home.top]);
  await git(copy, ["config", "--local", "baton.bean", home.id]);
}

/** The ledger with the limits for this checkout's pushes, and for an input's clone, the bean that it was made for. */
export async function findClaimLedger(repository: Repository): Promise<{ ledger: Ledger; id: string | undefined }> {
  const setting = (key: string): string | undefined =>
    repository.gitConfig.findLast((entry) => entry.scope === "local" && entry.key === key)?.value;
  const home = setting("baton.home");
  if (home === undefined) return { ledger: await ledgerOf(repository), id: undefined };
  if (locateGit(home)?.top !== realPath(home)) {
    throw stop(
      "HOME_MISSING",
      `this clone was made for a claim in ${home}, which is gone, so its limits cannot be read`,
      {
        hint: "if that checkout has moved, `git config baton.home PATH` says where; if the work is over, `git config --remove-section baton`",
      },
    );
  }
  return {
    ledger: await ledgerOf(await openRepository({ ...repository.context, directory: home })),
    id: setting("baton.bean"),
  };
}

/** Copies the LFS objects of a commit that was made in an input's clone, for `sync` and bundles to find. */
export async function keepLfsObjects(repository: Repository, top: string, commit: string): Promise<void> {
  const copy = { context: repository.context, top };
  const added = await lfsPointersSince(copy, [commit], ["--remotes"]);
  if (added.length === 0) return;
  const pointers = [...added, ...(await lfsPointersAt(copy, [commit]))];
  await copyLfsObjects(pointers, { from: await lfsStoreOf(copy), to: await lfsStoreOf(repository) });
}
