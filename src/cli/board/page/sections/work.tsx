// What agents are doing now: each `baton work` of this clone, and the runs that go on elsewhere.
import type { JSX } from "preact";
import type { LoopCard, RunCard } from "../../model.ts";
import { Badge } from "../parts/labels.tsx";
import { IdLink, Text } from "../parts/text.tsx";
import { ago, span, Time, useNow } from "../parts/time.tsx";

export function Work({ loops, runs }: { loops: readonly LoopCard[]; runs: readonly RunCard[] }): JSX.Element {
  const now = useNow();
  return (
    <>
      {loops.map(({ startedAt, jobs, totals, pause }, index) => (
        <article key={index} class="card panel">
          <h3>
            <code>baton work</code>{" "}
            <span class="aside">
              since <Time at={startedAt} /> ·{" "}
              {[jobs.length > 0 ? `${jobs.length} running` : "waiting for work", ...totals].join(" · ")}
            </span>
          </h3>
          {pause && (
            <p class="warn">
              <Text of={pause} />
            </p>
          )}
          {jobs.map(({ id, title, phase, since, activity }) => (
            <div key={id} class="job">
              <IdLink id={id} /> <span class="title">{title}</span>
              <span class="aside">for {span(now - Date.parse(since))}</span>
              <Badge of="running">{phase}</Badge>
              {activity && <code>{activity}</code>}
            </div>
          ))}
        </article>
      ))}
      {runs.map(({ id, title, actor, heardAt, stateText }) => (
        <article key={id} class="card panel job">
          <IdLink id={id} /> <span class="title">{title}</span>
          <span class="aside">
            {actor}, last heard {ago(now - Date.parse(heardAt))}
          </span>
          <Badge of="running">{stateText}</Badge>
        </article>
      ))}
    </>
  );
}
