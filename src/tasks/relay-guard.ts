import type { ChangeGuard } from "../beans/change/update.ts";
import { mayBeInRelay } from "../relay/store/has-relay.ts";
import type { Context } from "../system/context.ts";

/** The relay's say in a change to the store. It is loaded only where a relay may be concerned. */
export function relayGuard(context: Context): ChangeGuard {
  return async (before, after) => {
    if (await mayBeInRelay(context, before))
      await (await import("../relay/acts/guard.ts")).guardChange(context, before, after);
  };
}
