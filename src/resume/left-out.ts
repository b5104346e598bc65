// What a checkpoint cannot carry, in words that suit both its author and its reader.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { shortId } from "../git/names.ts";
import { resolve } from "../git/objects.ts";
import type { Repository } from "../git/repository.ts";
import { hiddenEdits, indexEntries, operationIn } from "../git/unseen.ts";
import { changedPaths, describeCommits } from "../git/worktree.ts";
import { redact } from "../system/redact.ts";
import { oneLine } from "../system/text.ts";

const NAMED = 10;

export async function leftOutOf(repository: Repository): Promise<string[]> {
  const entries = await indexEntries(repository);
  const hidden = await hiddenEdits(repository, entries);
  const lines = [
    ...(await unfinishedIn(repository)),
    ...hidden
      .slice(0, NAMED)
      .map(({ path, marks }) => `the edits to ${path} are left out, because the file is marked ${marks.join(" and ")}`),
    ...(hidden.length > NAMED ? [`the edits to ${hidden.length - NAMED} more marked files are left out`] : []),
  ];
  for (const path of new Set(entries.flatMap((entry) => (entry.isSubmodule ? entry.path : []))))
    lines.push(...(await leftInSubmodule(repository, path)));
  return lines.map((line) => redact(oneLine(line)).text);
}

async function unfinishedIn(repository: Repository): Promise<string[]> {
  const operation = operationIn(repository);
  if (operation === undefined) return [];
  const other = operation === "merge" ? await resolve(repository, "MERGE_HEAD") : undefined;
  const lost =
    other === undefined
      ? `\`git ${operation} --continue\` works only where it began`
      : `a commit of them elsewhere lacks the second parent, ${shortId(other)}`;
  return [
    `the handoff was made during \`git ${operation}\`, and has only its files, with any conflict markers: ${lost}`,
  ];
}

async function leftInSubmodule({ context, top }: Repository, path: string): Promise<string[]> {
  const place = { context, top: join(top, path) };
  if (!existsSync(join(place.top, ".git"))) return [];
  const [changed, [unpushed]] = await Promise.all([
    changedPaths(place, { untracked: true }),
    describeCommits(place, ["--max-count=1", "HEAD", "--not", "--remotes", "--tags"]),
  ]);
  return [
    changed.length > 0 && `the uncommitted files in the submodule ${path} are left out`,
    unpushed !== undefined &&
      `the commit ${unpushed.split(" ", 1)[0]} of the submodule ${path} is left out: it has to be pushed from there`,
  ].filter((line) => line !== false);
}
