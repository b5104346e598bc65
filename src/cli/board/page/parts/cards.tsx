// Long lists, and the cards that open.
import type { ComponentChildren, JSX } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { BoardSection } from "../../model.ts";
import { cardAnchor, Place } from "../place.ts";

const PAGE = 50;

export interface ItemGroup<T> {
  name?: string;
  items: readonly T[];
  /** How many to show at first. */
  page?: number;
}

/**
 * Shows each group's first items, any that `isWanted` picks out, and a button for more. All are siblings, so an item
 * that moves to another group keeps its element.
 */
export function Paged<T>(props: {
  groups: readonly ItemGroup<T>[];
  show(item: T): JSX.Element;
  isWanted?(item: T): boolean;
}): ComponentChildren {
  const { groups, show, isWanted } = props;
  const [counts, setCounts] = useState<Record<string, number>>({});
  const beforeMore = useRef<Element[]>([]);
  useLayoutEffect(() => focusFirstNew(beforeMore.current.splice(0)));
  return groups.flatMap(({ name = "", items, page = PAGE }) => {
    const count = counts[name] ?? page;
    const shown = items.filter((item, index) => index < count || isWanted?.(item));
    function showMore(button: Element): void {
      beforeMore.current = [...(button.parentElement?.children ?? [])];
      setCounts({ ...counts, [name]: count + 4 * PAGE });
    }
    const heading = (
      <h3 key={`group ${name}`} class="group">
        {name} <span class="count">{items.length}</span>
      </h3>
    );
    const more = (
      <button key={`more ${name}`} type="button" class="more" onClick={(event) => showMore(event.currentTarget)}>
        Show more ({(items.length - shown.length).toLocaleString("en")} left)
      </button>
    );
    return [
      ...(name && items.length > 0 ? [heading] : []),
      ...shown.map(show),
      ...(shown.length < items.length ? [more] : []),
    ];
  });
}

/** The button has gone, or is now far below, so the reader goes on from the first item that it added. */
function focusFirstNew(earlier: readonly Element[]): void {
  const added = [...(earlier[0]?.parentElement?.children ?? [])].find((each) => !earlier.includes(each));
  const target = added?.querySelector("summary, a") ?? added;
  if (!(target instanceof HTMLElement)) return;
  if (target === added) target.tabIndex = -1;
  target.focus();
}

interface CardsProps<T> {
  groups: readonly ItemGroup<T>[];
  section: BoardSection;
  keyOf?(item: T): string;
  title(item: T): string;
  /** What follows the id and the title. */
  head(item: T): ComponentChildren;
  body(item: T): ComponentChildren;
}

/** A card for each of the first items, and for each that is open. */
export function Cards<T extends { id: string }>(props: CardsProps<T>): JSX.Element {
  const { open } = useContext(Place);
  const { groups, section, keyOf = ({ id }) => id } = props;
  return (
    <Paged
      groups={groups}
      isWanted={({ id }) => open.size > 0 && open.has(cardAnchor(section, id))}
      show={(item) => <Card key={keyOf(item)} {...props} item={item} />}
    />
  );
}

/** The body is made only while the card is open. */
function Card<T extends { id: string }>({
  item,
  section,
  title,
  head,
  body,
}: CardsProps<T> & { item: T }): JSX.Element {
  const { open, visit, toggle } = useContext(Place);
  const anchor = cardAnchor(section, item.id);
  const summary = useRef<HTMLElement>(null);
  useEffect(() => {
    if (visit.anchor !== anchor || visit.isDone) return;
    visit.isDone = true;
    summary.current?.scrollIntoView();
    summary.current?.focus();
  }, [visit, anchor]);
  const isOpen = open.has(anchor);
  return (
    <details class="card" id={anchor} open={isOpen}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a button, and Enter clicks it */}
      <summary
        ref={summary}
        onClick={(event) => {
          event.preventDefault();
          toggle(anchor);
        }}
      >
        <span class="id">{item.id}</span>
        <span class="title">{title(item)}</span>
        <span class="head">{head(item)}</span>
      </summary>
      {isOpen && <div class="body">{body(item)}</div>}
    </details>
  );
}
