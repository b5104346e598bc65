import { existsSync } from "node:fs";
import { join } from "node:path";
import { locateGit } from "#git";
import { askProgram, BatonError, type Context, readConfig, readIfPresent } from "#system";
import { folderOf, refsPrefix } from "./layout.ts";

/** Whether the local ledger has any of these subjects. It costs at most one small process, and loads none of the ledger's code. */
export async function hasAnySubject(context: Context, subjects: readonly string[]): Promise<boolean> {
  const location = locateGit(context.directory);
  if (location === undefined) return false;
  const { top, commonDirectory } = location;
  try {
    const ref = `${refsPrefix(context, await readConfig(context, top))}ledger`;
    const mayExist =
      [ref, "reftable"].some((name) => existsSync(join(commonDirectory, name))) ||
      readIfPresent(join(commonDirectory, "packed-refs"))?.includes(` ${ref}\n`);
    if (!mayExist) return false;
    // A subject whose events were all purged has only tombstones.
    const input = subjects
      .flatMap((subject) => [subject, `purge:${subject}`])
      .map((subject) => `${ref}:${folderOf(subject)}\n`)
      .join("");
    const options = { directory: top, environment: context.childEnvironment, input };
    return /^tree$/m.test(askProgram(["git", "cat-file", "--batch-check=%(objecttype)"], options).toString());
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    context.progress.warn(
      `the ledger was not read, so an assigned bean is not protected from this change: ${error.message}`,
    );
    return false;
  }
}
