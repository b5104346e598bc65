// The little of each relay that lists need. It is kept in a cache, so all of it is JSON.

import type { BeanDocument } from "#beans";
import type { BeanLinks, EpicParent, RelayState } from "#relay/rules";

export interface RelayRecord {
  id: string;
  title: string;
  state: RelayState;
  holder: string | null;
  /** The live claim's id, and the run inside it if that waits for a decision. */
  claim: string | undefined;
  stoppedRun?: string | undefined;
  /** The terms that notes have changed, if any. The file has them as they were assigned. */
  amended?: string[] | undefined;
  branch: string;
  /** The branch that the work is to land on. */
  target: string | undefined;
  /** The store's folder in the repository. */
  store: string;
  /** Whether the contract names no executor. */
  isForAnyone: boolean;
  links: BeanLinks | undefined;
  /** The parent first. It is kept once the relay has ended. */
  ancestors: string[];
  /** What `assign --each` recorded, with the assignment's id. */
  epic: { parents: EpicParent[]; assignment: string } | undefined;
  closing: RelayClosing | undefined;
  /** Whether it has a verdict but no recorded landing, so that its state also depends on the target. */
  followsTarget: boolean;
  /** The id of the handoff with which its holder offers the claim. */
  handoff: string | undefined;
  /** While it is open, the mark and the time of each verdict that this clone knows. */
  verdicts: string[];
}

/** What tells a file from before the verdict from one that was opened again. */
export interface RelayClosing {
  at: string;
  verifiedAt: string;
  /** The id of the claim whose work passed. */
  claim: string;
  /** What the verdict left in the bean's body. */
  mark: string;
  /** What the body has instead if the bean was cancelled after the verdict, and merged all the same. */
  cancelMark: string;
}

/** An epic, or a bean between it and an assigned one. `branch` is one that has `blob`. */
export interface EpicRecord extends Omit<EpicParent, "pending">, Pick<RelayRecord, "branch" | "store"> {
  target: string;
  /** A bean under it that has landed, and so has brought the file to the target. */
  landed: string | undefined;
}

export interface RelayRecords {
  /** It changes whenever a record may have. */
  fingerprint: string;
  relays: RelayRecord[];
  /** The tip of each branch and target that a record names, as last fetched. */
  tips: [branch: string, tip: string][];
  /** The beans that have a handoff, a revision or a run. */
  active: string[];
  /** Set if the ledger could not be read, so that nothing may be concluded from a missing record. */
  isUnread?: true;
  /** Set if `relays` has only those of the beans that were asked for. */
  isPartial?: true;
}

export interface RecordsCache extends RelayRecords {
  /** The files and folders of git's common directory that the fingerprint covers. */
  sources: string[];
  /** The remote and the ledger's ref that were read. */
  origin: string;
  ledger: string | undefined;
  /** Every trust branch that any assignment names, and the blobs of their trust files. */
  trust: { branches: string[]; blobs: string };
  /** The beans that had offline work. */
  provisional: string[];
}

/** An assigned bean's file, read from another branch. */
export interface BranchCopy {
  /** Null if the file could not be read, so that the bean was made from what its assignment recorded. */
  branch: string | null;
  path: string;
  base64: string;
  document: Omit<BeanDocument, "bytes">;
}

export function hasEnded({ state }: RelayRecord): boolean {
  return state === "closed" || state === "cancelled";
}
