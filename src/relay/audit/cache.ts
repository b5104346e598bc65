import type { RelayEvent } from "#relay/rules";
import { type Memo, memo } from "#system";
import type { RefListing } from "./baseline.ts";

/** Answers from git that the audits of several relays can share. */
export interface AuditCache {
  /** By a remote's URL, as a contract has it. */
  refs: Memo<RefListing>;
  commits: Memo<ReadonlySet<string>>;
  events: Memo<RelayEvent[]>;
}

export function newAuditCache(): AuditCache {
  return { refs: memo(), commits: memo(), events: memo() };
}
