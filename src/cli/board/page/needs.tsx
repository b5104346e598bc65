import type { JSX } from "preact";
import type { NeedCard } from "../model.ts";
import { Badge, Copy, cardAnchor, Paged } from "./parts.tsx";

const NAMES: Partial<Record<NeedCard["kind"], string>> = {
  exception: "exception request",
  question: "operative question",
};

export function Needs({ needs }: { needs: readonly NeedCard[] }): JSX.Element {
  if (needs.length === 0) return <p class="empty">Nothing waits for a person.</p>;
  return (
    <div class="needs">
      <Paged
        of={needs}
        show={({ kind, about, title, lines, next, commands }) => (
          <article key={`${about.id} ${commands[0]?.command}`} class="card need">
            <h3>
              <Badge of={kind}>{NAMES[kind] ?? kind}</Badge>{" "}
              <a class="id" href={`#${cardAnchor(about.section, about.id)}`}>
                {about.id}
              </a>{" "}
              {title}
            </h3>
            {lines.map((line) => (
              <p key={line}>{line}</p>
            ))}
            <p class="next">Next: {next}</p>
            {commands.map(({ label, command }) => (
              <Copy key={command} text={command} label={label} />
            ))}
          </article>
        )}
      />
    </div>
  );
}
