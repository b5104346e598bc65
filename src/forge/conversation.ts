import * as v from "valibot";
import { formatTime } from "../system/time.ts";
import { askAll, type Client, create, repositoryPath } from "./http.ts";
import { requireFit } from "./limits.ts";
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
const Posted = v.object({
  id: v.number(),
  body: v.nullish(v.string(), ""),
  /** Null where the account was deleted. */
  user: v.nullish(v.object({ login: v.string() }), { login: "ghost" }),
  created_at: Time,
  updated_at: Time,
});
type Posted = v.InferOutput<typeof Posted>;

export async function readComments(client: Client, thread: Thread): Promise<Comment[]> {
  return (await listComments(client, thread))
    .sort((a, b) => a.id - b.id)
    .map((posted) => ({
      id: String(posted.id),
      body: posted.body,
      author: posted.user.login,
      at: formatTime(posted.created_at),
      edited: isEdited(posted),
    }));
}

export async function postComment(
  client: Client,
  thread: Thread,
  { body, marker }: { body: string; marker: string },
): Promise<void> {
  const action = `comment on ${thread.url}`;
  requireFit(client, action, body);
  async function find(): Promise<Posted | undefined> {
    return (await listComments(client, thread)).find((posted) => posted.body.includes(marker) && !isEdited(posted));
  }
  // An earlier command may have ended without learning that its comment arrived.
  if (await find()) return;
  await create(client, { action, method: "POST", path: commentsPath(thread), body: { body }, reply: Posted }, find);
}

function listComments(client: Client, thread: Thread): Promise<Posted[]> {
  return askAll(client, {
    action: `read ${thread.url}`,
    method: "GET",
    path: commentsPath(thread),
    reply: v.array(Posted),
  });
}

function isEdited(posted: Posted): boolean {
  return posted.updated_at > posted.created_at;
}

function commentsPath(thread: Thread): string {
  return `${repositoryPath(thread)}/issues/${thread.number}/comments`;
}
