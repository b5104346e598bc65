// A platform may commit an executor's files anew, so evidence cannot name any of its commits. It names a commit that is
// made from the checked files and a few recorded facts alone. Whoever has the same files can make the same commit.

import { isBeanFile } from "#beans";
import { filesBetween, git, mergeCommits, type Repository, writeCommit } from "#git";
import type { CheckedContent, Relay } from "#relay/rules";
import { oneLine } from "#system";
import { isDeliveryFile } from "./file.ts";

export type WorkFacts = Omit<CheckedContent, "tree">;

/** Where the checks find that commit. */
export function workRef(id: string): string {
  return `refs/baton-local/here/${Buffer.from(id).toString("hex")}`;
}

/** The commit that the work is laid on: the one parent, or a merge of the two. */
export async function startOfWork(repository: Repository, facts: WorkFacts): Promise<string> {
  const [ours = "", theirs] = facts.parents;
  if (theirs === undefined) return ours;
  const base = await git(repository, ["merge-base", ours, theirs]);
  const { tree } = await mergeCommits(repository, { base, ours, theirs });
  return commitAlike(repository, { ...facts, tree }, "Merge the branch that the work began on");
}

/** The files of `source`, but with the beans and the deliveries as `start` has them. */
export async function treeOfWork(
  repository: Repository,
  relay: Relay,
  { start, source }: Record<"start" | "source", string>,
): Promise<{ tree: string; beans: string[] }> {
  const changes = await filesBetween(repository, { from: start, to: source });
  const beans = changes.map(({ path }) => path).filter((path) => isBeanFile(relay.assignment.payload, path));
  const files = changes.filter(({ path }) => !beans.includes(path) && !isDeliveryFile(path));
  const commit = await writeCommit(repository, { parents: [start], files, message: "The work" });
  return { tree: await git(repository, ["rev-parse", `${commit}^{tree}`]), beans };
}

export async function writeWorkCommit(repository: Repository, relay: Relay, content: CheckedContent): Promise<string> {
  const parents = [await startOfWork(repository, content)];
  return commitAlike(repository, { ...content, parents }, oneLine(relay.assignment.payload.title) || relay.id);
}

/** Nothing of this machine or this moment goes into the commit, so it is not signed either. */
function commitAlike(repository: Repository, content: CheckedContent, subject: string): Promise<string> {
  const { tree, parents, name, email, seconds } = content;
  const identity = `${name} <${email}> ${seconds} +0000`;
  const header = [
    `tree ${tree}`,
    ...parents.map((id) => `parent ${id}`),
    `author ${identity}`,
    `committer ${identity}`,
  ];
  const input = `${header.join("\n")}\n\n${subject}\n`;
  return git(repository, ["hash-object", "-t", "commit", "-w", "--stdin"], { input });
}
