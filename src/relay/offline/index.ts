export * from "./branch/find.ts";
export * from "./bundle/apply.ts";
export * from "./bundle/create.ts";
export * from "./sync.ts";
