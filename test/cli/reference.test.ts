import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REFERENCE_PATH, referencePage } from "../../scripts/reference.ts";
import { HIDDEN_ENTRIES } from "../../src/cli/registry.ts";
import { PROJECT } from "../kit/sandbox.ts";

const page = readFileSync(REFERENCE_PATH, "utf8");

test("the command reference says what the declarations do", async () => {
  expect(page, "docs/commands.md is stale: run `npm run reference`").toBe(await referencePage());
});

test("every file under commands/ has its section in the reference, or is hidden", () => {
  const files = [...new Bun.Glob("**/*.ts").scanSync(join(PROJECT, "src/cli/commands"))];
  const names = files.map((path) => path.replace(/\.ts$/, "").replaceAll("/", " "));
  const sections = [...page.matchAll(/^### (.*)$/gm)].map(([, name]) => name);
  expect([...sections, ...HIDDEN_ENTRIES.map(({ name }) => name)].sort()).toEqual(names.sort());
});
