import { lstatSync, mkdirSync } from "node:fs";
import { join, posix } from "node:path";
import { BatonError, keepOwnError, renamePath, unlessMissing } from "#system";
import { checkNotConflicted } from "../file/edit.ts";
import { isClosed } from "../file/fields.ts";
import {
  type Bean,
  displayPath,
  duplicateIdError,
  findBean,
  readAllBeans,
  type Store,
  withStoreLock,
} from "../store.ts";
import type { ChangeGuard } from "./update.ts";

const ARCHIVE = "archive";

export interface ArchiveResult {
  archived: string[];
  /** One error for each bean that was not moved. The others are moved all the same. */
  refusals: BatonError[];
}

export interface ArchiveOptions {
  guard: ChangeGuard;
  /** The beans whose relays are closed while their files are still open. */
  lagging: readonly Bean[];
}

/** Moves the named beans, or with none named every closed one, into the archive. Their bytes stay as they are. */
export function archiveBeans(
  store: Store,
  inputs: readonly string[],
  { guard, lagging }: ArchiveOptions,
): Promise<ArchiveResult> {
  return withStoreLock(store, async () => {
    const { beans, unreadable } = readAllBeans(store);
    const byId = Map.groupBy([...beans, ...unreadable], ({ id }) => id);
    const chosen =
      inputs.length > 0
        ? inputs.map((input) => findBean(store, input))
        : beans.filter(({ document }) => isClosed(document.fields.status));
    const result: ArchiveResult = { archived: [], refusals: [] };
    for (const { message, hint } of inputs.length > 0 ? [] : lagging.map(laggingError))
      store.context.progress.warn(`${message}; ${hint}`);
    const unarchived = chosen.filter(({ path }) => !path.startsWith(`${ARCHIVE}/`));
    for (const bean of new Map(unarchived.map((each) => [each.id, each])).values()) {
      try {
        const sameId = byId.get(bean.id) ?? [];
        if (sameId.length > 1) throw duplicateIdError(store, bean.id, sameId);
        if (lagging.some(({ id }) => id === bean.id)) throw laggingError(bean);
        await guard(bean, undefined);
        moveToArchive(store, bean);
        result.archived.push(bean.id);
      } catch (error) {
        result.refusals.push(keepOwnError(error));
      }
    }
    return result;
  });
}

function laggingError({ id }: Bean): BatonError {
  return new BatonError("VALIDATION_ERROR", `${id} is closed, but its file here does not say so yet`, {
    hint: `\`baton check ${id}\` says how to bring the file up to date`,
  });
}

function moveToArchive(store: Store, { id, path, document }: Bean): void {
  checkNotConflicted(document);
  if (!isClosed(document.fields.status)) {
    throw new BatonError("VALIDATION_ERROR", `${id} is neither completed nor scrapped`, {
      hint: `close it first, with \`baton update ${id} -s completed\``,
    });
  }
  const target = `${ARCHIVE}/${posix.basename(path)}`;
  const status = (each: string) => unlessMissing(() => lstatSync(join(store.root, each)));
  const obstacle = [
    status(path)?.isSymbolicLink() && `${displayPath(store, path)} is a link, which would break if it moved`,
    status(ARCHIVE)?.isDirectory() === false && `${displayPath(store, ARCHIVE)} is not a folder`,
    status(target) !== undefined && `${displayPath(store, target)} already exists`,
  ].find(Boolean);
  if (obstacle) throw new BatonError("FILE_ERROR", `cannot archive ${id}: ${obstacle}`, { hint: "move it by hand" });
  mkdirSync(join(store.root, ARCHIVE), { recursive: true });
  renamePath(join(store.root, path), join(store.root, target));
}
