import { type ArgumentValues, flag, option } from "./command.ts";
import { filePath, nonBlank } from "./values.ts";

/** Flags that every command takes, before or after its name. */
export const GLOBAL_ARGS = {
  json: flag("Print one JSON document"),
  directory: option("Run as if started in this directory", { value: "DIR", alias: "C", read: filePath }),
  as: option("Who acts: an agent's name, an e-mail address or a full actor id", { value: "ACTOR", read: nonBlank }),
  offline: flag("Touch no network"),
  "beans-path": option("The store's directory", { value: "DIR", read: filePath }),
  config: option("The store's config file, in place of .beans.yml", { value: "FILE", read: filePath }),
  help: flag("Show help", "h"),
};

export type Globals = ArgumentValues<typeof GLOBAL_ARGS>;

/** What `baton help` takes besides, when it names no command. */
export const HELP_ARGS = { all: flag("List every command, and the flags that all of them take") };
