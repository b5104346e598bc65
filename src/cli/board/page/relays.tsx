import { Fragment, type JSX } from "preact";
import type { RelayCard } from "../model.ts";
import { Badge, Byline, Cards, Checks, Copy, cardAnchor } from "./parts.tsx";

const STATES = ["escalated", "returned", "ready-to-close", "claimed", "assigned", "closed", "cancelled"];

export function Relays({ relays, hash }: { relays: readonly RelayCard[]; hash: string }): JSX.Element {
  if (relays.length === 0)
    return (
      <p class="empty">
        No bean has been handed over. <code>baton assign</code> does that.
      </p>
    );
  const groups = STATES.map((state) => ({ state, own: relays.filter((relay) => relay.state === state) }));
  return (
    <>
      {groups
        .filter(({ own }) => own.length > 0)
        .map(({ state, own }) => (
          <Fragment key={state}>
            <h3 class="group">
              {state} <span class="count">{own.length}</span>
            </h3>
            <Cards
              of={own}
              section="relay"
              hash={hash}
              page={state === "closed" || state === "cancelled" ? 5 : 25}
              head={(relay) => <Head {...relay} />}
              body={(relay) => <Body {...relay} />}
            />
          </Fragment>
        ))}
    </>
  );
}

function Head({ id, title, state, failure, holder }: RelayCard): JSX.Element {
  return (
    <>
      <span class="id">{id}</span>
      <span class="title">{title}</span>
      {holder && <span class="aside">held by {holder}</span>}
      {failure && <Badge of={failure} />}
      <Badge of={state} />
    </>
  );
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
