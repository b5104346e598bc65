import { shortActor } from "#identity";
import type { LogLine } from "#relay/acts";
import { columns, oneLine } from "#system";
import type { Terminal } from "./terminal.ts";

/** Signatures get a column only where the project uses keys, or one of them is valid or invalid. */
export function logText(events: readonly LogLine[], terminal: Terminal, { usesKeys }: { usesKeys: boolean }): string {
  const showsAll = usesKeys || events.some(({ verification }) => verification === "valid");
  const labels = events.map(({ verification }) => (showsAll || verification === "invalid" ? verification : ""));
  const heads = columns(
    events.map(({ at, actor, role }, index) => [
      at,
      shortActor(actor),
      role ?? "-",
      ...(labels.some(Boolean) ? [labels[index] ?? ""] : []),
      "|",
    ]),
  );
  return events
    .map(
      (event, index) =>
        `${terminal.paint("dim", heads[index]?.slice(0, -1) ?? "")}${warningLabel(event, terminal)}${event.line}`,
    )
    .join("\n");
}

/** Puts each of `others` before the first later line of the channel, whose own order is not that of the clocks. */
export function interleave(channel: readonly LogLine[], others: readonly LogLine[]): LogLine[] {
  const places = Map.groupBy(others, ({ at }) => channel.findIndex((line) => Date.parse(line.at) > Date.parse(at)));
  return [...channel.flatMap((line, index) => [...(places.get(index) ?? []), line]), ...(places.get(-1) ?? [])];
}

function warningLabel({ type, disregarded, provisional }: LogLine, terminal: Terminal): string {
  if (provisional) return terminal.paint("yellow", "[not delivered] ");
  if (disregarded === null || type === "comment.talk") return "";
  return terminal.paint("red", `[does not count: ${oneLine(disregarded)}] `);
}
