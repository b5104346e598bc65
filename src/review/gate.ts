// Why a revision may not land.
import { changesBetween, type Repository, stagedTree, takeSnapshot, withRoomForObjects } from "#git";
import { shortActor } from "#identity";
import type { Ledger } from "#ledger";
import { oneLine } from "#system";
import { selectChanges } from "./capture.ts";
import { fetchRevisionTrees, type Revision } from "./catalogue.ts";
import {
  type Assessment,
  currentVerdict,
  type InputRequest,
  isAcceptance,
  type RequestObstacle,
  type Review,
  requestObstacle,
} from "./feedback.ts";
import { briefId } from "./ids.ts";

export interface GateBlocker {
  code: "not_accepted" | "call_against" | "operative_request" | "tree_changed";
  message: string;
  /** The call or the request that stands in the way. */
  cause?: Assessment | InputRequest;
}

const OBSTACLES: Readonly<Record<RequestObstacle, string>> = {
  open: "is open",
  disputed: "has answers that disagree",
  rejected: "was rejected",
  "self-approved": "was approved only by its asker",
};

const MAX_NAMED_FILES = 10;

/** Check results are advisory, and never block a revision. */
export function gateBlockers({ assessments, requests }: Review): GateBlocker[] {
  const { candidates } = currentVerdict(assessments);
  const accepting = candidates.filter(isAcceptance);
  const blockers: GateBlocker[] = [];
  if (accepting.every(({ own }) => own)) {
    const message = accepting.length > 0 ? "only its own author has accepted it" : "no other actor has accepted it";
    blockers.push({ code: "not_accepted", message });
  }
  for (const cause of candidates.filter((each) => !isAcceptance(each))) {
    const message = `the call of ${shortActor(cause.actor)} is ${cause.payload.call} (${briefId("assess", cause.id)})`;
    blockers.push({ code: "call_against", message, cause });
  }
  for (const cause of requests) {
    const obstacle = requestObstacle(cause);
    if (obstacle === undefined) continue;
    const message = `the operative request "${cause.payload.title}" ${OBSTACLES[obstacle]} (${briefId("input-request", cause.id)})`;
    blockers.push({ code: "operative_request", message: oneLine(message), cause });
  }
  return blockers;
}

/** For the working tree that captured the revision: whether the same capture would now take other code. */
export async function changedTreeBlockers(ledger: Ledger, revision: Revision): Promise<GateBlocker[]> {
  const { source } = revision.capture.payload;
  const { to } = await fetchRevisionTrees(ledger, revision);
  const changed = await withRoomForObjects(ledger.repository, async (repository) => {
    const { tree } = await (source === "git_staged" ? stagedTree(repository) : takeSnapshot(repository));
    return changesBetween(repository, to, await asCaptured(repository, revision, tree));
  });
  if (changed.length === 0) return [];
  const named = changed.slice(0, MAX_NAMED_FILES).map(({ path }) => path);
  const more = changed.length > named.length ? ` and ${changed.length - named.length} more` : "";
  const message = `the ${source === "git_staged" ? "index" : "working tree"} no longer is this revision: it differs in ${named.join(", ")}${more}`;
  return [{ code: "tree_changed", message: oneLine(message) }];
}

/** What the revision's tree would be if its base and its paths were captured with `tree`. */
export function asCaptured(repository: Repository, { capture }: Revision, tree: string): Promise<string> {
  const { source, base, paths, diffstat } = capture.payload;
  const withoutAdded = source === "git_unstaged" && !diffstat.addedFiles && !diffstat.renamedFiles;
  return selectChanges(repository, { from: base.tree, to: tree }, { paths, withoutAdded });
}
