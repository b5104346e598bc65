// A release's commands and their arguments, as its own binary tells them through completion, help and its parser.
import { readFileSync } from "node:fs";
import { machine } from "../kit/sandbox.ts";
import { recorded } from "./recorded.ts";
import { running } from "./releases.ts";

/** A value that the parser takes, by the name that help gives it. "1" does for the rest. */
const SAMPLES = [
  [/=SOURCE/, "a=file:b"],
  [/=/, "a=b"],
  [/:/, "Yes: it stays"],
  [/^(DURATION|WHEN)$/, "1h"],
  [/^ID$/, "3f2a9c1b7d04"],
  [/^TIME$/, "2026-03-04"],
  [/^(ACTOR|AGENT|PERSON)$/, "dana@example.com"],
  [/^DID$/, "did:key:z6MkiTBz1ymuepAQ4HEHYSF1H8quG5GLVVQR3djdX3mDooWp"],
  [/^TRACK$/, "agent:codex"],
];

const FLAG = /^ +(?:-(\w), )?--([\w-]+)(?:[= ]<?([^\s>](?:[^\s>]| (?! ))*)>?)? {2,}(.*)$/gm;
const OPERAND = /^ +([A-Z][A-Z_-]*) {2,}(.*)$/gm;

/** Whether the parser takes a command line. The command never runs, because the directory to run it in is missing. */
export async function parses(place, words) {
  const { code, stdout, stderr } = await place.baton("-C", "missing", ...words);
  if (code !== 2 && !stderr.includes("missing"))
    throw new Error(`baton ${words.join(" ")} exited ${code}\n${stdout}${stderr}`);
  return code !== 2;
}

/** Asking takes hundreds of processes, so the release is asked again only when this file changes. */
export async function commandsOf({ version, binary }) {
  const question = readFileSync(import.meta.path, "utf8");
  const [globals, ...commands] = await recorded({ version, name: "commands", question }, () =>
    askRelease(running(binary, machine())),
  );
  return { commands, globals };
}

/** The global flags, and then each command. */
async function askRelease(place) {
  async function offered(line) {
    const { completion } = await place.json("completion", "bash", `--line=baton ${line}`);
    return completion === "files" ? [] : completion.map(({ value }) => value);
  }
  const choices = new Map();
  /** Arguments that help describes alike are asked about once. */
  async function valuesOf(described, hint, line) {
    if (!choices.has(described)) choices.set(described, await offered(line));
    const sample = SAMPLES.find(([pattern]) => pattern.test(hint))?.[1] ?? "1";
    return choices.get(described).length > 0 ? choices.get(described) : [sample];
  }
  async function flagsIn(help, name) {
    const flags = [];
    for (const [, short, flag, hint, text] of help.matchAll(FLAG)) {
      const values = hint && (await valuesOf(`${flag} ${hint} ${text}`, hint, `${name} --${flag} `));
      flags.push({ flag, short, values, required: text.includes("(Required)"), repeats: text.includes("(repeats)") });
    }
    return flags;
  }
  const globals = await flagsIn(await place.ok("--help"), "version");

  async function commandsUnder(name) {
    const help = await place.ok(...name.split(" ").filter(Boolean), "--help");
    if (/^USAGE baton .*COMMAND \[OPTIONS\]$/m.test(help)) {
      const members = await offered(`${name} `);
      const found = [];
      for (const member of members) found.push(...(await commandsUnder(`${name} ${member}`.trim())));
      return found;
    }
    const flags = await flagsIn(help, name);
    const unread = new Set(await offered(`${name} --`)).difference(
      new Set([...flags, ...globals].map(({ flag }) => `--${flag}`)),
    );
    if (unread.size > 0) throw new Error(`cannot read ${[...unread].join(", ")} in the release's help for ${name}`);
    const operands = [];
    for (const [, hint, text] of help.matchAll(OPERAND)) {
      const values = await valuesOf(`${hint} ${text}`, hint, `${name} ${"1 ".repeat(operands.length)}`);
      operands.push({ values, required: text.includes("(Required)"), repeats: false });
    }
    if (operands.length > 0) {
      const needed = flags.flatMap(({ flag, values, required }) => (required ? `--${flag}=${values[0]}` : []));
      const words = [...operands, operands.at(-1)].map(({ values }) => values[0]);
      operands.at(-1).repeats = await parses(place, [...name.split(" "), ...words, ...needed]);
    }
    return [{ name, aliases: /^ALIASES (.*)/m.exec(help)?.[1].split(", ") ?? [], flags, operands }];
  }

  const commands = await commandsUnder("");
  // These also answer under `review`, where neither help nor completion lists them.
  for (const { name } of commands.filter(({ name }) => /^(key|identity) /.test(name)))
    commands.push(...(await commandsUnder(`review ${name}`)));
  return [globals, ...commands];
}
