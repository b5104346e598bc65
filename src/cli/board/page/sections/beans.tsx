import { Fragment, type JSX } from "preact";
import { useContext, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { compileTerms } from "../../../../beans/query/terms.ts";
import type { BeanRow, BoardRecords } from "../../model.ts";
import { Cards, Paged } from "../parts/cards.tsx";
import { Badge } from "../parts/labels.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { IdLink } from "../parts/text.tsx";
import { cardAnchor, Place } from "../place.ts";
import { type BeanFamily, familyOf, progressOf, standingOf } from "./family.ts";
import { EpicGraph } from "./graph.tsx";

const NO_FILTER = { query: "", status: "", tag: "", isReadyOnly: false };

type BeanListFilter = typeof NO_FILTER;

export function Beans({
  beans,
  records,
}: {
  beans: readonly BeanRow[];
  records: BoardRecords | undefined;
}): JSX.Element {
  const { visit } = useContext(Place);
  const [filter, setFilter] = useState(NO_FILTER);
  const family = useMemo(() => familyOf(beans), [beans]);
  const found = useMemo(() => (filter === NO_FILTER ? beans : select(beans, filter)), [beans, filter]);
  useEffect(() => {
    // A link to a bean that the filter hides would lead nowhere.
    const isTarget = ({ id }: BeanRow): boolean => cardAnchor("bean", id) === visit.anchor;
    if (!visit.isDone && visit.anchor.startsWith("bean-") && !found.some(isTarget) && beans.some(isTarget))
      setFilter(NO_FILTER);
  }, [visit, found, beans]);
  if (beans.length === 0)
    return (
      <p class="empty">
        This checkout has no beans. <code>baton create</code> makes one.
      </p>
    );
  return (
    <>
      <Filter beans={beans} filter={filter} count={found.length} onChange={setFilter} />
      <Cards
        groups={[{ items: found }]}
        section="bean"
        keyOf={({ id, slug }) => `${id} ${slug}`}
        title={(bean) => bean.title}
        head={(bean) => <Head bean={bean} family={family} />}
        body={(bean) => <Body bean={bean} family={family} records={records} />}
      />
    </>
  );
}

function select(beans: readonly BeanRow[], { query, status, tag, isReadyOnly }: BeanListFilter): BeanRow[] {
  const matches = compileTerms<BeanRow>(query, {
    id: (bean) => bean.id,
    title: (bean) => bean.title,
    body: (bean) => bean.body,
    slug: (bean) => bean.slug,
  });
  return beans.filter(
    (bean) =>
      (!isReadyOnly || bean.stage === "ready") &&
      (status === "" || bean.status === status) &&
      (tag === "" || bean.tags.includes(tag)) &&
      matches(bean),
  );
}

function Filter(props: {
  beans: readonly BeanRow[];
  filter: BeanListFilter;
  count: number;
  onChange(filter: BeanListFilter): void;
}): JSX.Element {
  const { beans, filter, count, onChange } = props;
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent): void {
      if (event.key !== "/" || event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      input.current?.focus();
    }
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);
  const choices = useMemo(
    () => ({
      status: [...new Set(beans.map(({ status }) => status))].filter(Boolean),
      tag: [...new Set(beans.flatMap(({ tags }) => tags))].sort(),
    }),
    [beans],
  );
  return (
    <search>
      <input
        ref={input}
        type="search"
        aria-label="Search beans"
        placeholder='Search ( / ): words, "a phrase", -word, title:word'
        value={filter.query}
        onInput={(event) => onChange({ ...filter, query: event.currentTarget.value })}
      />
      {(["status", "tag"] as const).map(
        (name) =>
          choices[name].length > 0 && (
            <select
              key={name}
              aria-label={`Filter by ${name}`}
              value={filter[name]}
              onChange={(event) => onChange({ ...filter, [name]: event.currentTarget.value })}
            >
              <option value="">Any {name}</option>
              {choices[name].map((each) => (
                <option key={each}>{each}</option>
              ))}
            </select>
          ),
      )}
      <label>
        <input
          type="checkbox"
          checked={filter.isReadyOnly}
          onChange={(event) => onChange({ ...filter, isReadyOnly: event.currentTarget.checked })}
        />
        Ready to start
      </label>
      <output>{count.toLocaleString("en")} found</output>
    </search>
  );
}

function Head({ bean, family }: { bean: BeanRow; family: BeanFamily }): JSX.Element {
  const { id, type, tags, priority, status } = bean;
  const standing = standingOf(bean);
  const { done, total } = progressOf(family, id);
  return (
    <>
      {total > 0 && (
        <span class="aside progress">
          <progress value={done} max={total} aria-hidden="true" /> {done} of {total} done
        </span>
      )}
      <span class="aside">{[type, ...tags.map((tag) => `#${tag}`)].join(" ")}</span>
      {priority && priority !== "normal" && <Badge of={priority} />}
      {standing && <Badge of={standing} />}
      {status && status !== "todo" && status !== standing && <Badge of={status} />}
    </>
  );
}

function Body(props: { bean: BeanRow; family: BeanFamily; records: BoardRecords | undefined }): JSX.Element {
  const { bean, family, records } = props;
  const { id, parent, body } = bean;
  const linked = (ids: readonly string[]): LinkedCard[] =>
    ids.map((each) => {
      const other = family.find(each);
      return { id: each, title: other?.title ?? "is not in this store", state: other ? standingOf(other) : "" };
    });
  const { relays = [], reviews = [], runs = [] } = records ?? {};
  const rows: Record<string, readonly LinkedCard[]> = {
    Parent: linked(parent ? [parent] : []),
    "Blocked by": linked(family.blockers(id)),
    Blocks: linked(family.blocks(id)),
    Children: linked(family.children(id)),
    Relay: relays.filter((relay) => relay.id === id),
    Reviews: reviews.flatMap((review) => (review.beans.includes(id) ? { ...review, title: review.summary } : [])),
    Runs: runs.filter((run) => run.bean === id),
  };
  return (
    <>
      <dl class="links">
        {Object.entries(rows).flatMap(([label, items]) =>
          items.length === 0 ? (
            []
          ) : (
            <Fragment key={label}>
              <dt>{label}</dt>
              <dd>
                <Paged
                  groups={[{ items, page: 12 }]}
                  show={(item) => (
                    <div key={item.id}>
                      <IdLink id={item.id} section={label === "Relay" ? "relay" : undefined} /> {item.title}{" "}
                      {item.state && <Badge of={item.state} />}
                    </div>
                  )}
                />
              </dd>
            </Fragment>
          ),
        )}
      </dl>
      {family.children(id).length > 0 && <EpicGraph epic={bean} family={family} />}
      {body.trim() ? <Markdown text={body} /> : <p class="empty">This bean has no body.</p>}
    </>
  );
}

interface LinkedCard {
  id: string;
  title: string;
  state: string;
}
