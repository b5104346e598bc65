// Every command that the project prints for a reader goes through the real parser.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Lexer, walkTokens } from "marked";
import { GLOBAL_ARGS, HELP_ARGS } from "../../src/cli/args/globals.ts";
import { readValues, splitArguments } from "../../src/cli/args/parser/parse.ts";
import { splitShellWords } from "../../src/cli/completion/words.ts";
import { ENTRIES } from "../../src/cli/registry.ts";
import { route } from "../../src/cli/route.ts";
import { PROJECT } from "../kit/sandbox.ts";

const PAGES = ["README.md", "CONTRIBUTING.md", ...new Bun.Glob("{docs,templates}/**/*.md").scanSync(PROJECT)];
/** From `baton` to the end of its command: a quoted part may hold anything, and the rest no shell operator. */
const COMMAND = /(?:^|[;&|(]|\bdo)\s*baton ((?:"[^"]*"|'[^']*'|(?!\d?>| #)[^\n;&|)<])*)/gm;

function commandsIn(code) {
  return [...code.replace(/\\\n|\{\{[#/].*?}}/g, " ").matchAll(COMMAND)].map(([, line]) => line.trim());
}

/** A block of code must be complete. A mention in prose may leave arguments out, and stand in for values. */
async function faultIn(line, { complete }) {
  try {
    const { entry, name, rest } = route(splitShellWords(line));
    const args = { ...GLOBAL_ARGS, ...((await entry?.load())?.default.args ?? HELP_ARGS) };
    const optional = Object.fromEntries(Object.entries(args).map(([key, each]) => [key, { ...each, required: false }]));
    if (complete) readValues(splitArguments(rest, args, name), args, name);
    else splitArguments(rest, optional, name);
    return complete && entry === undefined ? `baton ${line}: it names no command` : [];
  } catch (error) {
    return !complete && /needs a value$|"COMMAND"/.test(error.message) ? [] : `baton ${line}: ${error.message}`;
  }
}

async function check(markdown) {
  const found = [];
  void walkTokens(Lexer.lex(markdown), ({ type, text, lang }) => {
    if (type === "code" || type === "codespan")
      found.push(...commandsIn(text).map((line) => faultIn(line, { complete: lang === "sh" })));
  });
  return { count: found.length, faults: (await Promise.all(found)).flat() };
}

test("every command in the README, the docs, the skills and the other templates parses", async () => {
  const checked = await Promise.all(PAGES.map((page) => check(readFileSync(join(PROJECT, page), "utf8"))));
  expect(checked.flatMap(({ faults }, index) => faults.map((fault) => `${PAGES[index]}: ${fault}`))).toEqual([]);
  expect(checked.reduce((sum, { count }) => sum + count, 0)).toBeGreaterThan(200);
});

test("every example in a command's help parses, and so does every command that its text mentions", async () => {
  for (const { name, load } of ENTRIES) {
    const { meta, details = "", args, examples } = (await load()).default;
    const prose = [meta.description, details, ...Object.values(args).map(({ description }) => description)];
    const { count, faults } = await check([...prose, ["```sh", ...examples, "```"].join("\n")].join("\n\n"));
    expect(faults, name).toEqual([]);
    expect(count, name).toBeGreaterThanOrEqual(examples.length);
  }
});

test("that check finds a wrong name, flag, value and operand", async () => {
  const page =
    "Run `baton clame x` or `baton list --redy`.\n\n```sh\ngit pull && baton wait k3x9 --timeout soon\nbaton gate\n```";
  expect((await check(page)).faults).toHaveLength(4);
});

test("every command has an example of itself", async () => {
  for (const { name, load } of ENTRIES) {
    const names = (await load()).default.examples.flatMap(commandsIn).map((line) => route(splitShellWords(line)).name);
    expect(names).toContain(name);
  }
});
