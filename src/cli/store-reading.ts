import { existsSync } from "node:fs";
import { fileFaults } from "../beans/faults.ts";
import { readListing } from "../beans/query/listing.ts";
import type { Store, StoreContents } from "../beans/store.ts";
import type { Context } from "../system/context.ts";
import { oneLine } from "../system/text.ts";

/** The whole store, with a warning for each file that is at fault. */
export function readAndWarn(store: Store, context: Context, { bodies = false } = {}): StoreContents {
  warnIfAbsent(store, context);
  const contents = readListing(store, { bodies });
  for (const { message, hint } of fileFaults(store, contents)) context.progress.warn(oneLine(`${message}; ${hint}`));
  return contents;
}

/** Git keeps no empty folder, so a missing one is no error. It may as well be a mistyped path. */
export function warnIfAbsent({ root, displayRoot: shownRoot, configPath }: Store, context: Context): void {
  if (existsSync(root)) return;
  context.progress.warn(
    `there is no folder ${shownRoot} yet; if the store has beans, correct beans.path in ${configPath}`,
  );
}
