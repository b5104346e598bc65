export * from "./blocks.ts";
export * from "./fences.ts";
export * from "./parser.ts";
export * from "./sections.ts";
