import { type Memo, memo } from "../../system/memo.ts";
import type { RelayEvent } from "../events.ts";
import type { Refs } from "./baseline.ts";

/** What one audit has learnt that the next would ask again. */
export interface Recall {
  /** By a remote's URL, as a contract has it. */
  refs: Memo<Refs>;
  commits: Memo<ReadonlySet<string>>;
  events: Memo<RelayEvent[]>;
}

export function newRecall(): Recall {
  return { refs: memo(), commits: memo(), events: memo() };
}
