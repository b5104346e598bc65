import type { JSX } from "preact";
import type { NeedCard, RelayCard } from "../../model.ts";
import { Paged } from "../parts/cards.tsx";
import { Commands } from "../parts/commands.tsx";
import { Badge } from "../parts/labels.tsx";
import { IdLink, Sentence } from "../parts/text.tsx";

const NAMES: Partial<Record<string, string>> = { exception: "exception request", question: "operative question" };

export function Needs({ needs, relays }: { needs: readonly NeedCard[]; relays: readonly RelayCard[] }): JSX.Element {
  const relayOf = ({ kind, about }: NeedCard): RelayCard | undefined =>
    kind === "relay" ? relays.find(({ id }) => id === about.id) : undefined;
  return (
    <div class="needs">
      <Paged
        groups={[{ items: needs }]}
        show={(need) => <NeedView key={need.key} need={need} relay={relayOf(need)} />}
      />
    </div>
  );
}

/** `relay` is given where the need's kind says no more than that it is a relay's. */
function NeedView({ need, relay }: { need: NeedCard; relay: RelayCard | undefined }): JSX.Element {
  const { about, title, lines, next, commands } = need;
  const kind = relay ? (relay.failure ?? (relay.waitsToLand ? "waits to land" : relay.state)) : need.kind;
  return (
    <article class="card panel need">
      <h3>
        <Badge of={kind}>{NAMES[kind]}</Badge> <IdLink {...about} /> {title}{" "}
        {relay?.waitsToLand && relay.proof && <Badge of={relay.proof.verdict} />}
      </h3>
      {lines.map((line) => (
        <p key={line} class="plain">
          <Sentence of={line} />
        </p>
      ))}
      <p class="next">
        Next: <Sentence of={next} />
      </p>
      <Commands commands={commands} />
    </article>
  );
}
