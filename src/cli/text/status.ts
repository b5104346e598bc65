import { type Bean, statusOf } from "#beans";
import { describeTotals } from "#checks";
import { workLines } from "#relay/rules";
import type { RelayStatus } from "#relay/status";
import { holderName } from "#relay/store";
import type { RunSummary } from "#runs";
import {
  batonCommand,
  columns,
  fitWidth,
  formatAge,
  formatTime,
  type NextStep,
  oneLine,
  renderCommand,
  renderStep,
} from "#system";
import {
  type CancelledBean,
  type EpicTree,
  type RevisionStep,
  runNeed,
  type StatusReport,
  stepAfterCancel,
  type UnfinishedWork,
} from "#tasks";
import { shownStatus } from "./bean.ts";
import { beanTree } from "./bean-tree.ts";
import { runStateText } from "./run-state.ts";
import { revisionJson, revisionLines } from "./task.ts";
import type { Terminal } from "./terminal.ts";
import { unfinishedCommand, unfinishedHeading } from "./unfinished.ts";

const MAX_REASONS = 3;
const MAX_LANDED = 10;

/** `detailed` is for a single bean. */
export function statusText(
  report: StatusReport,
  terminal: Terminal,
  { detailed, allLanded }: { detailed: boolean; allLanded: boolean },
): string {
  const { relays, runs, reviews, unfinished, cancelled, viewer, epic } = report;
  const section = (heading: string, items: string[], separator = "\n\n"): string[] =>
    items.length > 0 ? [terminal.paint("bold", `${heading} (${items.length})`), items.join(separator)] : [];
  const cards = (list: readonly RelayStatus[]): string[] => list.map((each) => relayText(each, terminal, detailed));
  const { yours = [], others = [] } = Object.groupBy(relays.filter(hasCard), (relay) =>
    isTurnOf(viewer, relay) ? "yours" : "others",
  );
  const rows = columns(relays.filter((relay) => !detailed && !hasCard(relay)).map(relayRow));
  const runCards = runs
    .filter(({ id }) => !relays.some(({ stopped_run }) => stopped_run === id))
    .map((run) => runText(run, terminal));
  const reviewCards = reviews.map(({ bean, revision }) => {
    const { heading, requests } = revisionLines(revision);
    const step = reviewStep(report, { bean, revision });
    return card(bean, heading, [...requests, ...(step ? stepLines(step, terminal) : [])], terminal);
  });
  const sections = [
    ...(detailed ? cards(relays) : section("NEEDS YOU", cards(yours))),
    ...section("STOPPED RUNS", runCards),
    ...section(
      "CANCELLED",
      cancelled.map((bean) => cancelledText(bean, terminal)),
    ),
    ...section(
      "LEFT UNFINISHED",
      unfinished.map((work) => unfinishedText(work, terminal)),
    ),
    ...section("NEEDS SOMEONE ELSE", detailed ? [] : cards(others)),
    ...section("WITH THE EXECUTOR", rows, "\n"),
    ...section("UNDER REVIEW", reviewCards),
  ];
  const open = sections.length > 0 || epic ? sections : ["No assigned bean is open. `baton assign ID` hands one over."];
  return [...(epic ? epicText(epic, terminal) : []), ...open, ...landedText(report, terminal, allLanded)].join("\n\n");
}

/** A bean's open relay has its own card, which says what is next. An author is not offered the reviewer's commands. */
function reviewStep(
  { relays, viewer }: StatusReport,
  { bean, revision }: StatusReport["reviews"][number],
): RevisionStep | undefined {
  if (relays.some(({ id, step }) => id === bean && step !== undefined)) return undefined;
  const step = revision.steps.find((each) => each.bean === bean)?.step;
  return step?.role === "reviewer" && revision.authors.includes(viewer) ? { ...step, commands: [] } : step;
}

/** Work that is simply with its executor is one row, except to that executor, who needs the command. */
function hasCard({ needsSomeone, step }: RelayStatus): boolean {
  return needsSomeone || step?.isHeldHere === true;
}

/** The commands of another role than the executor's are there only for a viewer who may run them. */
function isTurnOf(viewer: string, { step }: RelayStatus): boolean {
  if (step === undefined || step.isViewerExecutor) return false;
  if (step.isHeldHere || step.isDelivery) return true;
  return step.actor === viewer || (step.role !== "executor" && step.commands.length > 0);
}

function epicText({ root, beans, leaves }: EpicTree, terminal: Terminal): string[] {
  const open = leaves.filter((bean) => !isDone(bean));
  const counts = [...Map.groupBy(open, shownStatus)].map(([label, { length }]) => `${length} ${oneLine(label)}`);
  const progress = `${leaves.length - open.length} of ${leaves.length} done${counts.length > 0 ? `; ${counts.join(", ")}` : ""}`;
  return [`${terminal.paint("bold", oneLine(root.id))}  ${progress}`, beanTree(beans, new Set(beans), terminal)];
}

function isDone(bean: Bean): boolean {
  return statusOf(bean) === "completed";
}

function landedText({ landed, since, now }: StatusReport, terminal: Terminal, all: boolean): string[] {
  if (landed.length === 0) return [];
  const shown = all ? landed : landed.slice(0, MAX_LANDED);
  const rows = shown.map(({ id, title, branch, target, at }) => [
    oneLine(id),
    oneLine(target === null ? `closed on ${branch}` : `landed on ${target}`),
    fitWidth(oneLine(title), 40),
    `${formatAge(now.getTime() - Date.parse(at))} ago`,
  ]);
  const more = landed.length - shown.length;
  return [
    terminal.paint("bold", `LANDED SINCE ${formatTime(since)} (${landed.length})`),
    [...columns(rows), ...(more > 0 ? [`and ${more} more, which --since 24h lists`] : [])].join("\n"),
  ];
}

function epicJson({ root, beans, leaves }: EpicTree): object {
  const rows = beans.map((bean) => {
    const { title, type, parent } = bean.document.fields;
    const state = bean.standing?.relay?.state ?? null;
    return { id: bean.id, title, type, parent: parent || null, status: statusOf(bean), state };
  });
  return { id: root.id, done: leaves.filter(isDone).length, total: leaves.length, beans: rows };
}

export function statusJson(report: StatusReport): object {
  const { stale, fetchedAt, relays, runs, reviews, unfinished, cancelled, since, landed, epic } = report;
  const handoffs = relays.map(({ step, needsSomeone: _, claim: _claim, reasons, due, ...relay }) => {
    return { ...relay, ...stepJson(step), reasons, due };
  });
  const revisions = reviews.map((each) => {
    const step = reviewStep(report, each);
    return { ...revisionJson(each.bean, each.revision), ...(step && stepJson(step)) };
  });
  return {
    success: true,
    stale,
    fetched_at: fetchedAt,
    handoffs,
    runs,
    reviews: revisions,
    unfinished,
    cancelled,
    since: formatTime(since),
    landed,
    epic: epic && epicJson(epic),
  };
}

function stepJson(step: (NextStep & { role: string }) | undefined): object {
  if (step === undefined) return { next: null, turn: null };
  const { text, commands } = renderStep(step);
  const next = [text, ...commands.map((command) => `\`${command}\``)].join("; ");
  return { next, turn: { role: step.role, does: step.why, commands, actor: step.actor } };
}

function relayRow(relay: RelayStatus): string[] {
  const { id, state, holder, title, due, blockers } = relay;
  const waits = blockers.length > 0 ? oneLine(`waits for ${blockers.join(", ")}`) : "";
  const deadline = due ? `${holder ? "progress report" : "claim"} due ${due}` : waits;
  return [
    oneLine(id),
    holder ? `${state} by ${oneLine(holderName(holder, relay.holder_email))}` : state,
    fitWidth(oneLine(title), 40),
    deadline,
  ];
}

function relayText(relay: RelayStatus, terminal: Terminal, detailed: boolean): string {
  const { id, title, state, failure, holder, reasons, step, items, exceptions } = relay;
  const trouble = relay.stopped_run ? "waits for a decision" : failure;
  const label = `${trouble ? `${terminal.paint("red", trouble)}; ` : ""}${state}${holder ? `, held by ${oneLine(holderName(holder, relay.holder_email))}` : ""}`;
  const details = columns([
    ...items.map(({ name, state, totals }) => ["item", name, totals ? `${state} (${describeTotals(totals)})` : state]),
    ...exceptions.map(({ request, allow, state, signed }) => [
      "exception",
      oneLine(allow),
      `${state}${state === "waiting" || signed ? "" : ", unsigned"} (${request})`,
    ]),
  ]);
  const brief = reasons.slice(0, MAX_REASONS).map((reason) => fitWidth(oneLine(reason), Math.max(200, terminal.width)));
  if (reasons.length > MAX_REASONS) brief.push(`and ${reasons.length - MAX_REASONS} more`);
  const lines = [
    ...(detailed ? [...reasons.map(oneLine), ...details, ...workLines(relay)] : brief),
    ...(step ? stepLines(step, terminal) : []),
  ];
  return card(id, `${oneLine(title)}  [${label}]`, lines, terminal);
}

function unfinishedText(work: UnfinishedWork, terminal: Terminal): string {
  const { bean, text } = work;
  const heading = unfinishedHeading(work);
  const command = terminal.paint("cyan", oneLine(renderCommand(batonCommand(...unfinishedCommand(work)))));
  return card(bean, oneLine(heading), [fitWidth(oneLine(text), Math.max(200, terminal.width)), command], terminal);
}

function cancelledText({ id, title, epic }: CancelledBean, terminal: Terminal): string {
  return card(
    id,
    oneLine(title),
    [oneLine(`it keeps ${epic} open`), ...stepLines(stepAfterCancel(id), terminal)],
    terminal,
  );
}

function runText(run: RunSummary, terminal: Terminal): string {
  const { reasons, step } = runNeed(run, "the run's agent");
  const lines = [...reasons.map(oneLine), ...stepLines(step, terminal)];
  return card(
    run.id,
    `${oneLine(run.title)}${run.claim ? ` (${oneLine(run.bean ?? "")})` : ""}  [${runStateText(run)}]`,
    lines,
    terminal,
  );
}

function stepLines(step: NextStep, { paint }: Terminal): string[] {
  const { text, commands } = renderStep(step);
  return [`${paint("yellow", "next:")} ${text}`, ...commands.map((command) => `  ${paint("cyan", oneLine(command))}`)];
}

function card(id: string, heading: string, lines: readonly string[], terminal: Terminal): string {
  return [`${terminal.paint("bold", oneLine(id))}  ${heading}`, ...lines].join("\n  ");
}
