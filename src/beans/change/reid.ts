import { join, posix } from "node:path";
import { code } from "#markdown";
import { BatonError, type Context, renamePath } from "#system";
import { changeBody } from "../file/body.ts";
import { editDocument } from "../file/edit.ts";
import { decodeWithLf, encodeLike } from "../file/encoding.ts";
import { beanFileName } from "../file/name.ts";
import { takenIdChecker } from "../folder.ts";
import { generateId } from "../id.ts";
import { type Bean, displayPath, readAllBeans, type Store, saveBean, withStoreLock } from "../store.ts";

export interface ReidResult {
  id: string;
  path: string;
  original: { id: string; path: string };
}

export interface ReidOptions extends Pick<Context, "now" | "random"> {
  /** Tags to remove from the duplicate, because only the original should have them. */
  dropTags: readonly string[];
  /** Throws if the duplicate must not be changed. */
  guard(duplicate: Bean): Promise<void>;
}

/** Gives the file at `path` in the store a new id and scraps it, with a pointer to the bean that keeps the old one. */
export function reidentify(store: Store, path: string, options: ReidOptions): Promise<ReidResult> {
  return withStoreLock(store, async () => {
    const { beans, unreadable } = readAllBeans(store);
    const bean = beans.find((each) => each.path === path);
    if (bean === undefined) {
      const file = unreadable.find((each) => each.path === path);
      if (file !== undefined) throw file.error;
      throw new BatonError("NOT_FOUND", `there is no bean at ${posix.normalize(displayPath(store, path))}`, {
        hint: "give the path of the duplicate's file; if it is on the remote, switch to its branch and pull first",
      });
    }
    const original = [...beans, ...unreadable].find((each) => each.id === bean.id && each !== bean);
    if (original === undefined) {
      throw new BatonError("NOT_A_DUPLICATE", `no other file here has the id ${bean.id}`, {
        hint: `pull, if the other is on the remote; \`baton update ${bean.id} -s scrapped\` scraps a stray bean that has an id of its own`,
      });
    }
    await options.guard(bean);
    const { fields, body } = bean.document;
    const { rerun } = store.context;
    const isTaken = takenIdChecker(store.root);
    const id =
      rerun.recall(path).find((each) => !isTaken(each)) ??
      generateId({ prefix: store.prefix, length: store.idLength }, isTaken, options.random);
    rerun.note(path, id);
    const pointer = `Scrapped as a duplicate: this file had the id ${code(bean.id)}, which belongs to ${code(original.path)}.`;
    const tags = fields.tags.filter((tag) => !options.dropTags.includes(tag));
    const edit = {
      fields: { status: "scrapped", ...(tags.length < fields.tags.length && { tags }) },
      body: body.includes(pointer) ? body : changeBody(body, { append: pointer }),
    };
    const edited = editDocument(bean.document, edit, options.now());
    const idComment = new RegExp(`^# ${RegExp.escape(bean.id)}$`, "m");
    const text = decodeWithLf(edited).replace(idComment, () => `# ${id}`);
    const moved = posix.join(posix.dirname(path), beanFileName(id, fields.title));
    // The file is renamed last: if this is interrupted it is still a duplicate, and the command can be run again.
    saveBean(store, { path, bytes: encodeLike(edited, text) });
    renamePath(join(store.root, path), join(store.root, moved));
    return { id, path: moved, original: { id: original.id, path: original.path } };
  });
}
