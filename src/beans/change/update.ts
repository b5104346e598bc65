import { BatonError, type Context } from "#system";
import { type BodyChange, changeBody } from "../file/body.ts";
import { type BeanDocument, readDocument } from "../file/document.ts";
import { checkNotConflicted, editDocument } from "../file/edit.ts";
import { computeEtag } from "../file/etag.ts";
import { type BeanFields, checkChoice } from "../file/fields.ts";
import { candidateIds } from "../file/name.ts";
import { checkNoBlockingCycle, type LinkSource, resolveBlocks, resolveParent } from "../links.ts";
import { type Bean, findBean, type Store, saveBean, withStoreLock } from "../store.ts";

/** An item that is in both lists ends up removed. */
export interface ListChange {
  add?: string[];
  remove?: string[];
}

/** Links may be ids without the prefix. An empty `priority`, `order` or `parent` clears the field. */
export interface BeanUpdate
  extends Partial<Pick<BeanFields, "title" | "status" | "type" | "priority" | "order" | "parent">> {
  /** The bean to change, with or without its prefix. */
  id: string;
  /** An array replaces the whole list. */
  tags?: ListChange | string[];
  blocking?: ListChange;
  blockedBy?: ListChange;
  body?: BodyChange;
  ifMatch?: string;
}

/**
 * Runs under the store's lock before a write, and throws to refuse it. `after` is undefined for a deletion or an
 * archiving.
 */
export type ChangeGuard = (before: Bean, after: BeanDocument | undefined) => Promise<void>;

export interface UpdateOptions extends Pick<Context, "now">, Partial<Pick<LinkSource, "elsewhere">> {
  guard?: ChangeGuard;
}

export function updateBean(
  store: Store,
  update: BeanUpdate,
  { now, guard, elsewhere = [] }: UpdateOptions,
): Promise<Bean> {
  return withStoreLock(store, async () => {
    const before = findBean(store, update.id);
    const { rerun } = store.context;
    const request = JSON.stringify(update);
    if (rerun.recall(request).includes(computeEtag(before.bytes))) return before;
    checkNotConflicted(before.document);
    checkEtag(store, before, update.ifMatch);
    const source = { store, id: before.id, errorCode: "VALIDATION_ERROR", elsewhere };
    const fields = changedFields(source, before.document.fields, update);
    const body = changeBody(before.document.body, update.body ?? {});
    const bytes = editDocument(before.document, { fields, body }, now());
    const document = readDocument(bytes, before.document.name);
    await guard?.(before, document);
    rerun.note(request, computeEtag(bytes));
    saveBean(store, { path: before.path, bytes });
    return { id: before.id, path: before.path, bytes, document };
  });
}

function checkEtag(store: Store, bean: Bean, expected: string | undefined): void {
  const command = `\`baton show ${bean.id} --etag-only\``;
  if (expected === undefined) {
    if (!store.requireIfMatch) return;
    throw new BatonError("CONFLICT", "this store requires an etag for every update (beans.require_if_match)", {
      hint: `add --if-match with the output of ${command}`,
    });
  }
  const etag = computeEtag(bean.bytes);
  if (etag === expected) return;
  throw new BatonError("CONFLICT", `etag mismatch: ${bean.id} has ${etag}, not "${expected}"`, {
    hint: `read the bean again, as it has changed; ${command} gives its etag`,
  });
}

function changedFields(source: LinkSource, current: BeanFields, update: BeanUpdate): Partial<BeanFields> {
  const { title, status, type, priority, order, parent, tags } = update;
  checkChoice("status", status);
  checkChoice("type", type);
  checkChoice("priority", priority || undefined);
  return {
    title,
    status,
    type,
    priority,
    order,
    parent: parent && resolveParent(source, parent, type ?? current.type),
    tags: Array.isArray(tags) ? [...new Set(tags)] : changeList(current.tags, tags),
    ...changedBlocks(source, current, update),
  };
}

function changedBlocks(source: LinkSource, current: BeanFields, update: BeanUpdate): Partial<BeanFields> {
  const toAdd = resolveBlocks(source, { blocking: update.blocking?.add, blocked_by: update.blockedBy?.add });
  function change(key: "blocking" | "blocked_by", inputs: readonly string[] = []): string[] | undefined {
    // These are matched against the list and not the store, so that a link to a deleted bean can be removed.
    const listed = [...current[key], ...toAdd[key]];
    const { prefix } = source.store;
    const remove = inputs.flatMap((input) => candidateIds(input, prefix).find((id) => listed.includes(id)) ?? []);
    return changeList(current[key], { add: toAdd[key], remove });
  }
  const blocking = change("blocking", update.blocking?.remove);
  const blocked_by = change("blocked_by", update.blockedBy?.remove);
  const added = {
    blocking: blocking?.filter((id) => !current.blocking.includes(id)) ?? [],
    blocked_by: blocked_by?.filter((id) => !current.blocked_by.includes(id)) ?? [],
  };
  const all = { blocking: blocking ?? current.blocking, blocked_by: blocked_by ?? current.blocked_by };
  checkNoBlockingCycle(source, added, all);
  return { blocking, blocked_by };
}

/** Undefined where nothing changes, so that the list stays as it was written. */
function changeList(current: readonly string[], { add = [], remove = [] }: ListChange = {}): string[] | undefined {
  const added = [...new Set(add)].filter((item) => !current.includes(item));
  const items = [...current, ...added].filter((item) => !remove.includes(item));
  return Bun.deepEquals(items, current) ? undefined : items;
}
