// An epic as a picture: each bean is to the left of those that wait for it.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { BeanRow } from "../../model.ts";
import { toneOf } from "../parts/labels.tsx";
import { cardAnchor } from "../place.ts";
import { type BeanFamily, descendants, standingOf } from "./family.ts";

/** More take seconds to lay out, and cannot be taken in. */
const MAX_BEANS = 100;
const BOX = { width: 216, height: 44 };
const MAX_CHARACTERS = 28;

interface EpicPicture {
  width: number;
  height: number;
  boxes: { bean: BeanRow; x: number; y: number; isOutside: boolean }[];
  arrows: { kind: string; path: string }[];
}

export function EpicGraph({ epic, family }: { epic: BeanRow; family: BeanFamily }): JSX.Element {
  const { picture, leftOut } = useMemo(() => {
    const all = descendants(family, epic.id);
    const open = all.filter(({ stage }) => stage !== "done" && stage !== "scrapped");
    const drawn = all.length > MAX_BEANS ? open.slice(0, MAX_BEANS) : all;
    return { picture: layOut([epic, ...drawn], family), leftOut: all.length - drawn.length };
  }, [epic, family]);
  const { width, height, boxes, arrows } = picture;
  return (
    <figure class="graph">
      <div>
        <svg width={width} height={height} aria-label={`The order of the beans under ${epic.id}`}>
          {arrows.map(({ kind, path }, index) => (
            <path key={index} class={kind} d={path} />
          ))}
          {boxes.map(({ bean, x, y, isOutside }) => (
            <a key={bean.id} href={`#${cardAnchor("bean", bean.id)}`} class={toneOf(standingOf(bean))}>
              <title>{bean.title}</title>
              <rect x={x} y={y} {...BOX} rx={6} class={bean.stage} />
              <text x={x + 9} y={y + 18}>
                {shorten(bean.title)}
              </text>
              <text x={x + 9} y={y + 35} class="standing">
                {`${bean.stage === "done" ? "✓ " : ""}${standingOf(bean)} · ${isOutside ? "outside" : bean.id.slice(-14)}`}
              </text>
            </a>
          ))}
        </svg>
      </div>
      <figcaption>
        An arrow leads from a bean to one that it blocks, and a dotted line to its parent.
        {leftOut > 0 && ` ${leftOut} more are left out, the finished ones first.`}
      </figcaption>
    </figure>
  );
}

function shorten(title: string): string {
  const characters = [...title];
  return characters.length > MAX_CHARACTERS ? `${characters.slice(0, MAX_CHARACTERS - 1).join("")}…` : title;
}

/** Open blockers from outside the epic are drawn too, since they hold it up. */
function layOut(members: readonly BeanRow[], family: BeanFamily): EpicPicture {
  const inside = new Set(members.map(({ id }) => id));
  const outside = [...new Set(members.flatMap(({ id }) => family.blockers(id)))]
    .flatMap((id) => (inside.has(id) ? [] : (family.find(id) ?? [])))
    .filter(({ stage }) => stage !== "done" && stage !== "scrapped");
  const beans = [...members, ...outside.slice(0, MAX_BEANS)];
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", nodesep: 10, ranksep: 44, edgesep: 6, marginx: 4, marginy: 4 });
  const node = (id: string): string => `bean ${id}`;
  for (const { id } of beans) graph.setNode(node(id), { ...BOX });
  for (const { id, parent } of beans) {
    const blocked = family.blocks(id).filter((other) => inside.has(other) && other !== id);
    for (const other of blocked) graph.setEdge(node(id), node(other), { kind: "blocks" });
    // A bean that blocks a sibling reaches its parent through that one.
    const hasPath = blocked.some((other) => other === parent || family.find(other)?.parent === parent);
    if (parent && parent !== id && inside.has(parent) && !hasPath)
      graph.setEdge(node(id), node(parent), { kind: "part" });
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: beans.map((bean) => {
      const { x = 0, y = 0 } = graph.node(node(bean.id));
      return { bean, x: x - BOX.width / 2, y: y - BOX.height / 2, isOutside: !inside.has(bean.id) };
    }),
    arrows: graph.edges().map((edge) => {
      const { kind, points = [] } = graph.edge(edge);
      const [from, to] = [graph.node(edge.v), graph.node(edge.w)];
      // The layout's points alternate between the columns and the spaces between them.
      const gaps = points.slice(1, -1).filter((_, index) => index % 2 === 1);
      return { kind: String(kind), path: arrowPath([from, ...gaps, to], kind === "blocks") };
    }),
  };
}

/** `stops` are the centres of the two boxes, and of the gaps that the layout left in each column between them. */
function arrowPath(stops: readonly { x?: number; y?: number }[], hasHead: boolean): string {
  const direction = Math.sign((stops.at(-1)?.x ?? 0) - (stops[0]?.x ?? 0));
  const half = (direction * BOX.width) / 2;
  const curves = stops.slice(1).map(({ x = 0, y = 0 }, index) => {
    const { x: fromX = 0, y: fromY = 0 } = stops[index] ?? {};
    const middle = (fromX + x) / 2;
    return `${index === 0 ? "M" : "L"}${fromX + half} ${fromY}C${middle} ${fromY} ${middle} ${y} ${x - half} ${y}`;
  });
  const head = `m${-6 * direction} -4l${6 * direction} 4l${-6 * direction} 4`;
  return `${curves.join("")}${hasHead ? head : ""}`;
}
