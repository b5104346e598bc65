// The record of a merge that was checked, and is left for someone to make on the forge.
import { counted, type PayloadOf } from "#relay/rules";
import { post, type SyncedRelay } from "#relay/store";
import { isKind } from "#system";

/** Tells every clone's `status` which merge was checked last, and where it is to be made. A repeat adds nothing. */
export async function recordProposal(
  synced: SyncedRelay,
  actor: string,
  given: Pick<PayloadOf<"relay.propose">, "target" | "url" | "refused">,
): Promise<void> {
  const { ledger, relay } = synced;
  const last = lastProposal(synced);
  if (relay.verdict === undefined) return;
  const payload = { assignment: relay.assignment.id, verdict: relay.verdict.id, ...last, ...given };
  if (
    Bun.deepEquals(
      payload,
      last ?? { ...payload, target: relay.verdict.payload.merge?.target, url: undefined, refused: undefined },
    )
  )
    return;
  await post(synced, { actor, type: "relay.propose", payload }).catch((error: unknown) => {
    if (!isKind(error, "unreachable", "stop")) throw error;
    ledger.context.progress.warn(error.message);
  });
}

export function lastProposal(synced: SyncedRelay): PayloadOf<"relay.propose"> | undefined {
  const proposals = counted(synced).filter((event) => event.type === "relay.propose");
  return proposals.findLast(({ payload }) => payload.verdict === synced.relay.verdict?.id)?.payload;
}
