import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { BeanRow } from "../model.ts";
import { Markdown } from "./markdown.tsx";
import { Badge, Cards, useHash } from "./parts.tsx";

export function Beans({ beans }: { beans: readonly BeanRow[] }): JSX.Element {
  const hash = useHash();
  const [query, setQuery] = useState("");
  const [status, setStatus] = useState("");
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === input.current || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      input.current?.focus();
    });
  }, []);
  useEffect(() => {
    if (!hash.startsWith("bean-")) return;
    setQuery("");
    setStatus("");
  }, [hash]);
  const found = useMemo(
    () => search(beans, query).filter((bean) => status === "" || bean.status === status),
    [beans, query, status],
  );
  if (beans.length === 0)
    return (
      <p class="empty">
        This checkout has no beans. <code>baton create</code> makes one.
      </p>
    );
  return (
    <>
      <search>
        <input
          ref={input}
          type="search"
          aria-label="Search beans"
          placeholder="Search beans ( / )"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
        <select aria-label="Status" value={status} onChange={(event) => setStatus(event.currentTarget.value)}>
          <option value="">Any status</option>
          {[...new Set(beans.map((bean) => bean.status))].filter(Boolean).map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
        <output>{found.length.toLocaleString("en")} found</output>
      </search>
      <Cards
        of={found}
        section="bean"
        keyOf={({ id, title }) => `${id} ${title}`}
        title={(bean) => bean.title}
        head={(bean) => (
          <>
            <span class="aside">{[bean.type, ...bean.tags.map((tag) => `#${tag}`)].join(" ")}</span>
            {bean.priority !== "normal" && <Badge of={bean.priority} />}
            {bean.status && <Badge of={bean.status} />}
          </>
        )}
        body={(bean) => <Markdown text={bean.body.trim() || "This bean has no body."} />}
      />
    </>
  );
}

/** The beans that have every word or quoted phrase, in any case. Matches in the id, title or tags come first. */
function search(beans: readonly BeanRow[], query: string): readonly BeanRow[] {
  const terms = [...query.matchAll(/"([^"]+)"?|\S+/g)].map(
    ([word, phrase]) => new RegExp((phrase ?? word).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i"),
  );
  if (terms.length === 0) return beans;
  const inHead: BeanRow[] = [];
  const inBody: BeanRow[] = [];
  for (const bean of beans) {
    const head = `${bean.id} ${bean.title} ${bean.type} #${bean.tags.join(" #")}`;
    const missing = terms.filter((term) => !term.test(head));
    if (missing.every((term) => term.test(bean.body))) (missing.length === 0 ? inHead : inBody).push(bean);
  }
  return [...inHead, ...inBody];
}
