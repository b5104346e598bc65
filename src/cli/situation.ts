// What an agent that starts in this checkout holds, and what awaits it, as short lines for `prime`.

import { readListing } from "../beans/query/listing.ts";
import { readyBeans } from "../beans/query/readiness.ts";
import { sortBeans } from "../beans/query/sort.ts";
import type { Store } from "../beans/store.ts";
import { locateGit } from "../git/locate.ts";
import { loadHandoffs, waitingHandoffs } from "../handoff/load.ts";
import { shortActor } from "../identity/actor-id.ts";
import { type Ledger, openLedger } from "../ledger/ledger.ts";
import { wasMadeHere } from "../ledger/made-here.ts";
import { ANY, HANDOFF_TAG } from "../relay/contract/terms.ts";
import { needsSomeone, readStatus } from "../relay/status/status.ts";
import { currentActor, heldRelays } from "../relay/store/actor.ts";
import { openRelay } from "../relay/store/open.ts";
import { unreadNotes } from "../relay/store/unread.ts";
import { loadCatalogue, revisionState } from "../review/catalogue.ts";
import { loadReviews } from "../review/feedback.ts";
import { briefId } from "../review/ids.ts";
import { loadRunSummaries, openRun } from "../runs/log.ts";
import { type Context, offline, silent } from "../system/context.ts";
import { BatonError } from "../system/error.ts";
import { oneLine, plural, shellWord, truncate } from "../system/text.ts";
import { needsIn } from "./needs.ts";
import { verdictText } from "./text/review/events.ts";

export interface Situation {
  actor: string | undefined;
  lists: { heading: string; lines: string[] }[];
}

const MOST_LINES = 5;

export async function situationOf(context: Context, store: Store): Promise<Situation> {
  const contents = readListing(store);
  const named = (beans: Iterable<(typeof contents.beans)[number]>): string[] =>
    sortBeans([...beans].filter(({ document }) => !document.fields.tags.includes(HANDOFF_TAG))).map(
      ({ id, document }) => `${id} ${quoted(document.fields.title)}`,
    );
  const { actor, lists } = await recorded(context);
  const all = {
    ...lists,
    "In progress": named(contents.beans.filter(({ document }) => document.fields.status === "in-progress")),
    "Free to start": named(readyBeans(contents)),
  };
  return {
    actor,
    lists: Object.entries(all).flatMap(([heading, lines]) => {
      const more = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
      return lines.length > 0 ? { heading, lines: [...lines.slice(0, MOST_LINES).map(oneLine), ...more] } : [];
    }),
  };
}

/** A ledger that cannot be read must not cost the agent its guide. */
async function recorded(context: Context): Promise<{ actor?: string; lists: Record<string, string[]> }> {
  if (locateGit(context.directory) === undefined) return { lists: {} };
  try {
    const ledger = await openLedger(silent(offline(context)));
    const actor = await currentActor(ledger);
    return { actor: shortActor(actor), lists: await listsOf(ledger, actor) };
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    return { lists: { "Handed work could not be read": [`${error.message}; ${error.hint}`] } };
  }
}

async function listsOf(ledger: Ledger, actor: string): Promise<Record<string, string[]>> {
  const { handoffs } = await readStatus(ledger, undefined);
  const [held, runs, left, catalogue] = await Promise.all([
    heldRelays(ledger),
    loadRunSummaries(ledger),
    loadHandoffs(ledger),
    loadCatalogue(ledger),
  ]);
  const reviews = await loadReviews(
    ledger,
    catalogue.filter((each) => revisionState(each) === "current"),
  );
  const needs = needsIn({ handoffs, runs, reviews }, ledger.context.now());
  const isOwn = ({ kind, actor: awaited }: (typeof needs)[number]): boolean =>
    awaited === actor && kind !== "exception" && kind !== "escalated";
  const holding = [];
  for (const { id, state, claim, assignment } of held) {
    const notes = unreadNotes(await openRelay(ledger, id, { allowStale: true }), claim?.actor ?? actor).length;
    const next = state === "claimed" ? `\`baton show ${shellWord(id)}\` has its Brief` : "your part is finished";
    const unread = notes > 0 ? `; read ${plural(notes, "new note")} first, with \`baton log ${shellWord(id)}\`` : "";
    holding.push(`${id} ${quoted(assignment.payload.title)}, ${state}: ${next}${unread}`);
  }
  for (const { id, title } of runs.filter(({ state }) => state === "running")) {
    if (wasMadeHere(ledger.repository, (await openRun(ledger, id)).run.start.id))
      holding.push(`the run ${id} ${quoted(title)}: \`baton run next ${id}\``);
  }
  return {
    "You hold": holding,
    "Your turn": needs
      .filter(isOwn)
      .map(
        ({ about, title, next, commands: [first] }) =>
          `${about.id} ${quoted(title)}, as ${next}${first ? `: \`${first.command}\`` : ""}`,
      ),
    "Handed over and unclaimed; claim one only when you are asked to": handoffs
      .filter((each) => each.state === "assigned" && (!needsSomeone(each) || each.failure === "silent"))
      .filter(({ executor }) => executor === ANY || executor === actor)
      .map(({ id, title }) => `${id} ${quoted(title)}: \`baton claim ${shellWord(id)}\``),
    "Left unfinished by an earlier session": waitingHandoffs(left).map(
      ({ bean, message }) =>
        `${quoted(message.payload.handoff.task.one_sentence)}: \`baton resume ${shellWord(bean)}\``,
    ),
    "Under review": reviews
      .toReversed()
      .map(
        ({ revision: { id, capture }, assessments }) =>
          `${quoted(capture.payload.summary ?? "")}, ${verdictText(assessments)}: \`baton review diff ${briefId("rev", id)}\``,
      ),
    "Waiting for someone else; tell the person you work for": needs
      .filter((need) => !isOwn(need))
      .map(({ kind, about, title, next }) => `${about.id} ${quoted(title)} (${kind}), ${next}`),
  };
}

/** Others wrote this text, and it goes into an agent's instructions. */
function quoted(text: string): string {
  return JSON.stringify(truncate(oneLine(text).replaceAll("`", "'"), 100));
}
