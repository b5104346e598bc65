// Writes docs/commands.md, an index of the commands, from their declarations. The rest of each is in its `--help`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Argument, CommandEntry } from "../src/cli/args/command.ts";
import { GLOBAL_ARGS } from "../src/cli/args/globals.ts";
import { GROUPS } from "../src/cli/registry.ts";

export const REFERENCE_PATH = join(import.meta.dir, "../docs/commands.md");

export async function referencePage(): Promise<string> {
  const flags = Object.entries(GLOBAL_ARGS).map(
    ([name, each]) => `- \`${spelling(name, each)}\`: ${each.description}.`,
  );
  const parts = [
    "# Commands",
    "<!-- Written by `npm run reference` from the declarations in src/cli/commands/. Edit those. -->",
    "`baton COMMAND --help` has each command's flags, details and examples. [The relay](relay.md#exit-codes) lists the exit codes.",
    "## Every command takes",
    flags.join("\n"),
  ];
  for (const [heading, entries] of Object.entries(GROUPS))
    parts.push(`## ${heading}`, (await Promise.all(entries.map(item))).join("\n"));
  return `${parts.join("\n\n")}\n`;
}

async function item({ name, aliases = [], load }: CommandEntry): Promise<string> {
  const { meta, args } = (await load()).default;
  const operands = Object.entries(args).flatMap(([key, each]) =>
    each.type === "positional" ? spelling(key, each) : [],
  );
  const also = aliases.length > 0 ? ` (also ${aliases.map((alias) => `\`${alias}\``).join(", ")})` : "";
  return `- \`${["baton", name, ...operands].join(" ")}\`${also}: ${meta.description}.`;
}

/** An argument as it is typed: `-m, --message TEXT`, `ID`, `[TITLE…]`. */
function spelling(name: string, { type, alias, valueHint = "", repeats, required }: Argument<unknown>): string {
  if (type !== "positional") return `${alias ? `-${alias}, ` : ""}--${name} ${valueHint}`.trim();
  const word = `${name.toUpperCase()}${repeats ? "…" : ""}`;
  return required ? word : `[${word}]`;
}

if (import.meta.main) {
  writeFileSync(REFERENCE_PATH, await referencePage());
  console.error("Wrote docs/commands.md");
}
