// All that `status` says of one relay, whoever looks and whenever. It is what the cache keeps.
import { filesOfBean } from "../../beans/committed.ts";
import { resolve } from "../../git/objects.ts";
import { shortEventId } from "../../ledger/event.ts";
import { type AuditOptions, auditRelay } from "../audit/audit.ts";
import type { Role } from "../contract/terms.ts";
import { actorIn } from "../rules/authority.ts";
import { travelsByCommit } from "../rules/event-types.ts";
import { counted } from "../rules/replay.ts";
import { silenceDeadline } from "../rules/silence.ts";
import { isOpen, type RelayState } from "../rules/state.ts";
import type { SyncedRelay } from "../store/open.ts";
import { assess, type ItemState, itemStates, type RelayAssessment } from "./assess.ts";

export interface RelaySummary {
  id: string;
  title: string;
  branch: string;
  state: RelayState;
  holder: string | null;
  /** Who may claim it, or `any`. */
  executor: string;
  attempts: number;
  items: ItemState[];
  exceptions: {
    request: string;
    allow: string;
    why: string;
    state: "waiting" | "granted" | "denied";
    signed: boolean;
  }[];
  actors: Record<Role, string>;
  /** The live claim's id. */
  claim: string | undefined;
  assessed: RelayAssessment;
  /** What holds once the executor has been silent until then. */
  overdue: { from: string; assessed: RelayAssessment } | undefined;
}

/** `isClean` where a whole audit found nothing against it. */
export async function summariseRelay(
  synced: SyncedRelay,
  options: Omit<AuditOptions, "thorough">,
): Promise<{ standing: RelaySummary; isClean: boolean }> {
  const { ledger, id, relay, branch, tip } = synced;
  const { store, title, branch: handed } = relay.assignment.payload;
  const audit =
    isOpen(relay) && !(await lagsBehind(synced))
      ? await auditRelay(synced, { thorough: false, ...options })
      : undefined;
  const findings = audit?.findings ?? [];
  const lost =
    audit !== undefined &&
    (tip === undefined ||
      (branch !== handed && (await filesOfBean(ledger.repository, tip, { id, store })).length === 0));
  const expiry = silenceDeadline(synced);
  const standing: RelaySummary = {
    id,
    title,
    branch,
    state: relay.state,
    holder: relay.claim?.actor ?? null,
    executor: relay.contract.executor,
    attempts: relay.attempts.length,
    items: itemStates(synced),
    exceptions: relay.exceptions.map(({ request, answer, signed }) => ({
      request: shortEventId(request.id),
      allow: request.payload.allow,
      why: request.payload.why,
      state: answer === undefined ? "waiting" : answer.type === "relay.grant" ? "granted" : "denied",
      signed,
    })),
    actors: {
      coordinator: actorIn(relay, "coordinator"),
      executor: actorIn(relay, "executor"),
      verifier: actorIn(relay, "verifier"),
      owner: actorIn(relay, "owner"),
    },
    claim: relay.claim?.payload.claim,
    assessed: assess(synced, { findings, lost, overdue: false }),
    overdue: expiry && { from: expiry.toISOString(), assessed: assess(synced, { findings, lost, overdue: true }) },
  };
  return { standing, isClean: audit !== undefined && !audit.unreachable && !findings.some(({ suspect }) => suspect) };
}

/** Without the remote, the ledger may have been fetched more lately than the branch, which then proves nothing. */
async function lagsBehind(synced: SyncedRelay): Promise<boolean> {
  const { ledger, relay, stale, published, branch, tip } = synced;
  const { base, branch: handed } = relay.assignment.payload;
  const last = counted(synced).findLast(travelsByCommit);
  if (stale === undefined || last === undefined || published.includes(last.id)) return false;
  return (branch === handed && tip !== undefined) || (await resolve(ledger.repository, base)) === undefined;
}
