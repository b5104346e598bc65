// citty renders the usage, arguments and sub-commands. Baton adds what citty has no place for, such as examples.
import { type CommandDef, renderUsage } from "citty";
import { stripControls } from "#system";
import { type Command, loadCommands, operand } from "../args/command.ts";
import { GLOBAL_ARGS } from "../args/globals.ts";
import { text } from "../args/values.ts";
import { ENTRIES, GROUPS } from "../registry.ts";
import type { Terminal } from "./terminal.ts";

const PROGRAM: CommandDef = {
  meta: { name: "baton", description: "Hand work between coding agents and people, through git" },
  args: { command: operand("One of those below", text), ...GLOBAL_ARGS },
};

/** Help for a command, for a family such as `key`, or for the whole program if `name` is "". */
export async function renderHelp(name: string, command: Command | undefined, terminal: Terminal): Promise<string> {
  const sections = command ? await commandHelp(name, command) : name ? await familyHelp(name) : await programHelp();
  // citty chooses colours from the process's environment, even for a pipe, so they are replaced by the terminal's.
  return stripControls(sections.filter(Boolean).join("\n\n"))
    .replace(/ +$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^(USAGE|ALIASES|[A-Z, ]+$)/gm, (heading) => terminal.paint("bold", heading));
}

async function commandHelp(name: string, { meta, args, details, examples }: Command): Promise<string[]> {
  const aliases = ENTRIES.find((entry) => entry.name === name)?.aliases;
  return [
    await renderUsage({ meta: { ...meta, name }, args }, PROGRAM),
    section("DETAILS", details ? [details] : []),
    aliases ? `ALIASES ${aliases.join(", ")}` : "",
    section("EXAMPLES", examples),
    "`baton --help` lists the flags that every command takes.",
  ];
}

async function familyHelp(family: string): Promise<string[]> {
  const commands = await loadCommands(ENTRIES.filter(({ name }) => name.startsWith(`${family} `)));
  const subCommands = Object.fromEntries(commands.map(({ name, meta }) => [name.slice(family.length + 1), { meta }]));
  const meta = { name: family, description: `The ${family} commands` };
  const examples = commands.flatMap((command) => command.examples.slice(0, 1));
  return [await renderUsage({ meta, subCommands }, PROGRAM), section("EXAMPLES", examples)];
}

/** citty cannot list commands under headings, so this does. */
async function programHelp(): Promise<string[]> {
  const sections = [await renderUsage(PROGRAM)];
  const width = Math.max(...ENTRIES.map(({ name }) => name.length));
  for (const [heading, entries] of Object.entries(GROUPS)) {
    const commands = await loadCommands(entries);
    const lines = commands.map(({ name, meta }) => `${name.padEnd(width)}  ${meta.description}`);
    sections.push(section(heading.toUpperCase(), [...lines, `  $ ${commands[0]?.examples[0]}`]));
  }
  sections.push("`baton COMMAND --help` shows a command's flags and examples. An agent starts with `baton prime`.");
  return sections;
}

function section(heading: string, lines: readonly string[]): string {
  return lines.length === 0 ? "" : `${heading}\n\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
