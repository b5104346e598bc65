import { afterAll, setDefaultTimeout } from "bun:test";
import { stopGitea } from "./gitea.ts";
import { stopGitHubs } from "./github.ts";
import { removeSandboxes } from "./sandbox.ts";

setDefaultTimeout(180_000);
afterAll(removeSandboxes);
afterAll(stopGitea);
afterAll(stopGitHubs);
