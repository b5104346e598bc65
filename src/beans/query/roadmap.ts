import { isClosed, STATUSES, TYPES } from "../file/fields.ts";
import type { Bean } from "../store.ts";
import { beanTimes } from "../times.ts";
import { matchesFilter, type ValueFilter } from "./filter.ts";
import { rank, sortBy } from "./sort.ts";

/** What stands under a milestone, or under none. */
export interface RoadmapGroup {
  epics: { epic: Bean; items: Bean[] }[];
  other: Bean[];
}

export interface Roadmap {
  milestones: ({ milestone: Bean } & RoadmapGroup)[];
  unscheduled: RoadmapGroup | undefined;
}

/** Two levels deep, as in `beans`: a feature stands for its own tasks. A group with nothing to show is left out. */
export function buildRoadmap(beans: readonly Bean[], options: { includeDone: boolean; status: ValueFilter }): Roadmap {
  const children = Map.groupBy(beans, ({ document }) => document.fields.parent);
  const milestones = beans.filter((bean) => typeOf(bean) === "milestone");
  function items(candidates: readonly Bean[] = []): Bean[] {
    const shown = candidates.filter((bean) => options.includeDone || !isClosed(statusOf(bean)));
    return sortBy(shown, (bean) => [rank(TYPES, typeOf(bean)), rank(STATUSES, statusOf(bean))]);
  }
  function group(members: readonly Bean[] = []): RoadmapGroup | undefined {
    const epics = sortBy(
      members.filter((bean) => typeOf(bean) === "epic"),
      ({ document }) => [document.fields.title],
    )
      .map((epic) => ({ epic, items: items(children.get(epic.id)) }))
      .filter((each) => each.items.length > 0);
    const other = items(members.filter((bean) => !["epic", "milestone"].includes(typeOf(bean))));
    return epics.length + other.length > 0 ? { epics, other } : undefined;
  }
  const chosen = milestones.filter((bean) => matchesFilter([statusOf(bean)], options.status));
  const ids = new Set(beans.map(({ id }) => id));
  const scheduled = new Set(milestones.map(({ id }) => id));
  return {
    milestones: sortBy(chosen, (bean) => [
      rank(STATUSES, statusOf(bean)),
      Date.parse(beanTimes(bean).created ?? "") || 0,
    ]).flatMap((milestone) => {
      const found = group(children.get(milestone.id));
      return found === undefined ? [] : { milestone, ...found };
    }),
    unscheduled: group(
      beans.filter((bean) => !(typeOf(bean) === "epic" ? scheduled : ids).has(bean.document.fields.parent)),
    ),
  };
}

function typeOf(bean: Bean): string {
  return bean.document.fields.type;
}

function statusOf(bean: Bean): string {
  return bean.document.fields.status;
}
