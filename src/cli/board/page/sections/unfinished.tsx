import type { JSX } from "preact";
import type { UnfinishedCard } from "../../model.ts";
import { Paged } from "../parts/cards.tsx";
import { Copy } from "../parts/commands.tsx";
import { IdLink, Text } from "../parts/text.tsx";

export function Unfinished({ cards }: { cards: readonly UnfinishedCard[] }): JSX.Element {
  return (
    <div class="needs">
      <Paged
        groups={[{ items: cards }]}
        show={({ bean, heading, text, command, takesClaim }) => (
          <article key={command} class="card panel">
            <h3>
              <IdLink id={bean} /> <Text of={heading} />
            </h3>
            <p class="plain">
              <Text of={text} />
            </p>
            {takesClaim && (
              <p class="next">Give this to whoever takes over. The clone that runs it becomes the executor's.</p>
            )}
            <Copy text={command} />
          </article>
        )}
      />
    </div>
  );
}
