// The limits on a push that names no bean: one that the pre-push hook sees, or that a run makes.
import { resolve } from "node:path";
import {
  CHECKED_PUSH,
  describeUpdates,
  isAncestor,
  isLocalPath,
  isObjectId,
  openRepository,
  type PushRequest,
  type RefUpdate,
  type Repository,
} from "#git";
import { findClaimLedger } from "#relay/inputs";
import {
  heldRelays,
  holdsClaim,
  isProvisional,
  openRelay,
  undeliveredError,
  warnIfStale,
  worksHere,
} from "#relay/store";
import { type BatonError, type Context, isKind, stop } from "#system";
import { requireWithinLimits } from "./limits.ts";

/** `lines` are what git gives the hook on stdin. Returns the beans whose limits were applied. */
export async function checkPushFromHook(
  context: Context,
  { url, lines }: { url: string; lines: string },
): Promise<string[]> {
  const repository = await openRepository(context);
  const remote = { name: url, url: isLocalPath(url) ? resolve(repository.top, url) : url };
  const updates = await parseUpdates(repository, lines);
  if (context.childEnvironment[CHECKED_PUSH] === describeUpdates(updates)) return [];
  return requireClaimsAllow({ repository, remote, updates });
}

/** Applies the limits of the claims that this working tree holds. Returns the bean that allowed the push, if any did. */
export async function requireClaimsAllow(request: PushRequest): Promise<string[]> {
  const { ledger, id: linkedId } = await findClaimLedger(request.repository);
  if (request.updates.length === 0) return [];
  const ids = linkedId ? [linkedId] : (await heldRelays(ledger)).map(({ id }) => id);
  const refusals: BatonError[] = [];
  for (const id of ids) {
    const synced = await openRelay(ledger, id, { allowStale: true });
    warnIfStale(synced);
    // The limits are applied when its delivery is taken, and only the platform knows which branch is to carry that.
    if (synced.relay.state === "closed" || worksHere(synced)) continue;
    try {
      if (isProvisional(synced)) throw undeliveredError(id);
      if (!holdsClaim(ledger.repository, synced.relay)) {
        const message = `the claim on ${id} is not held here${linkedId ? "" : " any more"}: it is ${synced.relay.state}`;
        throw stop("NOT_HOLDER", message, {
          hint: `read \`baton log ${id}\`${linkedId ? "" : "; if this push is no part of that work, push again"}`,
        });
      }
      await requireWithinLimits(synced, request);
      // A tree that holds several claims may push what any one of them allows.
      return [id];
    } catch (error) {
      if (!isKind(error, "stop")) throw error;
      refusals.push(error);
    }
  }
  if (refusals[0] !== undefined) throw refusals[0];
  return [];
}

function parseUpdates(place: Repository, lines: string): Promise<RefUpdate[]> {
  /** Git writes a missing commit as zeros. */
  const unlessZeros = (id: string | undefined): string | undefined =>
    id && isObjectId(id) && /[^0]/.test(id) ? id : undefined;
  const updates = [...lines.matchAll(/ ([0-9a-f]+) (\S+) ([0-9a-f]+)$/gm)].map(async ([, local, ref = "", remote]) => {
    const from = unlessZeros(remote);
    const to = unlessZeros(local);
    // Git does not tell a hook about --force, so a push is forced if it would lose a commit or move a tag.
    const forced =
      from !== undefined && (to === undefined || ref.startsWith("refs/tags/") || !(await isAncestor(place, from, to)));
    return { ref, from, to, forced };
  });
  return Promise.all(updates);
}
