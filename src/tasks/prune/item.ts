export interface PruneItem {
  kind: "snapshot" | "branch" | "input" | "temporary";
  /** A snapshot's commit, a branch's name, or a folder's path. */
  name: string;
  /** Whether it is on this machine, on the remote, or both. */
  where: ("here" | "remote")[];
  /** Why it can go, or why it stays. */
  why: string;
}

export interface PruneCandidate extends PruneItem {
  /** Set where the work has ended, but this part of it has to stay. */
  isKept?: boolean;
}

export function placesOf(has: Record<"here" | "remote", unknown>): PruneItem["where"] {
  return (["here", "remote"] as const).filter((place) => has[place]);
}
