import { isKind } from "../../system/error.ts";
import { redact } from "../../system/redact.ts";
import { namedUrls } from "../addresses.ts";
import type { Opened } from "../open.ts";
import { sinceAssignment } from "../replay.ts";
import type { Exception } from "../state.ts";
import { baselineOf, type Refs, refsAt } from "./baseline.ts";
import { branchFindings } from "./branch.ts";
import type { Finding, Scope } from "./finding.ts";
import { refFindings } from "./refs.ts";

export interface Audit {
  id: string;
  /** When the claim was made, or with none, the assignment. */
  since: string;
  findings: Finding[];
  /** What could not be looked at, and why. */
  unchecked: string[];
  /** Whether a repository did not answer. */
  unreachable: boolean;
}

export interface AuditOptions {
  thorough: boolean;
  /** For audits of many relays, which share their remotes. */
  listings?: Map<string, Promise<Refs>>;
}

/** Compares what has been pushed since the claim with what the contract allows. It changes nothing. */
export async function auditRelay(opened: Opened, { thorough, listings = new Map() }: AuditOptions): Promise<Audit> {
  const { ledger, id, relay } = opened;
  const scope = scopeOf(opened);
  const audit: Audit = {
    id,
    since: (scope.claim ?? relay.assignment).at,
    findings: await branchFindings(scope),
    unchecked: scope.claim ? [] : ["other refs, since there has been no claim"],
    unreachable: false,
  };
  for (const url of scope.claim && opened.stale === undefined ? namedUrls({ ...relay, exceptions: [] }) : []) {
    const name = `the refs of ${redact(url).text || relay.assignment.payload.repo}`;
    const before = scope.baseline.find((each) => each.url === url)?.refs;
    if (before === undefined) {
      audit.unchecked.push(`${name}, since the ledger does not have them as they were at the claim`);
      continue;
    }
    try {
      const listing = listings.get(url) ?? refsAt(ledger, url);
      listings.set(url, listing);
      audit.findings.push(...(await refFindings(scope, { url, before, now: await listing }, { thorough })));
    } catch (error) {
      if (!isKind(error, "unreachable")) throw error;
      audit.unchecked.push(`${name}: ${error.message}`);
      audit.unreachable = true;
    }
  }
  return audit;
}

function scopeOf(opened: Opened): Scope {
  const events = sinceAssignment(opened);
  const claim = events.findLast((event) => event.type === "relay.claim");
  // The relay forgets its exceptions when the attempt ends, and an audit may come after that.
  const exceptions = opened.history.flatMap(({ event, verification }): Exception[] => {
    if (event.type !== "relay.grant" || !events.includes(event)) return [];
    const request = events.find(({ id }) => id === event.payload.request);
    return request?.type === "relay.request" ? [{ request, answer: event, signed: verification === "valid" }] : [];
  });
  return { opened, claim, baseline: claim ? baselineOf(opened, claim) : [], exceptions };
}
