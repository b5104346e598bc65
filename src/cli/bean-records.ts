// What the ledger holds about a bean, for `show` to put under it.

import type { Bean } from "../beans/store.ts";
import { handoffMarkdown } from "../handoff/document.ts";
import { loadHandoffs } from "../handoff/load.ts";
import { shortActor } from "../identity/actor-id.ts";
import { openLedger } from "../ledger/ledger.ts";
import { inline } from "../markdown/blocks.ts";
import { loadRunSummaries } from "../runs/log.ts";
import type { Context } from "../system/context.ts";
import { reviewLines, reviewsOfBeans } from "./review/of-beans.ts";
import { runStateText } from "./text/run-state.ts";

export interface BeanRecords {
  /** Markdown. */
  texts: string[];
  /** Keys to add to the bean's JSON. */
  json: object;
}

export async function attachedTo(context: Context, beans: readonly Bean[]): Promise<BeanRecords[]> {
  const ledger = await openLedger(context);
  const [reviews, allRuns] = await Promise.all([reviewsOfBeans(ledger), loadRunSummaries(ledger)]);
  return Promise.all(
    beans.map(async ({ id }) => {
      const comments = (await loadHandoffs(ledger, id)).map(({ message, pickups }) => ({
        id: message.id,
        actor: message.actor,
        at: message.at,
        body: handoffMarkdown(message.payload, ledger.repository.top),
        pickups: pickups.map(({ actor, at, payload }) => ({ actor, at, how: payload.how })),
      }));
      const texts = comments.map(({ actor, at, body, pickups }) => {
        const taken = pickups
          .map((pickup) => `; ${pickup.how} by ${shortActor(pickup.actor)} at ${pickup.at}`)
          .join("");
        return `${inline(`Comment by ${shortActor(actor)} at ${at}${taken}`)}:\n\n${body.trimEnd()}`;
      });
      const own = reviews.filter(({ bean }) => bean === id);
      const lines = own.flatMap(reviewLines).map((line) => `${line.startsWith(" ") ? "  " : ""}- ${inline(line)}`);
      const runs = allRuns.filter(({ bean }) => bean === id);
      const lists = {
        Revisions: lines,
        Runs: runs.map((run) => `- ${inline(`${run.id} (${runStateText(run)}) ${run.title}`)}`),
      };
      return {
        texts: [
          ...Object.entries(lists).flatMap(([name, items]) =>
            items.length > 0 ? `${name}:\n\n${items.join("\n")}` : [],
          ),
          ...texts,
        ],
        json: {
          ...(own.length > 0 && { reviews: own }),
          ...(runs.length > 0 && { runs }),
          ...(comments.length > 0 && { comments }),
        },
      };
    }),
  );
}
