// An audit's findings, and how a commit is attributed to the executor or to someone else.

import { shortId } from "../../git/names.ts";
import { type GitPlace, git } from "../../git/run.ts";
import { SUBJECT_TRAILER } from "../../ledger/sync/trailers.ts";
import type { RelayEventOf } from "../rules/events.ts";
import type { Exception } from "../rules/state.ts";
import type { SyncedRelay } from "../store/open.ts";
import type { Baseline } from "./baseline.ts";
import type { AuditCache } from "./cache.ts";

export type FindingKind =
  | "created-bean"
  | "edited-bean"
  | "duplicate-id"
  | "changed-contract"
  | "status-by-hand"
  | "push-outside-limits"
  | "rewritten-ref"
  | "trust-change";

export interface AuditFinding {
  kind: FindingKind;
  message: string;
  /** What is known of who did it, in words. */
  by: string;
  commit: string | null;
  committer: string | null;
  /** Whether it counts against this relay: it harms the handed bean, or it looks like the executor's doing. */
  suspect: boolean;
  /** Set where someone else moved a ref that this relay has nothing to do with. */
  unrelated?: boolean;
  path?: string;
  ref?: string;
}

/** What an audit looks at: the current assignment, from its last claim on. */
export interface AuditScope {
  synced: SyncedRelay;
  cache: AuditCache;
  /** The last claim of the present assignment, live or not. */
  claim: RelayEventOf<"relay.claim"> | undefined;
  baseline: Baseline;
  /** Every exception that was granted under this assignment. */
  exceptions: readonly Exception[];
  /** The commits that were made in this working tree, while another holds the claim. */
  madeHere: ReadonlySet<string>;
  /** Whether another relay's `baton push` put that commit on that ref. */
  wasPushedByOtherRelay(update: { url: string; ref: string; to: string }): Promise<boolean>;
}

export interface AuditedCommit {
  id: string;
  committer: string;
  /** The subject in its `Baton-Subject` trailer. Empty for a commit that Baton did not make. */
  publishedFor: string;
  changes: { status: string; path: string }[];
}

/** Newest first, without merges. `revisions` may name commits that are not here. */
export async function commitsIn(
  place: GitPlace,
  revisions: readonly string[],
  paths: readonly string[] = [],
): Promise<AuditedCommit[]> {
  const format = `--format=%x01%H%x00%ce%x00%(trailers:key=${SUBJECT_TRAILER},valueonly,separator=%x20)%x00`;
  const detail =
    paths.length > 0 ? ["--no-merges", "--full-history", "--name-status", "--no-renames"] : ["--max-count=200"];
  const args = [
    "--literal-pathspecs",
    "log",
    "--ignore-missing",
    "--no-show-signature",
    "-z",
    format,
    ...detail,
    "--stdin",
    "--",
    ...paths,
  ];
  const output = await git(place, args, { input: `${revisions.join("\n")}\n` });
  return output
    .split("\x01")
    .slice(1)
    .map((record) => {
      const [id = "", committer = "", publishedFor = "", ...rest] = record.split("\0");
      const fields = rest.map((field) => field.replace(/^\n/, "")).filter(Boolean);
      const changes = fields.flatMap((status, index) =>
        index % 2 === 0 ? { status, path: fields[index + 1] ?? "" } : [],
      );
      return { id, committer, publishedFor, changes };
    });
}

/** Guesses who made a change from the committer's address. Git does not record who pushed. */
export function attribution(
  { synced, claim, madeHere }: AuditScope,
  commit: AuditedCommit | undefined,
): Pick<AuditFinding, "by" | "commit" | "committer" | "suspect"> {
  if (commit === undefined) return { by: "nothing shows who did it", commit: null, committer: null, suspect: false };
  const known = { commit: commit.id, committer: commit.committer };
  if (madeHere.has(commit.id)) {
    return {
      by: `${shortId(commit.id)} was made in this working tree, which does not hold the claim`,
      ...known,
      suspect: false,
    };
  }
  const suspect = commit.committer.toLowerCase() === claim?.payload.committer.toLowerCase();
  let whose = suspect ? "the git identity that made the claim" : "not the git identity that made the claim";
  if (claim === undefined) whose = "before any claim";
  else if (suspect && sharesIdentity({ synced, claim })) whose += ", which the coordinator uses too";
  return {
    by: `${shortId(commit.id)} was committed by ${commit.committer}, ${whose}`,
    ...known,
    suspect,
  };
}

export function sharesIdentity({ synced, claim }: Pick<AuditScope, "synced" | "claim">): boolean {
  return synced.relay.assignment.payload.committer.toLowerCase() === claim?.payload.committer.toLowerCase();
}
