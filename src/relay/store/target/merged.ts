// Finding a bean's work on its target. Ancestry does not survive a squash, but the bean's file travels with the work.
import { filesOfBean } from "#beans";
import { type DiffRange, gitList, LOG, readBlob } from "#git";
import { type Ledger, shortEventId } from "#ledger";
import type { Relay, RelayEventOf } from "#relay/rules";
import { decodeText, ignoreOwnError } from "#system";
import { tipOf } from "../load.ts";
import { codeDigest, codePatchId, hasNewCode, type RelayInClone } from "./merge.ts";

/** The commits of the target from just before the work to the one that completed it. */
export interface MergedWork extends DiffRange {
  /** Whether the bean came as the last verdict left it, or a cancellation after that. */
  hasVerdict: boolean;
}

/** What evidence and verdicts leave in the bean's file, to be recognised on the target. */
export function markOf({ type, id }: RelayEventOf<"relay.ready" | "relay.verify">): string {
  return `<!-- ${type === "relay.ready" ? "evidence" : "verdict"} ${shortEventId(id)} -->`;
}

/** What is left of the holder note in the bean's file once the claim has ended. */
export function endedClaimText(claim: string): string {
  return `held the claim ${claim}, which has ended`;
}

/** Undefined unless the target, as last fetched, has the bean as the present attempt left it. */
export async function findMergedWork(local: RelayInClone): Promise<MergedWork | undefined> {
  const { ledger, relay } = local;
  const { contract, verdict, ready, claim, firstClaim, assignment } = relay;
  const target = contract.into && (await tipOf(ledger, contract.into));
  if (!target || target === assignment.payload.base) return undefined;
  // Work that was merged before it was ready can still go on, unless its branch was deleted.
  const isBranchGone = (await tipOf(ledger, assignment.payload.branch)) === undefined;
  // A cancellation takes the verdict out of the file, and says there that its claim has ended.
  const cancelMark = relay.state === "cancelled" && verdict && endedClaimText(verdict.payload.claim);
  const verdictMarks = [verdict && markOf(verdict), cancelMark];
  const marks = [...verdictMarks, ready && markOf(ready), isBranchGone && claim?.payload.claim].flatMap(
    (mark) => mark || [],
  );
  const atTip = marks.length > 0 ? await beanTextAt(local, target) : "";
  const candidates = marks.filter((mark) => atTip?.includes(mark) ?? true);
  if (candidates.length === 0) return undefined;
  const versions = await versionsOnTarget(local, target);
  for (const mark of candidates) {
    const last = versions.find(({ text }) => text?.includes(mark));
    if (last === undefined) continue;
    // A rebase brings each commit of the branch, from the claim on.
    const first = versions.find((each) => each === last || each.text?.includes(firstClaim?.payload.claim ?? mark));
    // With only a claim to go by, the work may reach to any later commit.
    const to = mark === claim?.payload.claim ? target : last.commit;
    return { from: (first ?? last).parent, to, hasVerdict: verdictMarks.includes(mark) };
  }
  return undefined;
}

/** The merge that closes a relay whose ledger does not say so yet. */
export async function findUnrecordedLanding(local: RelayInClone): Promise<MergedWork | undefined> {
  if (!awaitsLanding(local.relay)) return undefined;
  const merged = await findMergedWork(local);
  return merged && (await isAsVerified(local, merged)) ? merged : undefined;
}

export function awaitsLanding({ verdict, state }: Relay): boolean {
  return verdict !== undefined && state !== "closed";
}

/** For readers: the relay as closed, if the fetched target has its verified work. It writes nothing, and needs no network. */
export async function withLanding<T extends { ledger: Ledger; relay: Relay | undefined }>(local: T): Promise<T> {
  const { ledger, relay } = local;
  if (!relay || !(await findUnrecordedLanding({ ledger, relay }).catch(ignoreOwnError))) return local;
  const ended = { claim: undefined, handoff: undefined, ready: undefined, changes: undefined, exceptions: [] };
  return { ...local, relay: { ...relay, ...ended, state: "closed" } };
}

/** Whether what was merged is the change that was verified, and nothing more. */
async function isAsVerified(local: RelayInClone, merged: MergedWork): Promise<boolean> {
  const { ledger, relay } = local;
  const { merge, commits: [checked] = [] } = relay.verdict?.payload ?? {};
  if (!merged.hasVerdict || merge === undefined || checked === undefined) return false;
  const isSame =
    (await codeDigest(local, merged.to)) === merge.tree || (await codePatchId(local, merged)) === merge.patch;
  const tip = await tipOf(ledger, relay.assignment.payload.branch);
  // A rebase puts the commits that were pushed after the verdict behind it, where the comparison does not see them.
  return isSame && !(tip && (await hasNewCode(local, { checked: checked.commit, tip, target: merged.from })));
}

async function beanTextAt({ ledger, relay }: RelayInClone, commit: string): Promise<string | undefined> {
  const [file] = await filesOfBean(ledger.repository, commit, { id: relay.id, store: relay.assignment.payload.store });
  const bytes = file && (await readBlob(ledger.repository, file.id));
  return bytes && decodeText(bytes);
}

/** The commits of the target's own line that changed the bean since it was assigned, oldest first. */
async function versionsOnTarget(
  local: RelayInClone,
  target: string,
): Promise<{ commit: string; parent: string; text: string | undefined }[]> {
  const { id, assignment } = local.relay;
  const escaped = (text: string): string => text.replace(/[*?[\]\\]/g, "\\$&");
  const { store, base } = assignment.payload;
  const pathspec = `:(top,glob)${store === "." ? "" : `${escaped(store)}/`}**/${escaped(id)}*`;
  const args = [...LOG, "--first-parent", "--reverse", "--format=%H %P", target, `^${base}`, "--", pathspec];
  const versions = [];
  for (const line of await gitList(local.ledger.repository, args)) {
    const [commit = "", parent = commit] = line.split(" ");
    versions.push({ commit, parent, text: await beanTextAt(local, commit) });
  }
  return versions;
}
