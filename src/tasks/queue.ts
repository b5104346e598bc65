// What there is to pick up, derived from the view.

import { type Bean, sortBeans } from "#beans";
import { type Handoff, waitingHandoffs } from "#handoff";
import { ANY, HANDOFF_TAG } from "#relay/contract";
import type { RelayStatus } from "#relay/status";
import { freeBeans } from "./free.ts";
import type { TaskView } from "./view.ts";

export interface Queue {
  /** `free` and `inProgress` leave out the beans that are handed over, and are sorted as `list` sorts. */
  free: Bean[];
  inProgress: Bean[];
  /** The relays that nobody has claimed, and that the actor may claim. */
  claimable: RelayStatus[];
  /** The handoffs that nobody has picked up, newest first. */
  unfinished: Handoff[];
}

export function buildQueue(view: TaskView, actor: string | undefined): Queue {
  const notHandedOver = (beans: Bean[]): Bean[] =>
    sortBeans(beans.filter(({ document }) => !document.fields.tags.includes(HANDOFF_TAG)));
  return {
    free: notHandedOver(freeBeans(view)),
    inProgress: notHandedOver(view.files.beans.filter(({ document }) => document.fields.status === "in-progress")),
    claimable: view.relays.filter(
      ({ state, needsSomeone, failure, executor }) =>
        state === "assigned" && (!needsSomeone || failure === "silent") && (executor === ANY || executor === actor),
    ),
    unfinished: waitingHandoffs(view.handoffs),
  };
}
