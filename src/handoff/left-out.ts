// What a handoff's snapshot cannot hold. The same sentences are shown to its author and to whoever resumes it.
import { operationIn, type Repository, resolve, shortId, workOutsideSnapshot } from "#git";
import { oneLine, redact } from "#system";

export async function describeLeftOut(repository: Repository): Promise<string[]> {
  const { edits, commits } = await workOutsideSnapshot(repository);
  return [...(await describeUnfinishedOperation(repository)), ...edits, ...commits].map(
    (line) => redact(oneLine(line)).text,
  );
}

async function describeUnfinishedOperation(repository: Repository): Promise<string[]> {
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
