import { expect, test } from "bun:test";
import { violations } from "../../scripts/imports.ts";

test.each([
  ["ledger/read.ts", 'import { post } from "../relay/post.ts";', "ledger may not import relay"],
  ["relay/pins/copy.ts", 'import type { Terminal } from "../../cli/terminal.ts";', "relay may not import cli"],
  ["beans/store.ts", 'await import("../relay/guard.ts");', "beans may not import relay"],
  ["system/files.ts", 'export * from "../git/run.ts";', "system may not import git"],
  ["relay/claim.ts", 'import "../review/state.ts";', "relay may not import review"],
  ["utils/text.ts", "", "utils is in no layer"],
  ["relay/claim.ts", "process.exit(3);", "only main.ts exits"],
  ["cli/dispatch.ts", "process.exit(3);", "only main.ts exits"],
  ["relay/claim.ts", 'console.log("claimed");', "neither prints"],
  ["git/run.ts", "process.stderr.write(text);", "neither prints"],
  ["identity/keys.ts", "const home = process.env.HOME;", "nor reads the environment"],
])("%s may not have `%s`", (path, source, complaint) => {
  expect(violations(path, source)).toEqual([expect.stringContaining(complaint)]);
});

test.each([
  ["relay/pins/copy.ts", 'import { git } from "../../git/run.ts"; import { post } from "../post.ts";'],
  ["ledger/draft.ts", 'import { signAs } from "../identity/signer.ts";'],
  ["relay/record.ts", 'import text from "../../templates/evidence.md";'],
  ["cli/streams.ts", "process.stdout.columns;"],
  ["main.ts", "process.exit(0);"],
])("%s may have `%s`", (path, source) => {
  expect(violations(path, source)).toEqual([]);
});
