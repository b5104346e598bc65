export * from "./audit.ts";
export * from "./baseline.ts";
export * from "./cache.ts";
export * from "./finding.ts";
