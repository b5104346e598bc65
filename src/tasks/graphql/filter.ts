import { type Bean, candidateIds, filterBeans, type StoreGraph, sortBeans } from "#beans";

type ListCondition = "status" | "type" | "priority" | "tags";
type LinkKind = "Parent" | "Blocking" | "BlockedBy";
type FlagCondition =
  `${"has" | "no"}${LinkKind}` | `is${"" | "Explicitly" | "Implicitly"}Blocked` | "excludeImplicitTerminal";

/** The schema's `BeanFilter`. */
export type FilterInput = Partial<
  Record<ListCondition | `exclude${Capitalize<ListCondition>}`, string[]> &
    Record<"search" | `${Uncapitalize<LinkKind>}Id`, string> &
    Record<FlagCondition, boolean>
>;

/** Those of `beans` that meet the filter, in the order of `list`. The conditions that `list` has are its own. */
export function selectBeans(
  beans: readonly Bean[],
  filter: FilterInput,
  { graph, prefix }: { graph: StoreGraph; prefix: string },
): Bean[] {
  if (beans.length === 0) return [];
  const values = (anyOf: string[] = [], noneOf: string[] = []) => ({ anyOf, noneOf });
  const includes = (ids: readonly string[], input: string) =>
    candidateIds(input, prefix).some((id) => ids.includes(id));
  function meetsTheRest(bean: Bean): boolean {
    const { parent, blocking, blocked_by } = bean.document.fields;
    return (
      (!filter.blockingId || includes(blocking, filter.blockingId)) &&
      (!filter.blockedById || includes(blocked_by, filter.blockedById)) &&
      (!filter.hasBlockedBy || blocked_by.length > 0) &&
      (!filter.noBlockedBy || blocked_by.length === 0) &&
      (filter.isBlocked === undefined || filter.isBlocked === graph.blocked.has(bean.id)) &&
      (!filter.isExplicitlyBlocked || graph.directlyBlocked.has(bean.id)) &&
      (!filter.isImplicitlyBlocked || graph.blocked.has(parent)) &&
      (!filter.excludeImplicitTerminal || graph.closedAncestorOf(bean) === undefined)
    );
  }
  const { search, hasParent, noParent, hasBlocking, noBlocking } = filter;
  const asInList = {
    status: values(filter.status, filter.excludeStatus),
    type: values(filter.type, filter.excludeType),
    priority: values(filter.priority, filter.excludePriority),
    tags: values(filter.tags, filter.excludeTags),
    parent: filter.parentId ? candidateIds(filter.parentId, prefix) : undefined,
    ...{ search, hasParent, noParent, hasBlocking, noBlocking },
  };
  return sortBeans(filterBeans({ beans: beans.filter(meetsTheRest), unreadable: [] }, asInList));
}
