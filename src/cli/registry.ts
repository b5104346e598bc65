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
    { name: "delete", aliases: ["rm"], load: () => import("./commands/delete.ts") },
    { name: "archive", load: () => import("./commands/archive.ts") },
    { name: "roadmap", load: () => import("./commands/roadmap.ts") },
    { name: "prime", load: () => import("./commands/prime.ts") },
    { name: "check", load: () => import("./commands/check.ts") },
  ],
  Coordinator: [
    { name: "assign", load: () => import("./commands/assign.ts") },
    { name: "sentence", load: () => import("./commands/sentence.ts") },
    { name: "note", load: () => import("./commands/note.ts") },
  ],
  Executor: [
    { name: "claim", load: () => import("./commands/claim.ts") },
    { name: "inputs", load: () => import("./commands/inputs.ts") },
    { name: "report", load: () => import("./commands/report.ts") },
    { name: "progress", load: () => import("./commands/progress.ts") },
    { name: "ready", load: () => import("./commands/ready.ts") },
  ],
  Verifier: [{ name: "verify", load: () => import("./commands/verify.ts") }],
  Anyone: [
    { name: "log", load: () => import("./commands/log.ts") },
    { name: "sync", load: () => import("./commands/sync.ts") },
  ],
  Keys: [
    { name: "key init", load: () => import("./commands/key/init.ts") },
    { name: "key enroll", load: () => import("./commands/key/enroll.ts") },
  ],
  Other: [{ name: "version", load: () => import("./commands/version.ts") }],
};

export const ENTRIES: readonly Entry[] = Object.values(GROUPS).flat();
