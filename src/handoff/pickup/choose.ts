// Which handoff `resume` means. Agents that work side by side each leave their own, so the newest says little.

import { candidateIds, findStore } from "#beans";
import { currentSharedBranch } from "#git";
import { shortActor } from "#identity";
import { type Ledger, wasMadeHere } from "#ledger";
import { BatonError, columns, oneLine, slashPath } from "#system";
import { redactedBranchName } from "../choose-bean.ts";
import { currentHandoffs, type Handoff, loadHandoffs } from "../load.ts";

const LIST_HINT =
  "`baton handoff --list` shows those that wait; one made elsewhere arrives once its author has run `baton sync`";

export async function handoffOfBean(ledger: Ledger, input: string): Promise<Handoff> {
  const handoffs = currentHandoffs(await loadHandoffs(ledger));
  const store = findStore(ledger.context);
  // The prefix is not known of a store that is in another folder, or that the handoff has yet to bring.
  const folder = store && (slashPath(ledger.repository.top, store.root) || ".");
  const bySuffix = handoffs.filter(
    ({ bean, message }) => message.payload.assumed.store !== folder && bean.endsWith(`-${input}`),
  );
  const ids = candidateIds(input, store?.prefix ?? "");
  const handoff = ids.flatMap((id) => handoffs.filter(({ bean }) => bean === id))[0] ?? bySuffix.at(-1);
  if (handoff !== undefined) return handoff;
  throw new BatonError("NOT_FOUND", `there is no handoff on "${input}" to resume`, { hint: LIST_HINT });
}

/** The handoff that belongs here: on this branch, else last handled in this working tree, else the only one. */
export async function handoffOfPlace({ repository }: Ledger, candidates: readonly Handoff[]): Promise<Handoff> {
  const branch = await currentSharedBranch(repository);
  const onBranch = candidates.filter((handoff) => branch !== undefined && isOnBranch(handoff, branch));
  const inTree = candidates.filter(({ message, pickups }) => wasMadeHere(repository, (pickups.at(-1) ?? message).id));
  const own = onBranch.findLast((handoff) => inTree.includes(handoff));
  if (own !== undefined) return own;
  const nearest = [onBranch, inTree].find(({ length }) => length > 0) ?? candidates;
  const [only, another] = nearest;
  if (only === undefined) throw new BatonError("NOT_FOUND", "there is no handoff to resume", { hint: LIST_HINT });
  if (another === undefined) return only;
  const rows = nearest.toReversed().map(({ bean, message: { actor, payload } }) => {
    const { state, task } = payload.handoff;
    return [bean, shortActor(actor), state?.branch ?? "-", task.one_sentence].map(oneLine);
  });
  throw new BatonError("AMBIGUOUS_HANDOFF", `${nearest.length} handoffs could be meant, so nothing was done`, {
    details: columns(rows.slice(0, 20)),
    hint: "run the command again with the id of the bean that you mean",
    facts: { candidates: nearest.map(({ bean }) => bean) },
  });
}

export function isOnBranch({ message }: Handoff, branch: string | undefined): boolean {
  const named = message.payload.handoff.state?.branch;
  return named === branch || (branch !== undefined && named === redactedBranchName(branch));
}
