export * from "./checkout.ts";
export * from "./run.ts";
export * from "./timeout.ts";
