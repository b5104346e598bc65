import type { ForgeClient } from "./http.ts";
import { unreachable } from "./refusal.ts";

/** Characters in a body. Gitea sets no limit; this one keeps a request under the 1 MiB that a proxy commonly allows. */
export const BODY_LIMITS = { github: 65_536, gitea: 262_144 };
/** Gitea's limit. GitHub allows one character more. */
export const TITLE_LIMIT = 255;

export function requireBodyFits(client: ForgeClient, action: string, body: string): void {
  const limit = BODY_LIMITS[client.access.kind];
  const { length } = [...body];
  if (length <= limit) return;
  const message = `cannot ${action}: the text has ${length} characters, and the limit is ${limit}`;
  throw unreachable("FORGE_TOO_LONG", message, "shorten it, and commit the rest as a file");
}
