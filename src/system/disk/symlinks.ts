// A cloned repository can commit a link to any of the reader's files, and Baton would show or overwrite that file.
import { join } from "node:path";
import { BatonError } from "../error.ts";
import { isInside, realPath } from "./files.ts";

/** Whether `path`, once its links are followed, is outside the working tree at `top`. Its `.git` is outside too. */
export function leadsOut(top: string, path: string): boolean {
  const tree = realPath(top);
  const target = realPath(path);
  return !isInside(tree, target) || isInside(join(tree, ".git").toLowerCase(), target.toLowerCase());
}

export function requireInTree(top: string, path: string, hint: string): void {
  if (leadsOut(top, path))
    throw new BatonError("OUTSIDE_TREE", `${path} leads out of the working tree ${top}`, { hint });
}
