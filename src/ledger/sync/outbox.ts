// An event that a commit carries is in no ledger until that commit is accepted. It waits here meanwhile, so that a
// command that was killed, or never heard the remote's answer, can be settled later.

import { rmSync } from "node:fs";
import * as v from "valibot";
import type { Repository } from "../../git/repository.ts";
import { statePath } from "../../git/state-files.ts";
import { readJsonFiles, writeJsonFile } from "../../system/disk/json.ts";

const WaitingSchema = v.object({
  v: v.literal(1),
  /** The event's id. */
  id: v.string(),
  type: v.string(),
  subject: v.string(),
  branch: v.string(),
  /** The commit whose message holds the event. */
  commit: v.string(),
  /** The working files that went into that commit. */
  absorbed: v.array(v.object({ path: v.string(), id: v.string() })),
});

export type OutboxItem = v.InferOutput<typeof WaitingSchema>;

export function readOutbox(repository: Repository): OutboxItem[] {
  return readJsonFiles(statePath(repository, "outbox"), WaitingSchema);
}

export function putInOutbox(repository: Repository, waiting: Omit<OutboxItem, "v">): void {
  writeJsonFile(statePath(repository, "outbox", `${waiting.id}.json`), { v: 1, ...waiting });
}

export function takeFromOutbox(repository: Repository, id: string): void {
  rmSync(statePath(repository, "outbox", `${id}.json`), { force: true });
}
