import { expect, test } from "bun:test";
import { violations } from "../../scripts/imports.ts";

const INDEXES = {
  "git/index.ts": 'export * from "./run.ts";',
  "relay/acts/index.ts": 'export * from "./guard.ts";',
};

const check = (files) => violations(new Map(Object.entries({ ...INDEXES, ...files })));

test.each([
  ["ledger/read.ts", 'import { post } from "#relay/store";', "ledger may not import relay/store"],
  ["relay/inputs/copy.ts", 'import type { Terminal } from "../../cli/text/terminal.ts";', "may not import cli"],
  ["beans/store.ts", 'await import("../relay/acts/guard.ts");', "beans may not import relay/acts"],
  ["system/files.ts", 'export * from "#git";', "system may not import git"],
  ["relay/acts/claim.ts", 'import "#review";', "relay/acts may not import review"],
  ["runs/start.ts", 'import { needs } from "#tasks";', "runs may not import tasks"],
  ["relay/rules/state.ts", 'import { loadRelay } from "#relay/store";', "relay/rules may not import relay/store"],
  ["relay/store/load.ts", 'import type { X } from "#relay/acts";', "relay/store may not import relay/acts"],
  ["ledger/read.ts", 'import { git } from "../git/run.ts";', "import git/run.ts through #git"],
  ["tasks/guard.ts", 'await import("../relay/acts/unpushed.ts");', "is private to relay/acts"],
  ["utils/text.ts", "", "utils is in no layer"],
  ["relay/loose.ts", "", "relay/loose.ts is in no layer"],
  ["relay/acts/claim.ts", "process.exit(3);", "only main.ts exits"],
  ["cli/dispatch.ts", "process.exit(3);", "only main.ts exits"],
  ["relay/acts/claim.ts", 'console.log("claimed");', "neither prints"],
  ["git/run.ts", "process.stderr.write(text);", "neither prints"],
  ["identity/keys.ts", "const home = process.env.HOME;", "nor reads the environment"],
  ["runs/log.ts", 'join(repository.commonDirectory, "baton/runs");', "only git/state-files.ts"],
])("%s may not have `%s`", (path, source, complaint) => {
  expect(check({ [path]: source })).toEqual([expect.stringContaining(complaint)]);
});

test.each([
  ["relay/inputs/copy.ts", 'import { git } from "#git"; import { post } from "#relay/store";'],
  ["relay/store/write/post.ts", 'import { loadRelay } from "../load.ts";'],
  ["ledger/create.ts", 'import { signAs } from "#identity";'],
  ["tasks/guard.ts", 'await import("../relay/acts/guard.ts");'],
  ["relay/store/record.ts", 'import text from "../../../templates/evidence.md";'],
  ["cli/board/page/markdown.tsx", 'import { git } from "../../../git/run.ts";'],
  ["cli/streams.ts", "process.stdout.columns;"],
  ["main.ts", "process.exit(0);"],
])("%s may have `%s`", (path, source) => {
  expect(check({ [path]: source })).toEqual([]);
});

test("a cycle is found, even one through a type and a lazy import", () => {
  const files = {
    "runs/a.ts": 'import { b } from "./b.ts";',
    "runs/b.ts": 'import type { C } from "./c.ts";',
    "runs/c.ts": 'await import("./a.ts");',
  };
  expect(check(files)).toEqual(["a cycle: runs/a.ts > runs/b.ts > runs/c.ts > runs/a.ts"]);
});

test("a type's name is declared once, and importing it is no declaration", () => {
  const files = { "runs/a.ts": "export interface State {}", "review/b.ts": "import {\n  type State,\n} from 'x';" };
  expect(check(files)).toEqual([]);
  expect(check({ ...files, "forms/c.ts": "type State<T> = T[];" })).toEqual([
    "the type State is declared in runs/a.ts and forms/c.ts",
  ]);
});

test("a folder with too many loose files is named", () => {
  const filesIn = (folder) => Object.fromEntries(Array.from({ length: 17 }, (_, at) => [`${folder}/${at}.ts`, ""]));
  expect(check(filesIn("runs"))).toEqual([expect.stringContaining("runs/ has 17 loose files")]);
  expect(check(filesIn("cli/commands"))).toEqual([]);
});
