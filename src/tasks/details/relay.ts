// A relay's task and its work, read from what was fetched. The working tree may be on any branch.
import { isBeanFile, readDocument } from "#beans";
import { type DiffRange, hasCommit, mergeBase, readBlob } from "#git";
import { joinSections, splitSections } from "#markdown";
import { sectionKind, withoutGuidance } from "#relay/contract";
import type { Relay } from "#relay/rules";
import { sinceAssignment } from "#relay/rules";
import { handedBean, type LocalRelay, tipOf } from "#relay/store";
import { ignoreOwnError } from "#system";
import { type ScreenedDiff, screenedDiff } from "./diff.ts";

export type RelayWithHistory = LocalRelay & { relay: Relay };

export interface RelayWork extends ScreenedDiff {
  /** Undefined where this clone lacks the commits. */
  range: DiffRange | undefined;
  /** Whether it is the work that was checked, or only what has been pushed so far. */
  isChecked: boolean;
}

/** The bean's own words, without the sections that the contract and the timeline repeat. */
export async function loadRelayTask(local: RelayWithHistory): Promise<string | undefined> {
  const body = await assignedBody(local).catch(ignoreOwnError);
  if (body === undefined) return undefined;
  const own = splitSections(body).filter((section) => [undefined, "task"].includes(sectionKind(section)));
  return withoutGuidance(joinSections(own)).replace(/^#+ Task\n+/, "");
}

/** A verdict shortens the file, so the version that was assigned comes first. A squash may have left that behind. */
async function assignedBody({ ledger, id, relay }: RelayWithHistory): Promise<string> {
  const { blob, path, branch: handed } = relay.assignment.payload;
  const bytes = await readBlob(ledger.repository, blob);
  if (bytes !== undefined) return readDocument(bytes, path).body;
  const branch = (relay.state === "closed" && relay.contract.into) || handed;
  return (await handedBean({ ledger, id, relay, branch, tip: await tipOf(ledger, branch) })).document.body;
}

/** Undefined while there is no work to show. */
export async function loadRelayWork(local: RelayWithHistory): Promise<RelayWork | undefined> {
  const { ledger, relay } = local;
  const checked = checkedRange(local);
  const range = checked ?? (await pushedRange(local));
  if (range === undefined) return undefined;
  const isHere = (await hasCommit(ledger.repository, range.from)) && (await hasCommit(ledger.repository, range.to));
  const isBookkeeping = (path: string): boolean => isBeanFile(relay.assignment.payload, path);
  const diff = isHere ? await screenedDiff(ledger.repository, range, isBookkeeping).catch(ignoreOwnError) : undefined;
  const isChecked = checked !== undefined;
  return diff
    ? { ...diff, range, isChecked }
    : { files: [], omitted: "This clone does not have that work", range: undefined, isChecked };
}

function checkedRange(local: RelayWithHistory): DiffRange | undefined {
  if (local.relay.state === "claimed") return undefined;
  const ranges = sinceAssignment(local).flatMap(({ type, payload }) => {
    if (type !== "relay.ready" && type !== "relay.verify") return [];
    const [from, to] = [payload.change?.base, payload.commits[0]?.commit];
    // The base is the only commit of an event that its schema leaves unchecked.
    return from && to && /^[0-9a-f]{40,64}$/.test(from) ? { from, to } : [];
  });
  return ranges.at(-1);
}

async function pushedRange({ ledger, relay }: RelayWithHistory): Promise<DiffRange | undefined> {
  const { firstClaim, contract, assignment, state, ready } = relay;
  if (firstClaim === undefined || state === "closed" || state === "cancelled") return undefined;
  const to = ready?.payload.commits[0]?.commit ?? (await tipOf(ledger, assignment.payload.branch));
  const start = contract.into === undefined ? firstClaim.payload.tip : await tipOf(ledger, contract.into);
  const from = start && to && (await mergeBase(ledger.repository, start, to));
  return from && to ? { from, to } : undefined;
}
