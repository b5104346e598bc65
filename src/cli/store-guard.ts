import type { Guard } from "../beans/update.ts";
import { mayBeInRelay } from "../relay/involved.ts";
import type { Context } from "../system/context.ts";

/** The relay's say in a change to the store. It is loaded only where a relay may be concerned. */
export function relayGuard(context: Context): Guard {
  return async (before, after) => {
    if (await mayBeInRelay(context, before))
      await (await import("../relay/guard.ts")).guardChange(context, before, after);
  };
}
