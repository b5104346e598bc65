import { type Memo, memo } from "../../system/memo.ts";
import type { RelayEvent } from "../rules/events.ts";
import type { RefListing } from "./baseline.ts";

/** What one audit has learnt that the next would ask again. */
export interface AuditCache {
  /** By a remote's URL, as a contract has it. */
  refs: Memo<RefListing>;
  commits: Memo<ReadonlySet<string>>;
  events: Memo<RelayEvent[]>;
}

export function newAuditCache(): AuditCache {
  return { refs: memo(), commits: memo(), events: memo() };
}
