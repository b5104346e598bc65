import type { Command } from "./command.ts";

export interface Entry {
  /** The path of its file under `commands/`, with a space for a slash. */
  name: string;
  aliases?: readonly string[];
  load(): Promise<{ default: Command }>;
}

/** Every command, under its heading in help. A command's code is loaded only when it runs. */
export const GROUPS: Readonly<Record<string, readonly Entry[]>> = {
  Beans: [
    // beans
  ],
  Coordinator: [
    // coordinator
  ],
  Other: [{ name: "version", load: () => import("./commands/version.ts") }],
};

export const ENTRIES: readonly Entry[] = Object.values(GROUPS).flat();
