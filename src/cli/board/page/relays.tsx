import { type ComponentChildren, Fragment, type JSX } from "preact";
import type { RelayCard } from "../model.ts";
import { Badge, Byline, Cards, Checks, Copy, cardAnchor, Empty } from "./parts.tsx";

const STATES = ["escalated", "returned", "verified", "ready-to-close", "claimed", "assigned", "closed", "cancelled"];

export function Relays({ relays }: { relays: readonly RelayCard[] }): ComponentChildren {
  if (relays.length === 0) return <Empty text="No bean has been handed over." command="baton assign" />;
  const groups = STATES.map((state) => ({ state, own: relays.filter((relay) => relay.state === state) }));
  return groups
    .filter(({ own }) => own.length > 0)
    .map(({ state, own }) => (
      <Fragment key={state}>
        <h3 class="group">
          {state} <span class="count">{own.length}</span>
        </h3>
        <Cards
          of={own}
          section="relay"
          page={state === "closed" || state === "cancelled" ? 5 : 25}
          title={(relay) => relay.title}
          head={({ holder, failure, needsDecision }) => (
            <>
              {holder && <span class="aside">held by {holder}</span>}
              {failure && <Badge of={failure} />}
              {needsDecision && <Badge of="needs-decision" />}
              <Badge of={state} />
            </>
          )}
          body={(relay) => <Body {...relay} />}
        />
      </Fragment>
    ));
}

function Body({ id, sentence, contract, evidence, timeline }: RelayCard): JSX.Element {
  return (
    <>
      <Copy text={sentence} />
      <div class="columns">
        <div>
          <h4>Contract</h4>
          <dl>
            {contract.map(([label, values]) => (
              <Fragment key={label}>
                <dt>{label}</dt>
                <dd>{values.join("\n")}</dd>
              </Fragment>
            ))}
          </dl>
          <p>
            <a href={`#${cardAnchor("bean", id)}`}>The bean, as this checkout has it</a>
          </p>
          <h4>Evidence</h4>
          {evidence.length === 0 && <p class="empty">There is none yet.</p>}
          {evidence.map((each, index) => (
            <div key={index} class="note">
              <b>{each.heading}</b> at <code>{each.commits.join(", ")}</code>
              <Byline {...each} />
              {each.message && <p>{each.message}</p>}
              <Checks checks={each.results} />
            </div>
          ))}
        </div>
        <div>
          <h4>Timeline</h4>
          <ol class="timeline">
            {timeline.map((each, index) => (
              <li key={index}>
                <Byline {...each} />
                {each.remark && <Badge of="stopped">{each.remark}</Badge>} {each.line}
              </li>
            ))}
          </ol>
        </div>
      </div>
    </>
  );
}
