import { type Bean, readyBeans } from "#beans";
import type { TaskView } from "./view.ts";

/** The beans that someone could start now. This is apart from `queue.ts` so that `list` loads no workflow's code. */
export function freeBeans({ files, tasks }: TaskView): Bean[] {
  const ready = readyBeans(files);
  return tasks.map(({ bean }) => bean).filter((bean): bean is Bean => bean !== undefined && ready.has(bean));
}
