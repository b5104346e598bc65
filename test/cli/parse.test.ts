import { describe, expect, test } from "bun:test";
import { parseArgs } from "citty";
import fc from "fast-check";
import { GLOBAL_ARGS } from "../../src/cli/args/globals.ts";
import { readValues, splitArguments } from "../../src/cli/args/parser/parse.ts";
import { tokenizeAny, tokenizePlain } from "../../src/cli/args/parser/tokenize.ts";
import { splitShellWords } from "../../src/cli/completion/words.ts";
import { ENTRIES, GROUPS } from "../../src/cli/registry.ts";
import { parseCommandLine, route } from "../../src/cli/route.ts";
import { machine } from "../kit/sandbox.ts";

const here = machine();

/** What a command is given for the words that a real shell makes of `line`. */
async function parse(line) {
  const words = (await here.sh(`printf '%s\\0' ${line}`)).split("\0").slice(0, -1);
  const { entry, name, rest } = route(words);
  const args = { ...GLOBAL_ARGS, ...(await entry.load()).default.args };
  return { route: name, ...readValues(splitArguments(rest, args, name), args, name) };
}

describe.concurrent("parsing", () => {
  test.each([
    ['ready k3x9 -m "- one"', { id: "k3x9", message: "- one" }],
    ["ready k3x9 -m -x", { message: "-x" }],
    ["ready k3x9 --message=--json", { message: "--json", json: false }],
    ['ready -m"two words" k3x9', { id: "k3x9", message: "two words" }],
    ["ready k3x9 -m=-h", { message: "-h", help: false }],
    ['note k3x9 "- one" -1 "--force was refused"', { text: ["- one", "-1", "--force was refused"] }],
    ['note k3x9 "-C is ignored"', { text: ["-C is ignored"], directory: undefined }],
    ["note k3x9 -- --json", { text: ["--json"], json: false }],
    ["create A --tag x title --tag=y", { title: ["A", "title"], tag: ["x", "y"] }],
    ["note k3x9 Moved --check 'tests=A=1 make'", { check: [{ name: "tests", value: "A=1 make" }] }],
    ["-C list --json ls", { route: "list", directory: "list", json: true }],
    ["key --as laptop init", { route: "key init", as: "laptop" }],
  ])("reads `%s`", async (line, values) => {
    expect(await parse(line)).toMatchObject(values);
  });

  test.each([
    ["create --tga bug x", "unknown flag --tga", "did you mean --tag?"],
    ["create --prio high", "unknown flag --prio", "did you mean --priority?"],
    ["sync -z", "unknown flag -z", "`baton sync --help`"],
    ["sync --constructor", "unknown flag --constructor", "`baton sync --help`"],
    ["log k3x9 json", 'unexpected argument "json"', "did you mean --json?"],
    ["ready k3x9 -m two words", 'unexpected argument "words"', "in quotes"],
    ["log", "ID is missing", "`baton log --help`"],
    ["ready k3x9 -m", "-m needs a value", "write -m TEXT"],
    ["ready k3x9 -m --json", "-m needs a value, but --json follows it", "--message=--json"],
    ["create x -d -t bug", "-d needs a value, but -t follows it", "=-t"],
    ["create x -d --tag=docs", "-d needs a value, but --tag=docs follows it", "=--tag=docs"],
    ["ready k3x9 -m a -m b", "--message is given twice", "once"],
    ["sync --offline=maybe", "--offline takes no value", "alone"],
    ["report k3x9 stuck x", 'KIND "stuck" is not one of started, done', "`baton report --help`"],
    ["note k3x9 x --check tests", '--check "tests" is not of the form NAME=VALUE', "`baton note --help`"],
    ["asign k3x9", 'unknown command "asign"', "did you mean `baton assign`?"],
    ["key enrol", 'unknown command "key enrol"', "did you mean `baton key enroll`?"],
    ["frobnicate", 'unknown command "frobnicate"', "`baton help --all`"],
  ])("refuses `%s`", async (line, message, hint) => {
    const error = await parse(line).catch((thrown) => thrown);
    expect(error.kind).toBe("usage");
    expect(error.message).toContain(message);
    expect(error.hint).toContain(hint);
  });
});

test.each(ENTRIES)("the strict parser reads the examples of `$name` as citty does", async ({ load }) => {
  const { args: declared, examples } = (await load()).default;
  const args = { ...GLOBAL_ARGS, ...declared };
  const lines = examples.flatMap((example) => [...example.matchAll(/baton ((?:"[^"]*"|'[^']*'|[^|<>)&])*)/g)]);
  expect(lines.length).toBeGreaterThan(0);
  for (const [, line] of lines) await compareParsers(splitShellWords(line.trim()), args);
});

test("the fast path sorts words as the full tokenizer does", async () => {
  const args = { ...GLOBAL_ARGS, ...(await route(["update"]).entry.load()).default.args };
  const word = fc.constantFrom(
    ...["-p", "--title", "--json", "-h", "--tag", "k3x9", "two words", "", "a=b", "=", "-", "--"],
    ...["- one", "-1", "-phigh", "--title=x", "--nope", "-undefined"],
  );
  const lines = fc.sample(fc.array(word, { maxLength: 5 }), { seed: 1, numRuns: 3000 });
  const plain = lines.filter((words) => tokenizePlain(words, args));
  expect(plain.length).toBeGreaterThan(1000);
  expect(plain.map((words) => tokenizePlain(words, args))).toEqual(plain.map((words) => tokenizeAny(words, args)));
});

async function compareParsers(words, args) {
  const { raw } = await parseCommandLine(words);
  // citty takes any `--no-x` for a negation, so it is given such a flag under another name.
  const rename = (text) => text.replace(/^(--)?no-/, "$1without-");
  const renamed = Object.fromEntries(Object.entries(args).map(([key, each]) => [rename(key), each]));
  const citty = parseArgs(route(words).rest.map(rename), renamed);
  const operands = Object.keys(args).filter((key) => args[key].type === "positional");
  expect(operands.flatMap((key) => raw[key] ?? [])).toEqual(citty._);
  for (const key of Object.keys(args).filter((each) => !operands.includes(each))) {
    // citty keeps only the last of a repeated flag.
    expect([raw[key]].flat().at(-1), key).toBe(citty[rename(key)]);
  }
}

describe.concurrent("help", () => {
  test.each(ENTRIES)("`$name` shows every flag and example", async ({ name, load }) => {
    const { meta, args, examples } = (await load()).default;
    const help = await here.ok(...name.split(" "), "--help");
    const flags = Object.keys(args).filter((key) => args[key].type !== "positional");
    for (const part of [meta.description, `USAGE baton ${name}`, ...flags.map((flag) => `--${flag}`), ...examples]) {
      expect(help).toContain(part);
    }

    const spellings = [GLOBAL_ARGS, args].flatMap(Object.entries).flatMap(([key, { alias }]) => [key, alias ?? []]);
    expect(spellings.flat()).toEqual([...new Set(spellings.flat())]);
  });

  test("--all lists every command, and a group or a family lists its own", async () => {
    const listed = async (...words) => (await here.ok(...words)).match(/(?<=^ {2})[a-z][a-z-]*( [a-z-]+)*/gm);
    const names = ENTRIES.map(({ name }) => name);
    expect(await listed("help", "--all")).toEqual(names);
    expect(await listed("help", "verifier")).toEqual(GROUPS.Verifier.map(({ name }) => name));
    const family = (await here.ok("help", "key")).match(/(?<=^ +)[a-z-]+(?= {4}[A-Z])/gm);
    expect(family.map((word) => `key ${word}`)).toEqual(names.filter((name) => name.startsWith("key ")));
  });
});
