import { Fragment, type JSX } from "preact";
import type { ReviewCard } from "../../model.ts";
import { Cards } from "../parts/cards.tsx";
import { Checks } from "../parts/checks.tsx";
import { Diff } from "../parts/diff.tsx";
import { Badge, Byline, Empty } from "../parts/labels.tsx";
import { Notes } from "../parts/notes.tsx";
import { IdLink, Text } from "../parts/text.tsx";

export function Reviews({ reviews }: { reviews: readonly ReviewCard[] }): JSX.Element {
  if (reviews.length === 0) return <Empty text="No change has been captured." command="baton review capture" />;
  return (
    <Cards
      groups={[{ items: reviews, page: 10 }]}
      section="review"
      title={(review) => review.summary}
      head={(review) => (
        <>
          {review.hasUndelivered && <Badge of="not delivered" />}
          <Badge of={gateResult(review)} />
        </>
      )}
      body={(review) => <Body {...review} />}
    />
  );
}

function gateResult({ state, blockers }: ReviewCard): string {
  if (state !== "current") return state;
  return blockers.length > 0 ? "cannot land" : "may land";
}

function Body(review: ReviewCard): JSX.Element {
  const { state, verdict, blockers, capture, beans, notes, checks, diff } = review;
  const paths = new Set(diff.files.map(({ path }) => path));
  return (
    <>
      {state === "current" && (
        <div class={blockers.length > 0 ? "gate bad" : "gate good"}>
          <b>{blockers.length > 0 ? "It cannot land:" : "It may land: its review holds nothing against it."}</b>
          {blockers.map((blocker) => (
            <p key={blocker}>
              <Text of={blocker} />
            </p>
          ))}
        </div>
      )}
      <Byline {...capture} />
      <p class="aside">
        Calls on the whole change: {verdict}.
        {beans.map((bean) => (
          <Fragment key={bean}>
            {" "}
            For <IdLink id={bean} />.
          </Fragment>
        ))}
      </p>
      <Notes notes={notes.filter(({ anchor }) => !anchor || !paths.has(anchor.path))} />
      <Checks checks={checks} />
      <Diff diff={diff} notes={notes} />
    </>
  );
}
