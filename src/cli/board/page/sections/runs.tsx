import type { JSX } from "preact";
import type { RunCard } from "../../model.ts";
import { Cards } from "../parts/cards.tsx";
import { Badge, Empty } from "../parts/labels.tsx";
import { Markdown } from "../parts/markdown.tsx";

export function Runs({ runs }: { runs: readonly RunCard[] }): JSX.Element {
  if (runs.length === 0) return <Empty text="No run has been started." command="baton run start" />;
  return (
    <Cards
      groups={[{ items: runs, page: 10 }]}
      section="run"
      title={(run) => run.title}
      head={({ state, stateText }) => <Badge of={state}>{stateText}</Badge>}
      body={({ waitsFor, attempts, document }) => (
        <>
          {waitsFor && <p class="next">Next: {waitsFor}</p>}
          {attempts.length > 0 && <Plot attempts={attempts} />}
          <Markdown text={document} />
        </>
      )}
    />
  );
}

const WIDTH = 420;
const LEFT = 8;
const TOP = 34;
const FLOOR = 130;
const WIDEST_BAR = 44;
/** Narrower bars have no room for a number. */
const LABELLED = 20;

function Plot({ attempts }: Pick<RunCard, "attempts">): JSX.Element {
  const most = Math.max(1, ...attempts.map(({ failing }) => failing ?? 0));
  const step = Math.min(WIDEST_BAR, (WIDTH - 2 * LEFT) / attempts.length);
  const description = attempts.map(({ failing, outcome }) => failing ?? outcome).join(", ");
  return (
    <figure class="plot">
      <svg viewBox={`0 0 ${WIDTH} 150`} role="img" aria-label={`Failing tests by attempt: ${description}`}>
        {attempts.map(({ number, step: name, outcome, failing, approach }, index) => {
          const unmeasured = outcome === "unchecked" ? 2 : FLOOR - TOP;
          const height = failing === null ? unmeasured : Math.max(2, (failing / most) * (FLOOR - TOP));
          const x = LEFT + index * step;
          const middle = LEFT + (index + 0.45) * step;
          const isFirst = attempts[index - 1]?.step !== name;
          const room = attempts.filter((each) => each.step === name).length * step;
          return (
            <g key={number}>
              <title>{`${number}. ${approach}: ${failing ? `${failing} failing` : outcome}`}</title>
              {isFirst && <line x1={x - 1} x2={x - 1} y1={2} y2={FLOOR} />}
              {isFirst && room >= LABELLED && (
                <text x={x + 3} y={11} class="step">
                  {name.slice(0, Math.floor(room / 7))}
                </text>
              )}
              <rect
                class={failing === null ? "unread" : outcome}
                x={x + 0.1 * step}
                y={FLOOR - height}
                width={0.7 * step}
                height={height}
              />
              {step >= LABELLED && (
                <text x={middle} y={FLOOR - height - 4}>
                  {failing ?? "–"}
                </text>
              )}
              {(step >= LABELLED || number % Math.ceil(attempts.length / 10) === 0) && (
                <text x={middle} y={FLOOR + 14} class="axis">
                  {number}
                </text>
              )}
            </g>
          );
        })}
      </svg>
      <figcaption>
        Failing tests by attempt; the tallest is {most}.
        {attempts.some(({ failing }) => failing === null) && " A grey bar is a check that named no tests."}
      </figcaption>
    </figure>
  );
}
