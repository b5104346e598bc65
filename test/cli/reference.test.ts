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

test("every file under commands/ has its line in the reference, or is hidden", () => {
  const files = [...new Bun.Glob("**/*.ts").scanSync(join(PROJECT, "src/cli/commands"))];
  const names = files.map((path) => path.replace(/\.ts$/, "").replaceAll("/", " "));
  const listed = [...page.matchAll(/^- `baton((?: [a-z-]+)+)/gm)].map(([, name]) => name.trim());
  expect([...listed, ...HIDDEN_ENTRIES.map(({ name }) => name)].sort()).toEqual(names.sort());
});
