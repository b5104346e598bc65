// citty renders the usage, arguments and sub-commands. Baton adds what citty has no place for, such as examples.
import { type CommandDef, renderUsage } from "citty";
import { columns, stripControls } from "#system";
import { type Command, loadCommands, operand } from "../args/command.ts";
import { GLOBAL_ARGS } from "../args/globals.ts";
import { text } from "../args/values.ts";
import { ENTRIES, GROUPS, TOPICS } from "../registry.ts";
import type { Terminal } from "./terminal.ts";

const DESCRIPTION = "Hand work between coding agents and people, through git";
const COMMAND_HINT = "`baton COMMAND --help` shows a command's flags and examples.";

const PROGRAM: CommandDef = {
  meta: { name: "baton", description: DESCRIPTION },
  args: { command: operand("One of those below", text), ...GLOBAL_ARGS },
};

/** In the order in which a bean meets them. With the lines around it, this fits a terminal of 80 by 24. */
const EVERYDAY = {
  init: "Make a store for beans, which are tasks in markdown files",
  create: "Add a bean",
  list: "List beans; --ready keeps those that are free to start",
  show: "Read a bean",
  update: "Change a bean",
  assign: "Hand a bean over, with checks, and print the sentence for its agent",
  claim: "Take a bean that you were handed, and read its task",
  report: "Say that you are blocked, or that you refuse",
  ready: "Push your work, run its checks, and hand it back",
  land: "Prove, merge and close what is ready",
  work: "Have an agent do a whole epic, unattended",
  status: "See what needs you, what is moving, and what has landed",
  handoff: "Leave unfinished work, which `baton resume` picks up",
};

interface HelpRequest {
  /** A command, a family such as `key`, a topic such as `executor`, or "" for the whole program. */
  name: string;
  command: Command | undefined;
  all: boolean;
}

export async function renderHelp(request: HelpRequest, terminal: Terminal): Promise<string> {
  const sections = await helpSections(request);
  // citty chooses colours from the process's environment, even for a pipe, so they are replaced by the terminal's.
  return stripControls(sections.filter(Boolean).join("\n\n"))
    .replace(/ +$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^(USAGE|ALIASES|[A-Z, ]+$)/gm, (heading) => terminal.paint("bold", heading));
}

async function helpSections({ name, command, all }: HelpRequest): Promise<string[]> {
  if (command) return commandHelp(name, command);
  if (name === "") return all ? programHelp() : everydayHelp();
  const heading = ENTRIES.some((entry) => entry.name.startsWith(`${name} `)) ? undefined : TOPICS.get(name);
  return heading === undefined ? familyHelp(name) : [await groupHelp(heading), COMMAND_HINT];
}

function everydayHelp(): string[] {
  const commands = columns(Object.entries(EVERYDAY)).map((line) => `  ${line}`);
  const topics = Bun.wrapAnsi(`Groups: ${[...TOPICS.keys()].join(", ")}`, 78).replaceAll("\n", "\n  ");
  return [
    `${DESCRIPTION}\nUSAGE baton COMMAND [OPTIONS]`,
    commands.join("\n"),
    `\`baton help NAME\` explains a command or a group, and \`baton help --all\` has all.\n${topics}\nEvery command takes --json. An agent starts with \`baton prime\`.`,
  ];
}

async function commandHelp(name: string, { meta, args, details, examples }: Command): Promise<string[]> {
  const aliases = ENTRIES.find((entry) => entry.name === name)?.aliases;
  return [
    await renderUsage({ meta: { ...meta, name }, args }, PROGRAM),
    section("DETAILS", details ? [details] : []),
    aliases ? `ALIASES ${aliases.join(", ")}` : "",
    section("EXAMPLES", examples),
    "`baton help --all` lists the flags that every command takes.",
  ];
}

async function familyHelp(family: string): Promise<string[]> {
  const commands = await loadCommands(ENTRIES.filter(({ name }) => name.startsWith(`${family} `)));
  const subCommands = Object.fromEntries(commands.map(({ name, meta }) => [name.slice(family.length + 1), { meta }]));
  const meta = { name: family, description: `The ${family} commands` };
  const examples = commands.flatMap((command) => command.examples.slice(0, 1));
  return [await renderUsage({ meta, subCommands }, PROGRAM), section("EXAMPLES", examples)];
}

async function programHelp(): Promise<string[]> {
  const groups = await Promise.all(Object.keys(GROUPS).map(groupHelp));
  return [await renderUsage(PROGRAM), ...groups, `${COMMAND_HINT} An agent starts with \`baton prime\`.`];
}

/** citty cannot list commands under headings, so this does. */
async function groupHelp(heading: string): Promise<string> {
  const commands = await loadCommands(GROUPS[heading] ?? []);
  const lines = columns(commands.map(({ name, meta }) => [name, meta.description]));
  return section(heading.toUpperCase(), [...lines, `  $ ${commands[0]?.examples[0]}`]);
}

function section(heading: string, lines: readonly string[]): string {
  return lines.length === 0 ? "" : `${heading}\n\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
