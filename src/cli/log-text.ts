import { shortActor } from "../identity/actor-id.ts";
import type { LogLine } from "../relay/log.ts";
import { columns, oneLine } from "../system/text.ts";
import type { Terminal } from "./terminal.ts";

export function logText(events: readonly LogLine[], terminal: Terminal): string {
  const heads = columns(
    events.map(({ at, actor, role, verification }) => [at, shortActor(actor), role ?? "-", verification, "|"]),
  );
  return events
    .map(({ type, line, disregarded, provisional }, index) => {
      const warning = provisional
        ? terminal.paint("yellow", "[not delivered] ")
        : disregarded === null || type === "comment.talk"
          ? ""
          : terminal.paint("red", `[does not count: ${oneLine(disregarded)}] `);
      return `${terminal.paint("dim", heads[index]?.slice(0, -1) ?? "")}${warning}${line}`;
    })
    .join("\n");
}
