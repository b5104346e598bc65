import { commitsMadeIn } from "../../git/worktree/status.ts";
import { readAll } from "../../ledger/read.ts";
import { isKind } from "../../system/error.ts";
import { redact } from "../../system/redact.ts";
import { namedUrls } from "../inputs/addresses.ts";
import { RELAY_STREAM, relayEvents } from "../rules/events.ts";
import { sinceAssignment } from "../rules/replay.ts";
import type { Exception } from "../rules/state.ts";
import { holdsClaim } from "../store/holding.ts";
import type { SyncedRelay } from "../store/open.ts";
import { baselineOf, refsAt } from "./baseline.ts";
import { branchFindings } from "./branch.ts";
import { type AuditCache, newAuditCache } from "./cache.ts";
import type { AuditFinding, AuditScope } from "./finding.ts";
import { refFindings } from "./refs.ts";

export interface Audit {
  id: string;
  /** When the claim was made, or with none, the assignment. */
  since: string;
  findings: AuditFinding[];
  /** Refs outside the limits that someone else has moved. They are no fault of this relay. */
  others: AuditFinding[];
  /** What could not be looked at, and why. */
  unchecked: string[];
  /** Whether a repository did not answer. */
  unreachable: boolean;
}

export interface AuditOptions {
  thorough: boolean;
  /** For audits of many relays, which ask git much the same. */
  recall?: AuditCache;
  /** The caller knows that no commit by hand concerns this relay, so only the bean's own file is looked at. */
  untouched?: boolean;
}

/** Compares what has been pushed since the claim with what the contract allows. It changes nothing. */
export async function auditRelay(
  synced: SyncedRelay,
  { thorough, recall = newAuditCache(), untouched = false }: AuditOptions,
): Promise<Audit> {
  const { ledger, id, relay } = synced;
  const scope = await scopeOf(synced, recall);
  const audit: Audit = {
    id,
    since: (scope.claim ?? relay.assignment).at,
    findings: await branchFindings(scope, { untouched }),
    others: [],
    unchecked: scope.claim ? [] : ["other refs, since there has been no claim"],
    unreachable: false,
  };
  for (const url of scope.claim && synced.stale === undefined ? namedUrls({ ...relay, exceptions: [] }) : []) {
    const name = `the refs of ${redact(url).text || relay.assignment.payload.repo}`;
    const before = scope.baseline.find((each) => each.url === url)?.refs;
    if (before === undefined) {
      audit.unchecked.push(`${name}, since the ledger does not have them as they were at the claim`);
      continue;
    }
    try {
      for (const { unrelated, ...finding } of await refFindings(
        scope,
        { url, before, now: await recall.refs(url, () => refsAt(ledger, url)) },
        { thorough },
      )) {
        (unrelated ? audit.others : audit.findings).push(finding);
      }
    } catch (error) {
      if (!isKind(error, "unreachable")) throw error;
      audit.unchecked.push(`${name}: ${error.message}`);
      audit.unreachable = true;
    }
  }
  return audit;
}

async function scopeOf(synced: SyncedRelay, recall: AuditCache): Promise<AuditScope> {
  const { ledger, relay, id } = synced;
  const events = sinceAssignment(synced);
  const claim = events.findLast((event) => event.type === "relay.claim");
  // The relay forgets its exceptions when the attempt ends, and an audit may come after that.
  const exceptions = synced.history.flatMap(({ event, verification }): Exception[] => {
    if (event.type !== "relay.grant" || !events.includes(event)) return [];
    const request = events.find((each) => each.id === event.payload.request);
    return request?.type === "relay.request" ? [{ request, answer: event, signed: verification === "valid" }] : [];
  });
  return {
    synced,
    recall,
    claim,
    baseline: claim ? baselineOf(synced, claim) : [],
    exceptions,
    madeHere:
      relay.claim && !holdsClaim(ledger.repository, relay)
        ? await recall.commits("made here", () => commitsMadeIn(ledger.repository))
        : new Set(),
    async isAnotherRelays({ url, ref, to }) {
      return (await recall.events("all", async () => relayEvents(await readAll(ledger, RELAY_STREAM.kind)))).some(
        ({ type, subject, payload }) =>
          type === "relay.push" &&
          subject !== RELAY_STREAM.subject(id) &&
          payload.url === url &&
          payload.updates.some((each) => each.ref === ref && each.to === to),
      );
    },
  };
}
