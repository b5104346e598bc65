import { type ArgsDef, defineCommand, renderUsage } from "citty";
import { columns, stripControls } from "../../system/text.ts";
import type { Argument, Arguments, Command } from "../args/command.ts";
import { GLOBAL_ARGS } from "../args/globals.ts";
import { ENTRIES, GROUPS } from "../registry.ts";
import type { Terminal } from "./terminal.ts";

/** All the commands, or those of one family such as `key`. */
export async function overview(family: string, terminal: Terminal): Promise<string> {
  const parts = [
    "Baton hands work between coding agents and people, through git.",
    `${terminal.paint("bold", "USAGE")} baton ${family && `${family} `}COMMAND [OPTIONS]`,
  ];
  const width = Math.max(...ENTRIES.map(({ name }) => name.length));
  for (const [heading, entries] of Object.entries(GROUPS)) {
    const listed = entries.filter(({ name }) => family === "" || name.startsWith(`${family} `));
    const commands = await Promise.all(listed.map(async ({ name, load }) => ({ name, ...(await load()).default })));
    const lines = commands.map(({ name, meta }) => `  ${name.padEnd(width)}  ${meta.description}`);
    // The whole list has room for one example of each role, and a family's for one of each command.
    const examples = commands
      .slice(0, family === "" ? 1 : undefined)
      .map(({ examples: [first] }) => terminal.paint("dim", `    $ ${first}`));
    if (lines.length > 0) parts.push([terminal.paint("bold", heading.toUpperCase()), ...lines, ...examples].join("\n"));
  }
  const globals = columns(Object.entries(GLOBAL_ARGS).map(([name, each]) => [spelling(name, each), each.description]));
  parts.push([terminal.paint("bold", "EVERY COMMAND TAKES"), ...globals.map((line) => `  ${line}`)].join("\n"));
  parts.push("`baton COMMAND --help` shows a command's flags and examples. An agent starts with `baton prime`.");
  return parts.join("\n\n");
}

export async function commandHelp(name: string, command: Command, terminal: Terminal): Promise<string> {
  const usage = await renderUsage(defineCommand({ meta: { name: `baton ${name}` }, args: forCitty(command.args) }));
  const aliases = ENTRIES.find((entry) => entry.name === name)?.aliases ?? [];
  // citty colours by its own reading of the environment, so its colours are taken off.
  const plain = stripControls(usage).replace(/ +$/gm, "");
  return [
    `${command.meta.description}.`,
    command.details,
    plain.slice(plain.indexOf("USAGE")).trim(),
    aliases.length > 0 ? `ALIASES ${aliases.join(", ")}` : undefined,
    `EXAMPLES\n\n${command.examples.map((example) => `  ${example}`).join("\n")}`,
    "`baton --help` lists the flags that every command takes.",
  ]
    .filter((part) => part !== undefined)
    .join("\n\n")
    .replace(/^(USAGE|ARGUMENTS|OPTIONS|ALIASES|EXAMPLES)\b/gm, (heading) => terminal.paint("bold", heading));
}

/** An argument as it is typed: `-m, --message TEXT`, `ID`, `[TITLE…]`. */
export function spelling(name: string, argument: Argument<unknown>): string {
  if (argument.type !== "positional") {
    return `${argument.alias ? `-${argument.alias}, ` : ""}--${name} ${argument.valueHint ?? ""}`.trim();
  }
  const word = `${name.toUpperCase()}${argument.repeats ? "…" : ""}`;
  return argument.required ? word : `[${word}]`;
}

export function meaning(argument: Argument<unknown>): string {
  return argument.repeats && argument.type !== "positional"
    ? `${argument.description} (repeats)`
    : argument.description;
}

function forCitty(args: Arguments): ArgsDef {
  return Object.fromEntries(
    Object.entries(args).map(([name, each]) => [name, { ...each, description: meaning(each) }]),
  );
}
