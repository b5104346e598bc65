// How a bean stands, given its file and its relay. Everything here is pure.

import { type Bean, type BeanStanding, isClosed, statusOf } from "#beans";
import { READY_TAG } from "#relay/contract";
import { hasEnded, type RelayRecord } from "./record.ts";

export interface StandingOptions {
  /** The beans whose files are not in this working tree. */
  elsewhere: ReadonlySet<Bean>;
  /** The branch that is checked out here. */
  branch: string | undefined;
}

/** Gives each bean that has a relay its `standing`. It sets them in place, since a listed bean reads its file lazily. */
export function judgeBeans(beans: readonly Bean[], relays: readonly RelayRecord[], options: StandingOptions): void {
  if (relays.length === 0) return;
  const records = new Map(relays.map((relay) => [relay.id, relay]));
  const waiting: [BeanStanding, string[]][] = [];
  for (const bean of beans) {
    const record = records.get(bean.id);
    if (record === undefined || isReopened(bean, record) || isAhead(bean, record)) continue;
    const standing = standingOf(bean, record, options);
    bean.standing = standing;
    if (record.state === "assigned" && record.links?.blockers.length) waiting.push([standing, record.links.blockers]);
  }
  if (waiting.length === 0) return;
  const statuses = new Map(beans.map((bean) => [bean.id, statusOf(bean)]));
  // As for a claim, a recorded blocker whose file is missing still blocks.
  const isOpen = (id: string): boolean =>
    statuses.has(id) ? !isClosed(statuses.get(id) ?? "") : records.get(id)?.state !== "closed";
  for (const [standing, blockers] of waiting) standing.isWaiting = blockers.some(isOpen);
}

function standingOf(bean: Bean, record: RelayRecord, { elsewhere, branch }: StandingOptions): BeanStanding {
  const { state, holder, stoppedRun, amended } = record;
  const { status } = bean.document.fields;
  const isElsewhere = elsewhere.has(bean);
  const isFileRight = state === "closed" ? isClosed(status) : state === "cancelled";
  const isHandedHere = state === "assigned" && record.branch === branch && record.isForAnyone;
  return {
    relay: {
      state,
      holder,
      branch: record.branch,
      ...(stoppedRun && { stopped_run: stoppedRun }),
      ...(amended && { amended }),
    },
    status: trueStatus(status, record),
    label: isFileRight ? status : state === "closed" ? "completed" : stoppedRun ? "needs-decision" : state,
    isElsewhere,
    isTaken: state !== "cancelled" && (isElsewhere || !isHandedHere),
    isWaiting: false,
  };
}

function trueStatus(written: string, { state }: RelayRecord): string {
  switch (state) {
    case "claimed":
    case "ready-to-close":
    case "verified":
      return "in-progress";
    case "assigned":
    case "returned":
    case "escalated":
      return "todo";
    case "closed":
      return isClosed(written) ? written : "completed";
    case "cancelled":
      return written;
  }
}

/** An open file of a closed relay is either a copy from before the verdict, or was opened again, and then it decides. */
function isReopened({ document }: Bean, { closing, target }: RelayRecord): boolean {
  const { status, tags, updated_at } = document.fields;
  if (closing === undefined || isClosed(status)) return false;
  const { body } = document;
  const hasClaim = body.includes(closing.claim);
  if (body.includes(closing.mark) && (target !== undefined || hasClaim) && !tags.includes(READY_TAG)) return true;
  if (target !== undefined && status === "todo" && body.includes(closing.cancelMark)) return false;
  return !(hasClaim && status === "in-progress") && Date.parse(updated_at) > Date.parse(closing.at);
}

/** A plain `git pull` can bring a closed file without its events. It then names a verdict that this clone lacks. */
function isAhead({ document }: Bean, record: RelayRecord): boolean {
  // After a cancellation the file decides in any case, and its body need not be read.
  if (hasEnded(record) || !isClosed(document.fields.status)) return false;
  const named = document.body.matchAll(/<!-- verdict [0-9a-f]+ -->|^### Verified by .* at (\S+)$/gm);
  return named.some(([mark, at]) => !record.verdicts.includes(at ?? mark));
}
