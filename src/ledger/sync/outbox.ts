// The outbox holds publications whose push has begun but whose outcome is not known yet. If the command is killed, or
// the remote's answer is lost, a later command uses it to find out what happened.

import * as v from "valibot";
import { type Repository, statePath } from "#git";
import { readJsonFiles, removePath, writeJsonFile } from "#system";

const OutboxItemSchema = v.object({
  v: v.literal(1),
  /** The event's id. */
  id: v.string(),
  type: v.string(),
  subject: v.string(),
  branch: v.string(),
  /** The commit whose message holds the event. */
  commit: v.string(),
  /** The uncommitted files that the commit published. */
  absorbed: v.array(v.object({ path: v.string(), id: v.string() })),
});

export type OutboxItem = v.InferOutput<typeof OutboxItemSchema>;

export function readOutbox(repository: Repository): OutboxItem[] {
  return readJsonFiles(statePath(repository, "outbox"), OutboxItemSchema);
}

export function putInOutbox(repository: Repository, item: Omit<OutboxItem, "v">): void {
  writeJsonFile(statePath(repository, "outbox", `${item.id}.json`), { v: 1, ...item });
}

export function takeFromOutbox(repository: Repository, id: string): void {
  removePath(statePath(repository, "outbox", `${id}.json`), { force: true });
}
