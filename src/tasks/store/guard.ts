import type { ChangeGuard } from "#beans";
import { HANDOFF_TAG } from "#relay/contract";
import { mayBeInRelay } from "#relay/store";
import type { Context } from "#system";
import { isKnownUnassigned } from "../standing/load-records.ts";

/** Refuses a change to a bean that a relay forbids. The relay's code is loaded only if one may be involved. */
export function relayGuard(context: Context): ChangeGuard {
  return async (before, after) => {
    const mayBeAssigned = before.document.fields.tags.includes(HANDOFF_TAG) || !isKnownUnassigned(context, before.id);
    if (await mayBeInRelay(context, mayBeAssigned ? before : undefined))
      await (await import("../../relay/acts/guard.ts")).guardChange(context, before, after);
  };
}
