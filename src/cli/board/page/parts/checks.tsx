import type { JSX } from "preact";
import type { CheckRow } from "../../model.ts";
import { Badge } from "./labels.tsx";
import { Prose } from "./markdown.tsx";

export function Checks({ checks }: { checks: readonly CheckRow[] }): JSX.Element {
  return (
    <ul class="checks">
      {checks.map(({ name, status, basis, by, command, summary, output }, index) => (
        <li key={index}>
          {basis === "asserted" ? <span class="badge asserted">said: {status}</span> : <Badge of={status} />}{" "}
          <b>{name}</b> {command && <code>{command}</code>}{" "}
          <span class="aside">
            {basis}
            {by && ` by ${by}`}
            {basis === "asserted" && ", not run by Baton"}
          </span>
          {summary && <Prose {...summary} />}
          {output && (
            <details open={status !== "passed"}>
              <summary>Output</summary>
              <pre>{output}</pre>
            </details>
          )}
        </li>
      ))}
    </ul>
  );
}
