import type { Bean } from "#beans";
import type { Handoff } from "#handoff";
import { briefId } from "#review";
import { batonCommand, oneLine, plural, renderCommand, renderStep, truncate } from "#system";
import { type Briefing, isOwnNeed } from "#tasks";
import { pickupText, unfinishedCommand } from "./unfinished.ts";

const MAX_LINES = 5;
const MAX_BOUNDS = 10;

/** The lists under "Here and now" in `prime`, without the empty ones. */
export function briefingLists(briefing: Briefing): { heading: string; lines: string[] }[] {
  const { actor, ledgerError, heldClaims, ownRuns, queue, unfinished, savedWork, needs, underReview } = briefing;
  const { own = [], others = [] } = Object.groupBy(needs, (need) =>
    actor && isOwnNeed(need, actor) ? "own" : "others",
  );
  const { handoff = [], checkpoint = [] } = Object.groupBy(unfinished, ({ kind }) => kind);
  const beanLine = ({ id, document }: Bean): string => `${id} ${quoted(document.fields.title)}`;
  const lists = {
    "Handed work could not be read": ledgerError ? [`${ledgerError.message}; ${ledgerError.hint}`] : [],
    ...Object.fromEntries(briefing.resumed.slice(0, MAX_LINES).map(resumedList)),
    "You hold": [
      ...heldClaims.map(({ id, title, state, unreadNotes, stoppedRun }) => {
        const usual = state === "claimed" ? `${baton("show", id)} has its Brief` : "your part is finished";
        const next = stoppedRun
          ? `it waits for a person's decision, which ${baton("run", "show", stoppedRun)} explains`
          : usual;
        const notes = `; read ${plural(unreadNotes, "new note")} first, with ${baton("log", id)}`;
        return `${id} ${quoted(title)}, ${state}: ${next}${unreadNotes > 0 ? notes : ""}`;
      }),
      ...ownRuns.map(({ id, title }) => `the run ${id} ${quoted(title)}: ${baton("run", "next", id)}`),
    ],
    "Your turn": own.map(({ about, title, step }) => {
      const { text, commands } = renderStep(step);
      return `${about.id} ${quoted(title)}, as ${text}${commands[0] ? `: \`${commands[0]}\`` : ""}`;
    }),
    "Handed over and unclaimed; claim one only when you are asked to": queue.claimable.map(
      ({ id, title }) => `${id} ${quoted(title)}: ${baton("claim", id)}`,
    ),
    "Left unfinished by an earlier session": handoff.map(
      (work) => `${quoted(work.text)}${pickupText(work.picked_up)}: ${baton(...unfinishedCommand(work))}`,
    ),
    "Uncommitted files that a hook saved": savedWork.map(({ save: { bean, at }, saved, lost: [first, ...more] }) => {
      const what = `${bean}, ${plural(saved.length, "file")} at ${at}`;
      if (first === undefined) return `${what}: they are still here`;
      const missing = `${quoted(first)}${more.length > 0 ? ` and ${more.length} more` : ""}`;
      return `${what}: the work on ${missing} is no longer here. ${baton("resume", bean)} restores it, and with --abandon drops it`;
    }),
    "Blocked at its last Checkpoint": checkpoint.map(
      (work) => `${work.bean} ${quoted(work.text)}: ${baton(...unfinishedCommand(work))}`,
    ),
    "Under review": underReview.map(
      ({ id, summary, verdict }) =>
        `${summary ? quoted(summary) : "A change with no summary"}, ${verdict}: ${baton("review", "diff", briefId("rev", id))}`,
    ),
    "Waiting for someone else; tell the person you work for": others.map(
      ({ kind, about, bean, title, step }) =>
        `${about.id} ${quoted(title)} (${kind}${bean ? ` of ${bean}` : ""}), ${renderStep(step).text}`,
    ),
    "In progress": queue.inProgress.map(beanLine),
    "Free to start": queue.free.map(beanLine),
  };
  return Object.entries(lists).flatMap(([heading, lines]) => {
    const more = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more`] : [];
    return lines.length > 0 ? { heading, lines: [...lines.slice(0, MAX_LINES).map(oneLine), ...more] } : [];
  });
}

/** An agent whose context was cut short has lost what `resume` printed. */
function resumedList({ bean, message, pickups }: Handoff): [heading: string, lines: string[]] {
  const { task, do_not_touch, out_of_scope, acceptance_criteria } = message.payload.handoff;
  const deliverable = task.deliverable === "report" ? "Deliver a report, and change nothing" : "Deliver the change";
  const bounds = { "Do not touch": do_not_touch, "Out of scope": out_of_scope, "Done when": acceptance_criteria };
  const lines = Object.entries(bounds).flatMap(([name, items = []]) => {
    const more = items.length > MAX_BOUNDS ? ` and ${items.length - MAX_BOUNDS} more` : "";
    const shown = items.slice(0, MAX_BOUNDS).map((item) => quoted(item, 200));
    return items.length > 0 ? `${name}: ${shown.join(", ")}${more}` : [];
  });
  const heading = `This working tree resumed the handoff on ${oneLine(bean)}${pickupText(pickups.at(-1) ?? null)}, which ${baton("show", bean)} has in full`;
  return [heading, [`Task: ${quoted(task.one_sentence, 400)}`, deliverable, ...lines]];
}

function baton(...words: string[]): string {
  return `\`${renderCommand(batonCommand(...words))}\``;
}

/** Other people wrote this text and it goes into an agent's instructions, so it must read as a quotation. */
function quoted(text: string, length = 100): string {
  return JSON.stringify(truncate(oneLine(text).replaceAll("`", "'"), length));
}
