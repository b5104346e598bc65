import { afterAll, setDefaultTimeout } from "bun:test";
import { removeSandboxes } from "./sandbox.ts";

setDefaultTimeout(180_000);
afterAll(removeSandboxes);
