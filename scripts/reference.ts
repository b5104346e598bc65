// Writes docs/commands.md from the command declarations.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Argument, Arguments, CommandEntry } from "../src/cli/args/command.ts";
import { GLOBAL_ARGS } from "../src/cli/args/globals.ts";
import { GROUPS } from "../src/cli/registry.ts";

export const REFERENCE_PATH = join(import.meta.dir, "../docs/commands.md");

export async function referencePage(): Promise<string> {
  const groups = Object.entries(GROUPS);
  const index = groups.map(([heading, entries]) => [heading, entries.map(link).join(", ")]);
  const parts = [
    "# Commands",
    "<!-- Written by `npm run reference` from the declarations in src/cli/commands/. Edit those. -->",
    "`baton COMMAND --help` prints the same text. [The relay](relay.md#exit-codes) lists the exit codes.",
    table(["Group", "Commands"], index),
    "## Every command takes",
    argumentTable(GLOBAL_ARGS),
  ];
  for (const [heading, entries] of groups) parts.push(`## ${heading}`, ...(await Promise.all(entries.map(section))));
  return `${parts.join("\n\n")}\n`;
}

async function section({ name, aliases = [], load }: CommandEntry): Promise<string> {
  const { meta, details, args, examples } = (await load()).default;
  const all = Object.entries(args);
  const operands = all.flatMap(([key, each]) => (each.type === "positional" ? spelling(key, each) : []));
  const usage = ["baton", name, ...operands, ...(operands.length < all.length ? ["[OPTIONS]"] : [])].join(" ");
  return [
    `### ${name}`,
    `\`${usage}\`${aliases.length > 0 ? ` (also ${aliases.map((alias) => `\`${alias}\``).join(", ")})` : ""}`,
    `${meta.description}. ${details ?? ""}`.trim(),
    ...(all.length > 0 ? [argumentTable(args)] : []),
    ["```sh", ...examples, "```"].join("\n"),
  ].join("\n\n");
}

function link({ name }: CommandEntry): string {
  return `[${name}](#${name.replaceAll(" ", "-")})`;
}

/** An argument as it is typed: `-m, --message TEXT`, `ID`, `[TITLE…]`. */
function spelling(name: string, { type, alias, valueHint = "", repeats, required }: Argument<unknown>): string {
  if (type !== "positional") return `${alias ? `-${alias}, ` : ""}--${name} ${valueHint}`.trim();
  const word = `${name.toUpperCase()}${repeats ? "…" : ""}`;
  return required ? word : `[${word}]`;
}

function argumentTable(args: Arguments): string {
  const rows = Object.entries(args).map(([name, each]) => [`\`${spelling(name, each)}\``, each.description]);
  return table(["Argument", "Meaning"], rows);
}

/** Cells are not padded, so that a change to one flag is a change to one line. */
function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

if (import.meta.main) {
  writeFileSync(REFERENCE_PATH, await referencePage());
  console.error("Wrote docs/commands.md");
}
