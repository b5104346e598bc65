// The hooks' work where a claim is held, as a chunk of its own. Importing `#tasks` lazily would load all of it.
export { saveUnfinished, stopReminder } from "#tasks";
