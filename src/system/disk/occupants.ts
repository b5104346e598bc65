// Baton's own long-lived children. On Windows, the folder that one works in cannot be removed until it has ended.
import { isInside } from "./files.ts";

const occupants = new Set<{ folder: string; leave(): Promise<void> }>();

/** `leave` is called before `folder` is removed, unless the returned function has been called by then. */
export function occupyFolder(folder: string, leave: () => Promise<void>): () => void {
  const occupant = { folder, leave };
  occupants.add(occupant);
  return () => void occupants.delete(occupant);
}

export async function vacateFolder(folder: string): Promise<void> {
  await Promise.all([...occupants].filter((each) => isInside(folder, each.folder)).map((each) => each.leave()));
}
