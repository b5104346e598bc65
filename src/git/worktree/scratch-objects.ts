import { withScratch } from "#system";
import { borrowObjects, withVariables } from "../place.ts";
import type { Repository } from "../repository.ts";
import { isWritable } from "../state-files.ts";

/** For a command that only reads, but needs a snapshot to compare. In a read-only `.git`, new objects go to a temporary folder. */
export function withRoomForObjects<T>(repository: Repository, work: (roomy: Repository) => Promise<T>): Promise<T> {
  if (isWritable(repository)) return work(repository);
  return withScratch(repository.context, (folder) => {
    borrowObjects(folder, [repository.commonDirectory]);
    return work(withVariables(repository, { GIT_OBJECT_DIRECTORY: folder }));
  });
}
