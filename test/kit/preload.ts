import { afterAll } from "bun:test";
import { stopGitea } from "./gitea.ts";
import { stopGitHubs } from "./github.ts";
import { removeSandboxes } from "./sandbox.ts";

afterAll(removeSandboxes);
afterAll(stopGitea);
afterAll(stopGitHubs);
