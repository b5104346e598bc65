export * from "./checkout.ts";
export * from "./run.ts";
