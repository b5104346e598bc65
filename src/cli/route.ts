import { usageError } from "#system";
import type { CommandEntry, ParsedCommandLine, Route } from "./args/command.ts";
import { GLOBAL_ARGS, HELP_ARGS } from "./args/globals.ts";
import { splitArguments } from "./args/parser/parse.ts";
import { closestName } from "./args/parser/suggest.ts";
import { ENTRIES, HIDDEN_ENTRIES, TOPICS } from "./registry.ts";

const FLAGS_WITH_VALUE = Object.entries(GLOBAL_ARGS).flatMap(([name, { type, alias }]) =>
  type === "string" ? [`--${name}`, `-${alias}`] : [],
);

/** The `key` and `identity` commands also run as `review key …` and `review identity …`, which help does not list. */
const ROUTES: readonly CommandEntry[] = [
  ...ENTRIES,
  ...HIDDEN_ENTRIES,
  ...ENTRIES.filter(({ name }) => /^(key|identity) /.test(name)).map(({ name, load }) => ({
    name: `review ${name}`,
    load: async () => ({
      default: (await import("./args/review/aliases.ts")).withReviewOutput((await load()).default),
    }),
  })),
];

export async function parseCommandLine(words: readonly string[]): Promise<ParsedCommandLine> {
  const { entry, name, rest } = route(words);
  const command = (await entry?.load())?.default;
  return { name, command, raw: splitArguments(rest, { ...GLOBAL_ARGS, ...(command?.args ?? HELP_ARGS) }, name) };
}

/** Finds the command among the words. Global flags may stand before and inside its name. */
export function route(words: readonly string[]): Route {
  const rest: string[] = [];
  let name = "";
  for (let index = 0; index < words.length; index++) {
    const word = name === "" && words[index] === "--version" ? "version" : (words[index] ?? "");
    if (word.startsWith("-")) {
      rest.push(...words.slice(index, FLAGS_WITH_VALUE.includes(word) ? ++index + 1 : index + 1));
    } else if (word === "help" && name === "") {
      rest.push("--help");
    } else {
      const typed = `${name} ${word}`.trim();
      const entry = ROUTES.find((each) => each.name === typed || each.aliases?.includes(typed));
      if (entry) return { entry, name: entry.name, rest: [...rest, ...words.slice(index + 1)] };
      const isTopic = TOPICS.has(typed) && words.some((each) => ["help", "--help", "-h"].includes(each));
      if (!isTopic && !ROUTES.some((each) => each.name.startsWith(`${typed} `)))
        throw usageError(`unknown command "${typed}"`, unknownCommandHint(typed));
      name = typed;
    }
  }
  return { entry: undefined, name: name.replace(/^review (?=key|identity)/, ""), rest };
}

function unknownCommandHint(typed: string): string {
  // These are commands that the `beans` tool has and Baton lacks.
  if (typed === "tui" || typed === "serve")
    return "`baton board` serves a page of beans and handoffs, and `baton list` draws the tree";
  const names = ENTRIES.map((entry) => entry.name);
  const meant = closestName(typed, names);
  return meant ? `did you mean \`baton ${meant}\`?` : "`baton help --all` lists the commands";
}
