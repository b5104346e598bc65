// The parts of an assigned bean that grow as the work goes: the holder note, Progress, Evidence and Attempts.

import { describeFailure, describeTotals } from "#checks";
import { shortActor } from "#identity";
import { PURGED_TEXT, shortEventId } from "#ledger";
import {
  closeOpenBlock,
  code,
  fenced,
  inline,
  joinSections,
  listItem,
  newSection,
  quoted,
  type Section,
  sectionText,
  splitSections,
  withText,
} from "#markdown";
import { IN_PLACE, isLogSection, LOG_KINDS, type LogKind, sectionKind, TITLES } from "#relay/contract";
import type { ItemResult, Measurement, Relay, RelayEvent, RelayEventOf } from "#relay/rules";
import { RELAY_STREAM, workLines, workWarnings } from "#relay/rules";
import { fillTemplate, oneLine, plural, shellWord } from "#system";
import evidenceText from "../../../../templates/evidence.md" with { type: "text" };
import verdictText from "../../../../templates/verdict.md" with { type: "text" };
import { KEPT_PROGRESS } from "../abridged/fold.ts";
import type { SyncedRelay } from "../open.ts";
import { endedClaimText, markOf } from "../target/merged.ts";

const HOLDER_NOTE = /^(_\S+_) — Claimed by (\S+) — (\S+)$/m;
const POSTED_LINE = /^- _.* <!-- ([0-9a-f]+) -->$\n?/gm;
const EARLIER_NOTE = /^- .* <!-- earlier progress -->$\n?/m;

/** Other tools take the first "Claimed by" in a file for its holder, so any other text gets it in lower case. */
export function lowerClaimedBy(text: string): string {
  return text.replaceAll("Claimed by", "claimed by");
}

/** Changes the text of the last section of a kind, which is made in its place if there is none. */
function editLogSection(body: string, kind: LogKind, edit: (text: string) => string): string {
  const sections = splitSections(body);
  const index = sections.findLastIndex((section) => sectionKind(section) === kind);
  const existing = sections[index];
  if (existing !== undefined)
    return joinSections(sections.with(index, withText(existing, edit(sectionText(existing)))));
  const added = newSection(TITLES[kind], edit(""));
  const later: readonly unknown[] = LOG_KINDS.slice(LOG_KINDS.indexOf(kind) + 1);
  const next = sections.findIndex((section) => later.includes(sectionKind(section)));
  if (next !== -1) return joinSections(sections.toSpliced(next, 0, added));
  return `${closeOpenBlock(body).trimEnd()}\n\n${joinSections([added])}`;
}

function withOneFinalNewline(body: string): string {
  return `${body.trimEnd()}\n`;
}

function appendToSection(body: string, kind: LogKind, addition: string): string {
  const edited = editLogSection(body, kind, (text) => {
    const sameList = addition.startsWith("- ") && /(^|\n)- [^\n]*$/.test(text);
    return text === "" ? addition : `${closeOpenBlock(text).trimEnd()}${sameList ? "\n" : "\n\n"}${addition}`;
  });
  return withOneFinalNewline(edited);
}

export function withHolderNote(body: string, { at, actor, payload }: RelayEventOf<"relay.claim">): string {
  const note = `_${at}_ — Claimed by ${actor} — ${payload.claim}`;
  return withOneFinalNewline(
    editLogSection(withoutHolderNote(body), "progress", (text) => `${note}\n\n${text}`.trimEnd()),
  );
}

/** Rewrites the holder note of an ended claim as an ordinary Progress line. */
export function withoutHolderNote(body: string): string {
  return editSections(body, "progress", (text) => text.replace(HOLDER_NOTE, `- $1 — $2 ${endedClaimText("$3")}`));
}

function editSections(body: string, kind: "progress" | "done", edit: (content: string) => string): string {
  const sections = splitSections(body);
  return joinSections(
    sections.map((each) => (sectionKind(each) === kind ? { ...each, content: edit(each.content) } : each)),
  );
}

/**
 * Adds the lines that the bean lacks, blanks purged ones, and drops all but the latest of the `progress` lines. Each ends
 * in an HTML comment with its event's id, to find it again.
 */
export function withPostedLines(body: string, events: readonly RelayEvent[]): string {
  const progress = events.filter(({ type }) => type === "relay.progress");
  const earlier = new Set(progress.slice(0, -KEPT_PROGRESS));
  let text = body;
  for (const { id, at } of events.filter(({ purged }) => purged)) {
    const line = new RegExp(`^- _.* <!-- ${shortEventId(id)} -->`, "m");
    text = text.replace(line, `- _${at}_ — ${inline(PURGED_TEXT)} <!-- ${shortEventId(id)} -->`);
  }
  for (const kind of ["progress", "attempts"] as const) {
    const lines = events.flatMap((event) => {
      const mark = `<!-- ${shortEventId(event.id)} -->`;
      const phrase = sectionLineFor(kind, event);
      return phrase === undefined || earlier.has(event) || body.includes(mark)
        ? []
        : `- _${event.at}_ — ${lowerClaimedBy(inline(phrase))} ${mark}`;
    });
    if (lines.length > 0) text = appendToSection(text, kind, lines.join("\n"));
  }
  const dropped = [...earlier]
    .map(({ id }) => id)
    .concat(...progress.flatMap(({ omitted }) => (omitted ? [omitted] : [])));
  return dropped.length === 0 ? text : withoutLines(text, RELAY_STREAM.nameIn(progress[0]?.subject ?? ""), dropped);
}

/** Takes these events' lines out of Progress, and says above the rest where they are. */
function withoutLines(body: string, bean: string, eventIds: readonly string[]): string {
  const marks = new Set(eventIds.map(shortEventId));
  const log = code(`baton log ${shellWord(bean)}`);
  let note = `- ${log} has ${plural(eventIds.length, "earlier line")}. <!-- earlier progress -->\n`;
  return editSections(body, "progress", (content) =>
    content.replace(EARLIER_NOTE, "").replace(POSTED_LINE, (line, mark) => {
      const lead = note;
      note = "";
      return marks.has(mark) ? lead : lead + line;
    }),
  );
}

/** Progress, Evidence and Attempts as a holder reads them: without the note of its own claim, or Baton's comments. */
export function logSectionsToRead(body: string): Section[] {
  return splitSections(body).flatMap((section) => {
    const text = sectionText(section)
      .replace(HOLDER_NOTE, "")
      .replace(/ ?<!-- (?:[a-z]+ )?(?:[0-9a-f]+|progress) -->$/gm, "")
      .trim();
    return isLogSection(section) && text !== "" ? withText(section, text) : [];
  });
}

function sectionLineFor(kind: LogKind, { type, actor, payload }: RelayEvent): string | undefined {
  if (kind === "attempts")
    return type === "relay.attempt" ? `The cause of attempt ${payload.attempt}: ${payload.cause}` : undefined;
  if (type === "relay.release")
    return `${payload.claim ? "Released" : "Declined"} by ${shortActor(actor)}: ${payload.why}`;
  if (type === "relay.changes") return `Changes requested by ${shortActor(actor)}: ${payload.why}`;
  if (type === "relay.cancel") return `Cancelled by ${shortActor(actor)}${payload.why ? `: ${payload.why}` : ""}`;
  return type === "relay.progress" ? payload.text : undefined;
}

export function withEvidence(body: string, event: RelayEventOf<"relay.ready">, { relay, ledger }: SyncedRelay): string {
  const { offline, unchecked, left_behind } = event.payload;
  const values = {
    ...measuredValues(event, relay),
    offline,
    unchecked: unchecked && inline(unchecked),
    leftBehind: left_behind.map((each) => code(oneLine(each))).join(", "),
  };
  const text = fillTemplate({ name: "evidence.md", text: evidenceText }, values, ledger.repository.top);
  const mark = relay.contract.into === undefined ? "" : `\n\n${markOf(event)}`;
  return appendToSection(body, "evidence", lowerClaimedBy(text.trimEnd()) + mark);
}

export function withVerdict(body: string, event: RelayEventOf<"relay.verify">, { relay, ledger }: SyncedRelay): string {
  const { passed, from_executor_tree, altered } = event.payload;
  const values = {
    ...measuredValues(event, relay),
    passed,
    fromExecutorTree: from_executor_tree,
    altered: altered.map(code).join(", "),
  };
  const text = lowerClaimedBy(fillTemplate({ name: "verdict.md", text: verdictText }, values, ledger.repository.top));
  if (!passed) return appendToSection(withoutHolderNote(body), "attempts", text);
  const ticked = editSections(body, "done", (items) => items.replace(/^([-*+] +)\[ \]/gm, "$1[x]"));
  return appendToSection(ticked, "evidence", text);
}

function measuredValues({ actor, at, payload }: RelayEventOf<"relay.ready" | "relay.verify">, relay: Relay): object {
  const items = [
    ...payload.commits.map(({ name, ref, commit }) => `Commit ${code(commit)}: ${code(ref)} of ${code(name)}`),
    ...payload.inputs.map(inputText),
    ...workLines(payload).map((line) => inline(line.charAt(0).toUpperCase() + line.slice(1))),
    ...workWarnings(payload).map((line) => inline(`Warning: ${line}`)),
    ...payload.results.map(resultText),
  ];
  return {
    number: relay.attempts.length + 1,
    actor: code(shortActor(actor)),
    at,
    message: payload.message && quoted(payload.message),
    inPlace: relay.contract.check_on === IN_PLACE && !("unchecked" in payload && payload.unchecked),
    measurements: items.map(listItem).join("\n"),
  };
}

function inputText({ name, expected, have, status }: Measurement): string {
  const unmeasured = status === "confirmed" ? "confirmed by the executor" : "not measured";
  const actual = have === null ? unmeasured : `have ${code(oneLine(have) || "nothing")}`;
  return `Input ${code(name)}: expected ${code(oneLine(expected))}, ${actual}`;
}

function resultText({ name, status, command, text, exit_code, timed_out, output, totals }: ItemResult): string {
  const ran =
    status === "failed"
      ? describeFailure({ exitCode: exit_code ?? 0, timedOut: timed_out ?? false })
      : `exited ${exit_code}`;
  const what =
    command === undefined ? inline(text ?? "") : `${code(command)}${exit_code === undefined ? "" : ` ${ran}`}`;
  const phrase = {
    passed: "passed",
    failed: "FAILED",
    confirmed: "was confirmed",
    unconfirmed: "is not confirmed",
    "not-run": "was not run",
  };
  return `Item ${code(name)} ${phrase[status]}: ${what}${totals ? ` (${describeTotals(totals)})` : ""}${output ? `\n\n${fenced(output)}\n` : ""}`.trimEnd();
}

/** The text of each Progress, Evidence and Attempts section. */
export function readLogSections(body: string): string[] {
  return splitSections(body).filter(isLogSection).map(sectionText);
}
