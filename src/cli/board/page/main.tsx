// The board in the browser. Text from the repository reaches the page only as text nodes, through Preact.
import { type JSX, render } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Board, BoardSection } from "../model.ts";
import { Age, NothingWaits } from "./age.tsx";
import { useLive } from "./live.ts";
import { SectionOf } from "./parts/text.tsx";
import { Place, usePlace } from "./place.ts";
import { Beans } from "./sections/beans.tsx";
import { Needs } from "./sections/needs.tsx";
import { Relays } from "./sections/relays.tsx";
import { Reviews } from "./sections/reviews.tsx";
import { Runs } from "./sections/runs.tsx";
import { Unfinished } from "./sections/unfinished.tsx";
import { Work } from "./sections/work.tsx";
import { restoreTheme, switchTheme } from "./theme.ts";

function Page({ first }: { first: Board }): JSX.Element {
  const live = useLive(first);
  const place = usePlace();
  const { records, loops } = live.board;
  const { rows: beans, faults } = live.board.beans;
  const { needs = [], unfinished = [], relays = [], reviews = [], runs = [], warnings = [] } = records ?? {};
  const sectionOf = useMemo(() => indexSections(live.board), [live.board]);
  useEffect(() => {
    document.title = `${needs.length > 0 ? `(${needs.length}) ` : ""}${records ? `${records.repo} · ` : ""}Baton`;
  });
  const jobs = loops.flatMap((loop) => loop.jobs);
  const otherRuns = runs.filter(({ isUnderWay, bean }) => isUnderWay && !jobs.some(({ id }) => id === bean));
  const sections = [
    {
      id: "needs",
      name: "Needs a person",
      count: needs.length,
      content: needs.length > 0 ? <Needs needs={needs} relays={relays} /> : <NothingWaits live={live} />,
    },
    loops.length + otherRuns.length > 0 && {
      id: "work",
      name: "At work",
      count: jobs.length + otherRuns.length,
      content: <Work loops={loops} runs={otherRuns} />,
    },
    unfinished.length > 0 && {
      id: "unfinished",
      name: "Left unfinished",
      count: unfinished.length,
      content: <Unfinished cards={unfinished} />,
    },
    { id: "relays", name: "Relays", count: relays.length, content: <Relays relays={relays} reviews={reviews} /> },
    { id: "reviews", name: "Reviews", count: reviews.length, content: <Reviews reviews={reviews} /> },
    { id: "runs", name: "Runs", count: runs.length, content: <Runs runs={runs} /> },
    { id: "beans", name: "Beans", count: beans.length, content: <Beans beans={beans} records={records} /> },
  ].filter((section) => section !== false);
  const alerts = [...(live.problem ? [`This page is no longer current: ${live.problem}`] : []), ...warnings];
  return (
    <Place.Provider value={place}>
      <SectionOf.Provider value={sectionOf}>
        <header>
          <h1>
            Baton <span>{records?.repo}</span>
          </h1>
          <Age live={live} />
          <button type="button" onClick={switchTheme} aria-label="Switch between light and dark">
            ◐
          </button>
        </header>
        <nav aria-label="Sections">
          {sections.map(({ id, name, count }) => (
            <a key={id} href={`#${id}`}>
              {name}
              <span class={id === "needs" && count > 0 ? "count urgent" : "count"}>{count.toLocaleString("en")}</span>
            </a>
          ))}
        </nav>
        <main>
          <div role="status">
            {[...alerts, ...faults.slice(0, 10)].map((line) => (
              <p key={line} class="warning">
                {line}
              </p>
            ))}
          </div>
          {sections.map(({ id, name, content }) => (
            <section key={id} id={id} aria-labelledby={`${id}-heading`}>
              <h2 id={`${id}-heading`}>{name}</h2>
              {content}
            </section>
          ))}
        </main>
        <footer>The board only reads.{records?.viewer && ` Its commands are for ${records.viewer}.`}</footer>
      </SectionOf.Provider>
    </Place.Provider>
  );
}

/** An id that is both a bean's and a relay's leads to the bean, which links to its relay. */
function indexSections({ records, beans }: Board): (id: string) => BoardSection | undefined {
  const lists = [
    ["relay", records?.relays],
    ["review", records?.reviews],
    ["run", records?.runs],
    ["bean", beans.rows],
  ] as const;
  let index: Map<string, BoardSection> | undefined;
  return (wanted) => {
    if (index === undefined) {
      index = new Map();
      for (const [section, cards = []] of lists) for (const { id } of cards) index.set(id, section);
    }
    return index.get(wanted);
  };
}

restoreTheme();
const root = document.getElementById("board");
if (root) render(<Page first={JSON.parse(document.getElementById("data")?.textContent ?? "")} />, root);
