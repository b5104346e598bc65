import { type Bean, blockedIds, fileFaults, findStore, readyBeans, sortBeans, splitFileName, statusOf } from "#beans";
import { type Context, silent } from "#system";
import { loadBeans } from "#tasks";
import type { BeanRow, BeanStage, BeanTable } from "./model.ts";

export async function loadBeanTable(context: Context): Promise<BeanTable> {
  const store = findStore(context);
  if (store === undefined) return { rows: [], faults: [] };
  const files = await loadBeans(silent(context), store, { bodies: true });
  const [ready, blocked] = [readyBeans(files), blockedIds(files)];
  function stageOf(bean: Bean): BeanStage | undefined {
    const status = statusOf(bean);
    if (status === "completed") return "done";
    if (status === "scrapped") return status;
    if (ready.has(bean)) return "ready";
    return blocked.has(bean.id) ? "blocked" : undefined;
  }
  const rows = sortBeans(files.beans).map((bean): BeanRow => {
    const { id, path, standing, document } = bean;
    const { title, status, type, priority, tags, parent, blocked_by, blocking } = document.fields;
    return {
      id,
      title,
      slug: splitFileName(path.slice(path.lastIndexOf("/") + 1)).slug,
      status: standing?.label ?? status,
      type,
      priority,
      tags,
      body: document.body,
      stage: stageOf(bean),
      parent: parent || undefined,
      blockedBy: blocked_by.length > 0 ? blocked_by : undefined,
      blocking: blocking.length > 0 ? blocking : undefined,
    };
  });
  return { rows, faults: fileFaults(store, files).map(({ message }) => message) };
}
