// A revision's tree as files, and a check that is run on exactly those.
import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { commitTree } from "../git/commit.ts";
import { type GitLocation, locateGit } from "../git/locate.ts";
import { changesBetween, listFiles, resolve } from "../git/objects.ts";
import { type GitPlace, git } from "../git/run.ts";
import { SUBMODULE_MODE, workOutsideSnapshot } from "../git/worktree/index-flags.ts";
import { ISOLATED_CONFIG, takeSnapshot } from "../git/worktree/snapshot.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { namesIn, realPath, slashPath, unlessMissing } from "../system/disk/files.ts";
import { withScratch } from "../system/disk/scratch.ts";
import { BatonError, stop } from "../system/error.ts";
import { excerpt, runShell, type ShellResult } from "../system/shell.ts";
import { fetchRevisionTrees, type Revision } from "./catalogue.ts";
import { briefId } from "./ids.ts";

/** This machine's own conversions stay out of it. The tree's attributes apply. */
const AS_STORED = [...ISOLATED_CONFIG, "-c", "core.autocrlf=false", "-c", "core.sparseCheckout=false"];

export async function rebuild(ledger: Ledger, revision: Revision, folder: string): Promise<void> {
  const { rerun } = ledger.context;
  const isHalfBuilt = rerun.recall(folder).includes(revision.id);
  if ((namesIn(folder).length > 0 && !isHalfBuilt) || unlessMissing(() => statSync(folder))?.isDirectory() === false)
    throw new BatonError("EXISTS", `${folder} is not an empty folder`, { hint: "name a new folder, or an empty one" });
  const { to } = await fetchRevisionTrees(ledger, revision);
  rerun.note(folder, revision.id);
  await layOut(ledger.repository, to, folder);
  for (const path of await layOutSubmodules(ledger.repository, to, folder))
    ledger.context.progress.warn(
      `the submodule ${path} is left empty; \`git submodule update --init\` here fetches it`,
    );
}

async function layOut(source: GitPlace & GitLocation, tree: string, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  await withScratch(source.context, (scratch) => {
    const environment = { GIT_DIR: source.gitDirectory, GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(scratch, "index") };
    return git(
      { context: source.context, top: folder },
      [...AS_STORED, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree],
      { environment },
    );
  });
}

/** Their files come from this working tree's own submodules. Returns the paths of those whose commits are not there. */
async function layOutSubmodules(source: GitPlace, tree: string, folder: string): Promise<string[]> {
  const missing = [];
  for (const { id, path } of (await listFiles(source, tree)).filter(({ mode }) => mode === SUBMODULE_MODE)) {
    const location = locateGit(join(source.top, path));
    const inner = location?.top === join(source.top, path) ? { ...location, context: source.context } : undefined;
    if (inner && (await resolve(inner, `${id}^{tree}`))) {
      await layOut(inner, id, join(folder, path));
      missing.push(...(await layOutSubmodules(inner, id, join(folder, path))).map((each) => `${path}/${each}`));
    } else missing.push(path);
  }
  return missing;
}

export interface ValidationOptions {
  name: string;
  command: string;
  fresh: boolean;
  timeout: number;
}

export async function measure(
  ledger: Ledger,
  revision: Revision,
  { name, command, fresh, timeout }: ValidationOptions,
): Promise<ShellResult> {
  const { repository, context } = ledger;
  const { to } = await fetchRevisionTrees(ledger, revision);
  const run = async (directory: string): Promise<ShellResult> => {
    const result = await runShell(context, command, { directory, timeout, label: `Check ${name}` });
    return { ...result, output: excerpt(context, result.output) };
  };
  if (fresh) {
    return withScratch(context, async (folder) => {
      // Many checks ask git something, so this one is a repository, which borrows this clone's objects.
      const commit = await commitTree(repository, to, {
        parents: [revision.capture.payload.base.commit ?? []].flat(),
        message: "A revision under review",
      });
      const clone = { context, top: join(folder, "revision") };
      await git(repository, [
        "clone",
        "--quiet",
        "--shared",
        "--no-checkout",
        "--",
        repository.commonDirectory,
        clone.top,
      ]);
      await git(clone, [
        "fetch",
        "--quiet",
        "--update-shallow",
        "--upload-pack=git -c uploadpack.allowAnySHA1InWant=true upload-pack",
        "origin",
        commit,
      ]);
      await git(clone, [...AS_STORED, "checkout", "--quiet", "--detach", commit]);
      await git(clone, ["remote", "remove", "origin"]);
      const [missing] = await layOutSubmodules(repository, to, clone.top);
      if (missing !== undefined) {
        throw stop("SUBMODULE_MISSING", `this clone lacks the revision's commit of the submodule ${missing}`, {
          hint: "fetch it with `git submodule update --init --recursive`, or `git fetch` in that folder",
        });
      }
      return run(join(clone.top, slashPath(repository.top, realPath(context.directory))));
    });
  }
  const changed = (await changesBetween(repository, to, (await takeSnapshot(repository)).tree)).map(({ path }) => path);
  changed.push(...(await workOutsideSnapshot(repository)).edits);
  if (changed.length === 0) return run(context.directory);
  throw stop(
    "DRIFT",
    `the working tree no longer matches ${briefId("rev", revision.id)}, so a check here would measure other code`,
    {
      details: changed.slice(0, 10),
      hint: "add --fresh to run it on the revision as it was captured, or capture the tree as it is now",
      facts: { changed: changed.slice(0, 100) },
    },
  );
}
