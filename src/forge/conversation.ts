import * as v from "valibot";
import { formatTime } from "#system";
import { createOnce, type ForgeClient, repositoryPath, request, requestAllPages, requireBodyFits } from "./http.ts";
import { memoryOf } from "./memory.ts";
import { hasStatus } from "./refusal.ts";
import type { Thread } from "./thread.ts";

export interface Comment {
  id: string;
  body: string;
  author: string;
  /** When it was created, in UTC. */
  at: string;
  /** Forges keep whole seconds, so an edit within the comment's first second does not show. */
  edited: boolean;
}

const Time = v.pipe(v.string(), v.toDate());
const PostedComment = v.object({
  id: v.number(),
  body: v.nullish(v.string(), ""),
  /** Null where the account was deleted. */
  user: v.nullish(v.object({ login: v.string() }), { login: "ghost" }),
  created_at: Time,
  updated_at: Time,
});
type PostedComment = v.InferOutput<typeof PostedComment>;
const Issue = v.object({ pull_request: v.nullish(v.object({})) });
const Review = v.object({
  ...v.pick(PostedComment, ["id", "body", "user"]).entries,
  state: v.string(),
  submitted_at: v.nullish(Time),
  /** Only Gitea gives this. */
  comments_count: v.nullish(v.number(), 0),
});

/** All the thread's comments, oldest first. */
export async function readComments(client: ForgeClient, thread: Thread): Promise<Comment[]> {
  const comments = (await listComments(client, thread)).sort((a, b) => a.id - b.id).map((each) => toComment(each));
  const inReviews = (await isPullRequest(client, thread)) ? await readReviews(client, thread) : [];
  for (const comment of inReviews.filter(({ body }) => body.trim() !== ""))
    comments.splice(comments.findLastIndex(({ at }) => at <= comment.at) + 1, 0, comment);
  return comments;
}

/** Issues and pull requests share their numbers, and a forge shows a pull request at `/issues/N` too. */
async function isPullRequest(client: ForgeClient, thread: Thread): Promise<boolean> {
  if (/\/pulls?\/\d+$/.test(thread.url)) return true;
  const known = memoryOf(client.access).isPullRequest;
  if (!known.has(thread.url)) {
    const issue = await request(client, { action: `read ${thread.url}`, path: issuePath(thread), reply: Issue });
    known.set(thread.url, Boolean(issue.pull_request));
  }
  return known.get(thread.url) === true;
}

/** The text of each submitted review of a pull request, and its comments on lines. */
async function readReviews(client: ForgeClient, thread: Thread): Promise<Comment[]> {
  const action = `read the reviews of ${thread.url}`;
  const pull = `${repositoryPath(thread)}/pulls/${thread.number}`;
  const all = await requestAllPages(client, { action, path: `${pull}/reviews`, reply: v.array(Review) });
  const reviews = all.filter(({ state }) => state !== "PENDING");
  // GitHub lists the line comments of all reviews together, and Gitea those of each review.
  const paths =
    client.access.kind === "github"
      ? reviews.slice(0, 1).map(() => `${pull}/comments`)
      : reviews.flatMap(({ id, comments_count }) => (comments_count > 0 ? `${pull}/reviews/${id}/comments` : []));
  const lineComments = [];
  for (const path of paths)
    lineComments.push(...(await requestAllPages(client, { action, path, reply: v.array(PostedComment) })));
  return [
    ...reviews.flatMap(({ submitted_at: at, ...review }) =>
      at ? toComment({ ...review, created_at: at, updated_at: at }, "review-") : [],
    ),
    ...lineComments.map((each) => toComment(each, "line-")),
  ];
}

/** Comments, reviews and line comments are numbered separately, so `idPrefix` keeps their ids apart. */
function toComment(posted: PostedComment, idPrefix = ""): Comment {
  const { id, body, user, created_at } = posted;
  return { id: `${idPrefix}${id}`, body, author: user.login, at: formatTime(created_at), edited: isEdited(posted) };
}

/** `marker` is text in `body` that no other comment has. Nothing is posted while an unedited comment holds it. */
export async function postComment(
  client: ForgeClient,
  thread: Thread,
  { body, marker }: { body: string; marker: string },
): Promise<void> {
  const action = `comment on ${thread.url}`;
  requireBodyFits(client, action, body);
  const find = async () =>
    (await listComments(client, thread)).find((posted) => posted.body.includes(marker) && !isEdited(posted));
  // An earlier command may have ended without learning that its comment arrived.
  if (await find()) return;
  const path = `${issuePath(thread)}/comments`;
  await createOnce(client, { action, method: "POST", path, body: { body }, reply: PostedComment }, find);
}

async function listComments(client: ForgeClient, thread: Thread): Promise<PostedComment[]> {
  const action = `read ${thread.url}`;
  try {
    const path = `${issuePath(thread)}/comments`;
    return await requestAllPages(client, { action, path, reply: v.array(PostedComment) });
  } catch (error) {
    // Gitea answers 500 for the comments of an issue that does not exist, and 404 for the issue itself.
    if (client.access.kind === "gitea" && hasStatus(error, 500)) {
      await request(client, { action, path: issuePath(thread), reply: v.unknown() });
    }
    throw error;
  }
}

function isEdited(posted: PostedComment): boolean {
  return posted.updated_at > posted.created_at;
}

function issuePath(thread: Thread): string {
  return `${repositoryPath(thread)}/issues/${thread.number}`;
}
