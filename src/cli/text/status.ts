import { shortActor } from "../../identity/actor-id.ts";
import { needsSomeone, type RelayStatus, whoIs } from "../../relay/status/status.ts";
import { columns, fitWidth, oneLine } from "../../system/text.ts";
import type { Terminal } from "./terminal.ts";

const MOST_REASONS = 3;

export function statusText(
  handoffs: readonly RelayStatus[],
  terminal: Terminal,
  { detailed }: { detailed: boolean },
): string {
  if (handoffs.length === 0) return "No relay is open. `baton assign ID` makes one.";
  if (detailed) return handoffs.map((handoff) => card(handoff, terminal, detailed)).join("\n\n");
  const { waiting = [], running = [] } = Object.groupBy(handoffs, (handoff) =>
    needsSomeone(handoff) ? "waiting" : "running",
  );
  const rows = columns(
    running.map(({ id, state, holder, title, due }) => [
      oneLine(id),
      holder ? `${state} by ${shortActor(holder)}` : state,
      fitWidth(oneLine(title), 40),
      due ? `${holder ? "next line" : "claim"} due ${due}` : "",
    ]),
  );
  return [
    ...(waiting.length > 0
      ? [
          terminal.paint("bold", `NEEDS SOMEONE (${waiting.length})`),
          ...waiting.map((each) => card(each, terminal, false)),
        ]
      : []),
    ...(running.length > 0 ? [terminal.paint("bold", `WITH THE EXECUTOR (${running.length})`), rows.join("\n")] : []),
  ].join("\n\n");
}

function card(handoff: RelayStatus, terminal: Terminal, detailed: boolean): string {
  const { id, title, state, failure, holder, reasons, turn, items, exceptions } = handoff;
  const standing = holder ? `${state}, held by ${shortActor(holder)}` : state;
  const heading = `${terminal.paint("bold", oneLine(id))}  ${oneLine(title)}  [${failure ? `${terminal.paint("red", failure)}; ` : ""}${standing}]`;
  const shown = detailed ? reasons : reasons.slice(0, MOST_REASONS);
  const details = columns([
    ...items.map(({ name, state }) => ["item", name, state]),
    ...exceptions.map(({ request, allow, state, signed }) => [
      "exception",
      oneLine(allow),
      `${state}${state === "waiting" || signed ? "" : ", unsigned"} (${request})`,
    ]),
  ]);
  const lines = [
    ...shown.map((reason) => (detailed ? oneLine(reason) : fitWidth(oneLine(reason), Math.max(200, terminal.width)))),
    ...(shown.length < reasons.length ? [`and ${reasons.length - shown.length} more`] : []),
    ...(detailed ? details : []),
    ...(turn ? [`${terminal.paint("yellow", "next:")} ${whoIs(turn)}: ${turn.does}`] : []),
    ...(turn?.commands ?? []).map((command) => `  ${terminal.paint("cyan", oneLine(command))}`),
  ];
  return [heading, ...lines.map((line) => `  ${line}`)].join("\n");
}
