import { commitsMadeIn } from "#git";
import { namedUrls } from "#relay/inputs";
import { claimChain, type Exception, sinceAssignment } from "#relay/rules";
import { holdsClaim, type SyncedRelay } from "#relay/store";
import { onUnreachable, redact } from "#system";
import { baselineOf, refsAt } from "./baseline.ts";
import { branchFindings, ownBeanFindings } from "./branch.ts";
import { type AuditCache, newAuditCache } from "./cache.ts";
import type { AuditFinding, AuditScope } from "./finding.ts";
import { findNeighbours } from "./neighbours.ts";
import { type RemoteRefs, refFindings } from "./refs.ts";
import { refsAtClaim } from "./restore.ts";

export interface Audit {
  id: string;
  /** When the claim was made, or with none, the assignment. */
  since: string;
  findings: AuditFinding[];
  /** Changes to refs that are not shown to be the executor's. They do not count against this relay. */
  others: AuditFinding[];
  /** What could not be looked at, and why. */
  unchecked: string[];
  /** Whether a repository did not answer. */
  unreachable: boolean;
}

export interface AuditOptions {
  thorough: boolean;
  /** Shared by the audits of many relays, which ask git mostly the same questions. */
  recall?: AuditCache;
  /** Set if the caller knows that no manual commit touches this relay. Only the bean's own file is then checked. */
  untouched?: boolean;
}

/** Compares what has been pushed since the claim with what the contract allows. It changes nothing. */
export async function auditRelay(
  synced: SyncedRelay,
  { thorough, recall = newAuditCache(), untouched = false }: AuditOptions,
): Promise<Audit> {
  const { ledger, id, relay } = synced;
  const scope = await buildScope(synced, recall);
  const audit: Audit = {
    id,
    since: (scope.claim ?? relay.assignment).at,
    findings: [],
    others: [],
    unchecked: scope.claim ? [] : ["other refs, since there has been no claim"],
    unreachable: false,
  };
  function noteUnreachable(name: string): (error: unknown) => void {
    return onUnreachable(({ message }) => {
      audit.unchecked.push(`${name}: ${message}`);
      audit.unreachable = true;
    });
  }
  const compared: RemoteRefs[] = [];
  const nameOf = (url: string): string => `the refs of ${redact(url).text || relay.assignment.payload.repo}`;
  for (const url of scope.claim && synced.stale === undefined ? namedUrls({ ...relay, exceptions: [] }) : []) {
    const recorded = scope.baseline.find((each) => each.url === url);
    if (recorded === undefined) {
      audit.unchecked.push(`${nameOf(url)}, since the ledger does not have them as they were at the claim`);
      continue;
    }
    try {
      const now = await recall.refs(url, () => refsAt(ledger, url, { justFetched: true }));
      const { refs: before, unknown } = await refsAtClaim(scope, recorded, now);
      if (unknown) audit.unchecked.push(`${nameOf(url)}: ${unknown}`);
      scope.baseline = scope.baseline.map((each) => (each === recorded ? { url, refs: before } : each));
      compared.push({ url, before, now });
    } catch (error) {
      noteUnreachable(nameOf(url))(error);
    }
  }
  // A partial clone may lack the bean's file, and that is no breach.
  const onBranch = untouched && synced.tip ? ownBeanFindings(scope) : branchFindings(scope);
  audit.findings = (await onBranch.catch(noteUnreachable("the bean's file"))) ?? [];
  for (const remote of compared) {
    const findings = await refFindings(scope, remote, { thorough }).catch(noteUnreachable(nameOf(remote.url)));
    for (const { unrelated, ...finding } of findings ?? []) (unrelated ? audit.others : audit.findings).push(finding);
  }
  return audit;
}

async function buildScope(synced: SyncedRelay, recall: AuditCache): Promise<AuditScope> {
  const { ledger, relay } = synced;
  const events = sinceAssignment(synced);
  const claims = claimChain(synced);
  const [claim] = claims;
  // The relay forgets its exceptions when the attempt ends, and an audit may come after that.
  const exceptions = synced.history.flatMap(({ event, verification }): Exception[] => {
    if (event.type !== "relay.grant" || !events.includes(event)) return [];
    const request = events.find((each) => each.id === event.payload.request);
    return request?.type === "relay.request" ? [{ request, answer: event, signed: verification === "valid" }] : [];
  });
  return {
    ...synced,
    cache: recall,
    claims,
    claim,
    neighbours: () => findNeighbours(synced, (claim ?? relay.assignment).at, recall.ledger),
    baseline: claim ? baselineOf(synced, claim) : [],
    exceptions,
    madeHere:
      relay.claim && !holdsClaim(ledger.repository, relay)
        ? await recall.commits("made here", () => commitsMadeIn(ledger.repository))
        : new Set(),
  };
}
