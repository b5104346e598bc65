// Whether a store command has to consult the relay at all. Most never do, and they should not pay for loading it.
import type { Bean } from "../../beans/store.ts";
import { locateGit } from "../../git/locate.ts";
import { statePath } from "../../git/state-files.ts";
import { hasAnySubject } from "../../ledger/peek.ts";
import type { Context } from "../../system/context.ts";
import { namesIn } from "../../system/disk/files.ts";
import { HANDOFF_TAG } from "../contract/terms.ts";

/** False only where this working tree holds no claim, and `bean`, if there is one, was never handed over. */
export async function mayBeInRelay(context: Context, bean?: Bean): Promise<boolean> {
  const location = locateGit(context.directory);
  if (location === undefined) return false;
  if (namesIn(statePath(location, "holdings")).length > 0) return true;
  if (bean === undefined) return false;
  return bean.document.fields.tags.includes(HANDOFF_TAG) || hasAnySubject(context, [`bean:${bean.id}`]);
}
