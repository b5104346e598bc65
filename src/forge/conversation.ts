import * as v from "valibot";
import { BatonError } from "../system/error.ts";
import { formatTime } from "../system/time.ts";
import { ask, askAll, type Client, create, repositoryPath } from "./http.ts";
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
  const path = `${issuePath(thread)}/comments`;
  await create(client, { action, method: "POST", path, body: { body }, reply: Posted }, find);
}

async function listComments(client: Client, thread: Thread): Promise<Posted[]> {
  const action = `read ${thread.url}`;
  try {
    return await askAll(client, {
      action,
      method: "GET",
      path: `${issuePath(thread)}/comments`,
      reply: v.array(Posted),
    });
  } catch (error) {
    // Gitea answers 500 for the comments of an issue that does not exist, and 404 for the issue itself.
    if (client.access.kind === "gitea" && error instanceof BatonError && error.facts.status === 500) {
      await ask(client, { action, method: "GET", path: issuePath(thread), reply: v.unknown() });
    }
    throw error;
  }
}

function isEdited(posted: Posted): boolean {
  return posted.updated_at > posted.created_at;
}

function issuePath(thread: Thread): string {
  return `${repositoryPath(thread)}/issues/${thread.number}`;
}
