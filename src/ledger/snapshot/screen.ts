// Finding likely secrets, ignored files and very large files in commits, before they are pushed.
import {
  type DroppedFinder,
  type GitPlace,
  git,
  gitList,
  ignoredFilesAdded,
  lfsContentOf,
  piecesOf,
  type Repository,
  readBlobs,
  shortId,
} from "#git";
import { decodeText, redact } from "#system";

export interface Hazard {
  /** The file's path, or `commit ID` for a commit message. */
  path: string;
  reason: string;
}

interface FoundSecret {
  kind: string;
  secret: string;
}

export const DROPPED = "was removed from the remote by a force push";

const MAX_FILE_BYTES = 50 * 1024 * 1024;
const BATCH_BYTES = 64 * 1024 * 1024;
/** A secret that is cut by the end of one piece of a file is whole in the next. */
const OVERLAP_BYTES = 64 * 1024;

/** What the receiver has, and what it has dropped. */
export interface Receiver {
  /** Revisions, as `git rev-list` takes them. */
  known: readonly string[];
  findDropped: DroppedFinder | undefined;
}

/** Scans the files, names and messages in the history of `commit` that the receiver lacks. */
export async function findHazards(
  place: Repository,
  commit: string,
  { known, findDropped }: Receiver,
): Promise<Hazard[]> {
  const [dropped] = (await findDropped?.(commit))?.commits ?? [];
  if (dropped) return [{ path: `commit ${shortId(dropped)}`, reason: DROPPED }];
  const flags = ["--objects", "--boundary", "--ignore-missing"];
  const listing = await git(place, ["rev-list", ...flags, commit, "--not", ...known]);
  const bases = [...listing.matchAll(/^-(\w+)$/gm)].map(([, id]) => id);
  const named = listing.split("\n").filter((line) => /^\w+ ./.test(line));
  const format = "--batch-check=%(objecttype) %(objectname) %(objectsize) %(rest)";
  const objects = await gitList(place, ["cat-file", format], { input: named.map((line) => `${line}\n`).join("") });
  const blobs = objects.flatMap((line) => {
    const [, id, size, path = ""] = /^blob (\w+) (\d+) (.*)/.exec(line) ?? [];
    return id === undefined ? [] : { id, size: Number(size), path };
  });
  const hazards = blobs
    .filter(({ size }) => size > MAX_FILE_BYTES)
    .map(({ path }) => ({ path, reason: "is over 50 MiB" }));
  for (const batch of batches(blobs.filter(({ size }) => size <= MAX_FILE_BYTES))) {
    const ids = batch.map(({ id }) => id);
    const contents = await readBlobs(place, ids);
    for (const [index, { path }] of batch.entries()) {
      const secrets = [];
      for await (const piece of contentOf(place, contents[index])) {
        const text = decodeText(piece);
        if (text.slice(0, 8000).includes("\0")) break;
        secrets.push(...redact(text, { path }).removed);
      }
      if (secrets.length === 0) continue;
      // Editing a file does not add a secret that the remote already has, such as a sample key in a test.
      const earlierVersions = bases.map((base) => `${base}:${path}`);
      const [added] = await secretsNotIn(place, secrets, await readBlobs(place, earlierVersions));
      if (added !== undefined) hazards.push({ path, reason: `seems to hold a secret (${added.kind})` });
    }
  }
  hazards.push(...(await hazardsInNamesAndMessages(place, listing.match(/^\w+$/gm) ?? [])));
  for (const path of await ignoredFilesAdded(place, commit, known))
    hazards.push({ path, reason: "is ignored, or was before" });
  const byPath = new Map(hazards.map(({ path, reason }) => [path, { path: redact(path).text, reason }]));
  return [...byPath.values()];
}

/** `rev-list --objects` gives one name for each content, so the added file names need a query of their own. */
async function hazardsInNamesAndMessages(place: GitPlace, commits: readonly string[]): Promise<Hazard[]> {
  if (commits.length === 0) return [];
  const input = `${commits.join("\n")}\n`;
  const added = ["-r", "-c", "--root", "--no-renames", "--diff-filter=A", "--name-only", "--no-commit-id"];
  const [names, messages] = await Promise.all([
    gitList(place, ["diff-tree", "--stdin", "-z", ...added], { input }),
    gitList(place, ["log", "--stdin", "--no-walk", "--no-show-signature", "-z", "--format=%h %B"], { input }),
  ]);
  return [
    ...names.map((path) => ({ path, text: path, part: "name" })),
    ...messages.map((text) => ({ path: `commit ${text.split(" ", 1)[0]}`, text, part: "message" })),
  ].flatMap(({ path, text, part }) => {
    const [kind] = redact(text).kinds;
    return kind === undefined ? [] : { path, reason: `seems to hold a secret in its ${part} (${kind})` };
  });
}

/** A blob's bytes or, for an LFS pointer, the content that it stands for, which may be of any size. */
async function* contentOf(place: GitPlace, blob: Buffer | undefined): AsyncGenerator<Buffer> {
  const file = await lfsContentOf(place, blob);
  if (file !== undefined) yield* piecesOf(file, OVERLAP_BYTES);
  else if (blob !== undefined) yield blob;
}

async function secretsNotIn(
  place: GitPlace,
  secrets: readonly FoundSecret[],
  blobs: readonly (Buffer | undefined)[],
): Promise<readonly FoundSecret[]> {
  let left = secrets;
  for (const blob of blobs)
    for await (const piece of contentOf(place, blob)) left = left.filter(({ secret }) => !piece.includes(secret));
  return left;
}

function batches<T extends { size: number }>(items: readonly T[]): T[][] {
  let total = 0;
  const grouped = Map.groupBy(items, ({ size }) => {
    total += size;
    return Math.floor(total / BATCH_BYTES);
  });
  return [...grouped.values()];
}
