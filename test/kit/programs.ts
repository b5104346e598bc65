import { homedir } from "node:os";
import { join } from "node:path";

const said = new Set();

/** For `skipIf`: whether a program that some tests need is missing, which is said once. */
export function lacks(program) {
  if (Bun.which(program) !== null) return false;
  if (!said.has(program)) console.warn(`${program} is not on PATH, so the tests that need it are skipped`);
  said.add(program);
  return true;
}

/** The folder of the "oldest" git that Baton supports, or of the "newest", as `.ci/run` installs them. Null if it is missing. */
export function otherGit(version) {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), `baton-test-git-${version}/bin`);
  return lacks(join(folder, "git")) ? null : folder;
}
