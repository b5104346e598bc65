import { join } from "node:path";
import { removePath } from "#system";
import { checkNotConflicted } from "../file/edit.ts";
import { candidateIds } from "../file/name.ts";
import { type Bean, findBean, lookUpBean, readAllBeans, type Store, saveBean, withStoreLock } from "../store.ts";
import { listLinks, mapLinks } from "./relink.ts";
import type { ChangeGuard } from "./update.ts";

export interface DeletionPlan {
  beans: Bean[];
  /** The other beans that link to them, as they are before the deletion. */
  linking: Bean[];
}

export function planDeletion(store: Store, inputs: readonly string[]): DeletionPlan {
  const found = inputs.flatMap((input) => {
    // An interrupted run of the same command may have deleted this bean already.
    const noted = store.context.rerun.recall(input);
    return noted.length > 0 && lookUpBean(store, noted) === undefined ? [] : findBean(store, input);
  });
  const beans = new Map(found.map((bean) => [bean.id, bean]));
  for (const { document } of beans.values()) checkNotConflicted(document);
  const linking = readAllBeans(store).beans.filter(
    (bean) => !beans.has(bean.id) && listLinks(bean).some(({ target }) => beans.has(target)),
  );
  return { beans: [...beans.values()], linking };
}

/**
 * Nothing is written until every check has passed. Links are removed before files, so an interrupted run can be
 * repeated.
 */
export function deleteBeans(store: Store, inputs: readonly string[], guard: ChangeGuard): Promise<DeletionPlan> {
  return withStoreLock(store, async () => {
    const plan = planDeletion(store, inputs);
    for (const bean of plan.beans) await guard(bean, undefined);
    const unlinked = [];
    for (const bean of plan.linking) {
      const edited = mapLinks(bean, (target) => (plan.beans.some(({ id }) => id === target) ? undefined : target));
      await guard(bean, edited.document);
      unlinked.push(edited);
    }
    for (const input of inputs)
      for (const { id } of plan.beans)
        if (candidateIds(input, store.prefix).includes(id)) store.context.rerun.note(input, id);
    for (const bean of unlinked) saveBean(store, bean);
    for (const { path } of plan.beans) removePath(join(store.root, path));
    return plan;
  });
}
