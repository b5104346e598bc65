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
    { name: "init", load: () => import("./commands/init.ts") },
    { name: "create", aliases: ["new", "c"], load: () => import("./commands/create.ts") },
    { name: "list", aliases: ["ls"], load: () => import("./commands/list.ts") },
    { name: "show", load: () => import("./commands/show.ts") },
    { name: "update", aliases: ["u"], load: () => import("./commands/update.ts") },
  ],
  Coordinator: [
    // coordinator
  ],
  Other: [{ name: "version", load: () => import("./commands/version.ts") }],
};

export const ENTRIES: readonly Entry[] = Object.values(GROUPS).flat();
