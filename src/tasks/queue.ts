// What there is to pick up, derived from the view.

import { type Bean, readyBeans, sortBeans, statusOf } from "#beans";
import { ANY, HANDOFF_TAG } from "#relay/contract";
import type { RelayStatus } from "#relay/status";
import type { TaskView } from "./view.ts";

export interface Queue {
  /** `free` and `inProgress` leave out the beans that are handed over, and are sorted as `list` sorts. */
  free: Bean[];
  inProgress: Bean[];
  /** The relays that nobody has claimed, and that the actor may claim now. */
  claimable: RelayStatus[];
}

export function buildQueue(view: TaskView, actor: string | undefined): Queue {
  const notHandedOver = (beans: Bean[]): Bean[] =>
    sortBeans(
      beans.filter(({ document, standing }) => !document.fields.tags.includes(HANDOFF_TAG) && !standing?.isTaken),
    );
  return {
    free: notHandedOver([...readyBeans(view.files)]),
    inProgress: notHandedOver(view.files.beans.filter((bean) => statusOf(bean) === "in-progress")),
    claimable: view.relays.filter(
      ({ state, needsSomeone, failure, executor, blockers }) =>
        state === "assigned" &&
        blockers.length === 0 &&
        (!needsSomeone || failure === "silent") &&
        (executor === ANY || executor === actor),
    ),
  };
}
