// Whether a store command has to consult the relay at all. Most never do, and they should not pay for loading it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Bean } from "../beans/store.ts";
import { locateGit } from "../git/locate.ts";
import type { Context } from "../system/context.ts";
import { HANDOFF_TAG } from "./contract/terms.ts";

/** False only where no relay command has ever run in this repository and none of `beans` was handed over. */
export function mayBeInRelay(context: Context, beans: readonly Bean[] = []): boolean {
  const location = locateGit(context.directory);
  if (location === undefined) return false;
  const tagged = beans.some((bean) => bean.document.fields.tags.includes(HANDOFF_TAG));
  return tagged || existsSync(join(location.commonDirectory, "baton/refs.lock"));
}
