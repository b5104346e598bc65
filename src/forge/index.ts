export * from "./comment.ts";
export * from "./forge.ts";
export * from "./thread.ts";
