import { Fragment, type JSX } from "preact";
import type { ProofCard, RelayCard, ReviewCard } from "../../model.ts";
import { Cards } from "../parts/cards.tsx";
import { Checks } from "../parts/checks.tsx";
import { Copy } from "../parts/commands.tsx";
import { Diff } from "../parts/diff.tsx";
import { Badge, Byline, Empty } from "../parts/labels.tsx";
import { Markdown, Prose } from "../parts/markdown.tsx";
import { IdLink, Sentence, Text } from "../parts/text.tsx";

const LANDING = "waiting to land";
const ENDED = ["closed", "cancelled"];
const GROUPS = ["escalated", "returned", LANDING, "ready-to-close", "claimed", "assigned", ...ENDED];

export function Relays(props: { relays: readonly RelayCard[]; reviews: readonly ReviewCard[] }): JSX.Element {
  const { relays, reviews } = props;
  if (relays.length === 0) return <Empty text="No bean has been handed over." command="baton assign" />;
  return (
    <Cards
      groups={GROUPS.map((name) => ({
        name,
        items: relays.filter(({ state, waitsToLand }) => (waitsToLand ? LANDING : state) === name),
        page: ENDED.includes(name) ? 5 : 25,
      }))}
      section="relay"
      title={(relay) => relay.title}
      head={({ state, holder, failure, needsDecision, proof, waitsToLand, target }) => (
        <>
          {holder && <span class="aside">{waitsToLand ? `by ${holder}, into ${target}` : `held by ${holder}`}</span>}
          {failure && <Badge of={failure} />}
          {needsDecision && <Badge of="needs-decision" />}
          {proof && <Badge of={proof.verdict} />}
          <Badge of={state} />
        </>
      )}
      body={(relay) => <Body relay={relay} reviews={reviews.filter(({ beans }) => beans.includes(relay.id))} />}
    />
  );
}

function Body({ relay, reviews }: { relay: RelayCard; reviews: readonly ReviewCard[] }): JSX.Element {
  const { id, branch, target, next, sentence, task, contract, proof, measures, diff, evidence, timeline } = relay;
  return (
    <>
      {next && (
        <p class="next">
          <Sentence of={[`Next: ${next.text}`, ...next.reasons].join("\n")} />
        </p>
      )}
      {sentence && <Copy label="To hand it to an agent, say:" text={sentence} />}
      <div class="columns">
        <div>
          <h4>Task</h4>
          <div class="task">{task ? <Markdown text={task} /> : <p class="empty">Its text is not on this page.</p>}</div>
          <p class="aside">
            The bean <IdLink id={id} /> is worked on <code>{branch}</code>
            {target && (
              <>
                , and lands on <code>{target}</code>
              </>
            )}
            .
            {reviews.map((review) => (
              <Fragment key={review.id}>
                {" "}
                Review: <IdLink id={review.id} /> ({review.state}).
              </Fragment>
            ))}
          </p>
          {proof && <ProofView {...proof} />}
          <h4>Evidence</h4>
          {evidence.length === 0 && <p class="empty">There is none yet.</p>}
          {measures.map((line) => (
            <p key={line}>{line}</p>
          ))}
          {evidence.map((each, index) => (
            <div key={evidence.length - index} class="note">
              <b>{each.heading}</b> at <code>{each.commits.join(", ")}</code>
              <Byline {...each} />
              {each.message && <Markdown text={each.message} />}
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
                {each.remark && <Badge of="stopped">{each.remark}</Badge>}
                <Prose {...each.line} />
              </li>
            ))}
          </ol>
          <h4>Contract</h4>
          <dl>
            {contract.map(([label, values]) => (
              <Fragment key={label}>
                <dt>{label}</dt>
                <dd>{label === "Claim due" ? <Text of={values.join()} /> : values.join("\n")}</dd>
              </Fragment>
            ))}
          </dl>
        </div>
      </div>
      {diff && <h4>{diff.heading}</h4>}
      {diff && <Diff diff={diff} />}
    </>
  );
}

function ProofView({ verdict, summary, tests }: ProofCard): JSX.Element {
  return (
    <div class="proof">
      <h4>Proof</h4>
      <p>
        <Badge of={verdict} /> {summary}
      </p>
      {tests.map(([heading, names]) => (
        <Fragment key={heading}>
          <p class="aside">{heading}:</p>
          <pre>{names.join("\n")}</pre>
        </Fragment>
      ))}
    </div>
  );
}
