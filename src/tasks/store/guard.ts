import type { ChangeGuard } from "#beans";
import { mayBeInRelay } from "#relay/store";
import type { Context } from "#system";

/** Refuses a change to a bean that a relay forbids. The relay's code is loaded only if one may be involved. */
export function relayGuard(context: Context): ChangeGuard {
  return async (before, after) => {
    if (await mayBeInRelay(context, before))
      await (await import("../../relay/acts/guard.ts")).guardChange(context, before, after);
  };
}
