export * from "./choose-bean.ts";
export * from "./compose.ts";
export * from "./document.ts";
export * from "./drift.ts";
export * from "./events.ts";
export * from "./load.ts";
export * from "./resume.ts";
export * from "./save.ts";
