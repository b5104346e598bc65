// Whether this machine can turn the repository's LFS pointers into content.
import { hasLfsFilter, lfsFilesIn, lfsVersion, nameLfsFiles, type Repository, resolve, setUpLfsCommand } from "#git";
import { type Diagnosis, ok, problem } from "./diagnosis.ts";

export async function examineLfs(repository: Repository): Promise<Diagnosis[]> {
  const head = await resolve(repository, "HEAD");
  const pointers = head === undefined ? [] : await lfsFilesIn(repository, head);
  if (pointers.length === 0) return [];
  const version = await lfsVersion(repository);
  if (version !== undefined && hasLfsFilter(repository)) return [ok("lfs", `${version} is set up`)];
  const stored = `Git LFS stores ${nameLfsFiles(pointers)}`;
  const setUp = `\`${setUpLfsCommand(repository)}\``;
  return version === undefined
    ? [problem("lfs", `${stored}, and git-lfs is not installed`, `install git-lfs, and run ${setUp}`)]
    : [problem("lfs", `${stored}, and its filter is not set up`, setUp)];
}
