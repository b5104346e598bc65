// A delivery is the journal of an executor that cannot push to the handed branch. It travels with the work, as a file.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type GitPlace, git, hasStandInRemote, readBlob, resolve, writeCommit } from "#git";
import type { Ledger } from "#ledger";
import { encodeName, parseJson } from "#system";
import { type Journal, JournalSchema, ownJournal } from "../journal.ts";

export const DELIVERIES_FOLDER = ".baton/deliveries";

/** Far above what the lines of one claim take. A larger file is not parsed. */
const MAX_BYTES = 16 * 1024 * 1024;

export function deliveryPath(id: string): string {
  return `${DELIVERIES_FOLDER}/${encodeName(id)}.json`;
}

export function isDeliveryFile(path: string): boolean {
  return path.startsWith(`${DELIVERIES_FOLDER}/`) && path.endsWith(".json");
}

/** `name` is the file's blob, or `COMMIT:PATH`. Undefined if that is no delivery of this bean. */
export async function readDelivery(place: GitPlace, id: string, name: string): Promise<Journal | undefined> {
  const bytes = await readBlob(place, name);
  const journal = bytes && bytes.length <= MAX_BYTES ? parseJson(bytes.toString(), JournalSchema).value : undefined;
  return journal?.id === id ? journal : undefined;
}

/** Commits this working tree's journal on the current branch. No hook runs, and whatever else is staged stays staged. */
export async function commitDelivery({ repository }: Ledger, id: string): Promise<void> {
  const path = deliveryPath(id);
  const [journal, head] = [ownJournal(repository, id), await resolve(repository, "HEAD")];
  if (journal === undefined || head === undefined) return;
  const content = `${JSON.stringify(journal, undefined, 2)}\n`;
  mkdirSync(dirname(join(repository.top, path)), { recursive: true });
  writeFileSync(join(repository.top, path), content);
  await git(repository, ["update-index", "--add", "--", path]);
  if ((await readBlob(repository, `${head}:${path}`))?.toString() === content) return;
  const message = `Report on ${id}`;
  const commit = await writeCommit(repository, {
    parents: [head],
    files: [{ path, content }],
    message,
    onBranch: true,
  });
  await git(repository, ["update-ref", "-m", `baton: ${message}`, "HEAD", commit, head]);
}

/** What has to happen before anyone else sees the delivery. */
export function describeArrival({ repository }: Ledger, id: string): string {
  const way = hasStandInRemote(repository)
    ? "your changes, with that file, are on a branch of the repository: end your turn, and ask the person to have the platform push them or open a pull request"
    : "this branch is pushed, by you or by the platform";
  return `Nobody has this yet. It is committed in ${deliveryPath(id)}, and arrives once ${way}. Then the coordinator's \`baton sync\` takes it.`;
}
