// Whether a store command has to consult the relay at all. Most never do, and they should not pay for loading it.
import type { Bean } from "#beans";
import { locateGit, statePath } from "#git";
import { hasAnySubject } from "#ledger";
import { HANDOFF_TAG } from "#relay/contract";
import { type Context, namesIn } from "#system";

/** False only where this working tree holds no claim, and `bean`, if there is one, was never handed over. */
export async function mayBeInRelay(context: Context, bean?: Bean): Promise<boolean> {
  const location = locateGit(context.directory);
  if (location === undefined) return false;
  if (namesIn(statePath(location, "holdings")).length > 0) return true;
  if (bean === undefined) return false;
  return bean.document.fields.tags.includes(HANDOFF_TAG) || hasAnySubject(context, [`bean:${bean.id}`]);
}
