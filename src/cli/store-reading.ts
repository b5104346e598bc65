import { fileFaults } from "../beans/faults.ts";
import { readAllBeans, type Store, type StoreContents } from "../beans/store.ts";
import type { Context } from "../system/context.ts";
import { oneLine } from "../system/text.ts";

/** The whole store, with a warning for each file that is at fault. */
export function readAndWarn(store: Store, context: Context): StoreContents {
  const contents = readAllBeans(store);
  for (const { message, hint } of fileFaults(store, contents)) context.progress.warn(oneLine(`${message}; ${hint}`));
  return contents;
}
