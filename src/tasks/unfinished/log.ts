// What `log` shows of a bean: its relay's channel, the work that sessions left on it, and its reviews.

import { candidateIds, findStore } from "#beans";
import { blockedCheckpoint, loadRecordedForms } from "#forms";
import { loadHandoffs } from "#handoff";
import { checkSignatures } from "#identity";
import { knownTrust, type Ledger, lastFetched } from "#ledger";
import { type LogLine, type RelayLog, readLog } from "#relay/acts";
import { BatonError, formatTime, hasCode, isKind, keepOwnError, oneLine, silent, unlessOwnError } from "#system";
import { type EventWithText, reviewHistory } from "../review/log.ts";

export interface BeanLog extends Omit<RelayLog, "state"> {
  /** Null for a bean that was never assigned. */
  state: RelayLog["state"] | null;
  /** Handoffs, their pickups and blocked Checkpoints, oldest first. They are no part of the channel. */
  left: LogLine[];
  /** Reviewers' findings, requests and calls, and failing verdict forms, oldest first. */
  reviews: LogLine[];
}

export async function readBeanLog(ledger: Ledger, input: string): Promise<BeanLog> {
  const log = await readLog(ledger, input).catch(keepOwnError);
  if (!(log instanceof BatonError)) return { ...log, ...(await linesBesideChannel(ledger, log.id)) };
  const stale = isKind(log, "unreachable");
  if (!stale && !hasCode(log, "NOT_ASSIGNED")) throw log;
  const prefix = unlessOwnError(() => findStore(silent(ledger.context)))?.prefix ?? "";
  for (const id of candidateIds(input, prefix)) {
    const { left, reviews } = await linesBesideChannel(ledger, id);
    const fetched = lastFetched(ledger);
    if (left.length + reviews.length > 0)
      return {
        id,
        state: null,
        holder: null,
        stale,
        fetched_at: fetched ? formatTime(fetched) : null,
        events: [],
        left,
        reviews,
      };
  }
  throw log;
}

async function linesBesideChannel(ledger: Ledger, bean: string): Promise<Pick<BeanLog, "left" | "reviews">> {
  return {
    left: await logLines(ledger, bean, await leftBehind(ledger, bean)),
    reviews: await logLines(ledger, bean, await reviewHistory(ledger, bean)),
  };
}

async function leftBehind(ledger: Ledger, bean: string): Promise<EventWithText[]> {
  const [handoffs, forms] = await Promise.all([loadHandoffs(ledger, bean), loadRecordedForms(ledger, bean)]);
  const said: EventWithText[] = [];
  for (const { message, pickups } of handoffs) {
    said.push([message, `handoff ${message.payload.handoff.task.one_sentence}`]);
    for (const pickup of pickups) said.push([pickup, `${pickup.payload.how} the handoff`]);
  }
  for (const blocked of forms.flatMap((form) => blockedCheckpoint([form]) ?? []))
    said.push([blocked.event, `checkpoint blocked: ${blocked.blockers}`]);
  return said;
}

async function logLines(ledger: Ledger, bean: string, said: readonly EventWithText[]): Promise<LogLine[]> {
  if (said.length === 0) return [];
  const { trust } = await knownTrust(ledger);
  const plain = { role: null, principal: null, disregarded: null, late: false, provisional: false };
  return said
    .map(([event, text]) => {
      const { id, type, actor, at } = event;
      return {
        id,
        type,
        actor,
        at,
        line: oneLine(`${bean}: ${text}`),
        verification: checkSignatures(event, trust),
        ...plain,
      };
    })
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
