// What this process has learnt from a forge, so that asking it again costs no rate limit. None of it is stored.

import type { ForgeAccess } from "./access.ts";
import type { ApiResponse } from "./refusal.ts";

interface RememberedReply {
  reply: ApiResponse;
  /** The earliest time at which the forge wants to be polled for this again, in milliseconds since the epoch. */
  pollAt: number;
}

export interface ForgeMemory {
  /** The last successful reply to each GET, by URL. */
  replies: Map<string, RememberedReply>;
  /** Whether each thread is a pull request, by URL. That never changes. */
  isPullRequest: Map<string, boolean>;
  /** When the token's rate limit ends, in milliseconds since the epoch. */
  limitedUntil: number;
}

const memories = new Map<string, ForgeMemory>();

export function memoryOf({ api, token }: ForgeAccess): ForgeMemory {
  return memories.getOrInsertComputed(`${api} ${token}`, () => ({
    replies: new Map(),
    isPullRequest: new Map(),
    limitedUntil: 0,
  }));
}
