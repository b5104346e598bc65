// The few facts about every relay that another bean's audit or landing needs. They are cached, so that the cost of one
// landing does not grow with the ledger.

import { type Ledger, summariseStream } from "#ledger";
import { EVENT_TYPES, RELAY_STREAM, type RelayEvent } from "#relay/rules";
import { silent } from "#system";

/** It is taken from all of a relay's events, whether or not they count. */
export interface RelayOutline {
  id: string;
  /** The time of its last decision, if that one ends a relay. */
  endedAt: string | undefined;
  /** The same by the order of its events, which no clock can upset. */
  isEnded: boolean;
  branches: string[];
  /** The globs of the refs that it may push to. */
  pushTo: string[];
  /** Its exceptions, as they were granted. */
  grants: string[];
  pushes: { url: string; ref: string; commit: string | null | undefined }[];
  /** The git identities that claimed it, in lower case. */
  committers: string[];
  ancestors: string[];
  /** The ancestors that `assign --each` put in Baton's charge. */
  epics: string[];
}

export function loadRelayOutlines(ledger: Ledger): Promise<RelayOutline[]> {
  // Whoever opens a relay is told of its damaged events. Its neighbours are not.
  return summariseStream({ ...ledger, context: silent(ledger.context) }, RELAY_STREAM, outline);
}

function outline(id: string, events: RelayEvent[]): RelayOutline {
  const assignments = events.flatMap(({ type, payload }) => (type === "relay.assign" ? payload : []));
  const decisions = events.filter(({ type }) => EVENT_TYPES[type].decision !== undefined);
  const last = decisions.toSorted((a, b) => a.at.localeCompare(b.at)).at(-1);
  return {
    id,
    endedAt: last && endsRelay(last) ? last.at : undefined,
    isEnded: decisions.slice(-1).some(endsRelay),
    branches: assignments.map(({ branch }) => branch),
    pushTo: assignments.flatMap(({ contract }) => contract.push_to),
    grants: events.flatMap(({ type, payload }) => (type === "relay.grant" ? payload.allow : [])),
    pushes: events.flatMap(({ type, payload }) =>
      type === "relay.push" ? payload.updates.map(({ ref, to }) => ({ url: payload.url, ref, commit: to })) : [],
    ),
    committers: events.flatMap(({ type, payload }) => (type === "relay.claim" ? payload.committer.toLowerCase() : [])),
    ancestors: assignments.flatMap(({ links }) => links?.ancestors ?? []),
    epics: assignments.flatMap(({ epic }) => epic?.parents.map((parent) => parent.id) ?? []),
  };
}

function endsRelay({ type }: RelayEvent): boolean {
  return type !== "relay.assign" && EVENT_TYPES[type].isFinal === true;
}
