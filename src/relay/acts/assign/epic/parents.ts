// Publishing an epic, and the beans between it and its leaves, on the leaves' branches.
import { checkNotConflicted, filesOfBean, readDocument } from "#beans";
import { type FileToCommit, type PublishedDraft, resolve, storeAsWorkingFile } from "#git";
import type { Ledger } from "#ledger";
import { requireNoSecret } from "#relay/contract";
import type { EpicParent } from "#relay/rules";
import { BatonError } from "#system";
import type { NamedBean } from "../source.ts";

export interface PlacedParent extends Omit<EpicParent, "pending"> {
  /** The working file, where the branches or the target have just that. */
  absorbed: PublishedDraft[];
}

interface PlaceOptions {
  target: { branch: string; tip: string };
  /** What an earlier run recorded. Every branch has to bring the same file, or their merges would conflict. */
  earlier: EpicParent | undefined;
  allowSecret: boolean;
}

export async function placeParent(
  { repository, context }: Ledger,
  bean: NamedBean,
  { target, earlier, allowSecret }: PlaceOptions,
): Promise<PlacedParent> {
  const { id, working } = bean;
  const [theirs] = await filesOfBean(repository, target.tip, bean);
  const ours = working && { path: working.path, id: await storeAsWorkingFile(repository, working.path, working.bytes) };
  const carried = earlier?.blob &&
    (await resolve(repository, earlier.blob)) && { path: earlier.path, id: earlier.blob };
  const published = theirs ?? (carried || ours);
  if (published === undefined) {
    throw new BatonError("NOT_FOUND", `the bean ${id} is neither in this working tree nor on ${target.branch}`, {
      hint: "go to the checkout that has its file",
    });
  }
  if (working && published === ours) {
    const document = readDocument(working.bytes, working.path);
    checkNotConflicted(document);
    if (!allowSecret) requireNoSecret(id, `${document.fields.title}\n${document.body}`);
  }
  const isPublished = ours !== undefined && [published.id, earlier?.blob].includes(ours.id);
  const committed = ours && (await resolve(repository, `HEAD:${ours.path}`));
  if (committed && !theirs)
    context.progress.warn(
      `${published.path} is committed here, but is not on ${target.branch}; push that commit there before a bean lands, or your next \`git pull\` may conflict`,
    );
  if (ours && !isPublished && ours.id !== committed)
    context.progress.warn(
      `your edit of ${ours.path} is not published, and will stop a \`git pull\` once Baton changes that file on ${target.branch}; commit and push it, or undo it`,
    );
  return { id, path: published.path, blob: theirs ? undefined : published.id, absorbed: isPublished ? [ours] : [] };
}

/** The files that an assignment's commit on `base` has to add. */
export async function parentsToCarry(
  { repository }: Ledger,
  { base, store, parents = [] }: { base: string; store: string; parents: readonly EpicParent[] | undefined },
): Promise<FileToCommit[]> {
  const files = [];
  for (const { id, path, blob } of parents)
    if (blob && (await filesOfBean(repository, base, { id, store })).length === 0 && (await resolve(repository, blob)))
      files.push({ path, id: blob });
  return files;
}
