import { usageError } from "../system/error.ts";
import type { CommandEntry, Route } from "./args/command.ts";
import { GLOBAL_ARGS } from "./args/globals.ts";
import { closestName } from "./args/suggest.ts";
import { ENTRIES } from "./registry.ts";

const TAKES_VALUE = new Set(
  Object.entries(GLOBAL_ARGS).flatMap(([name, { type, alias }]) =>
    type === "string" ? [`--${name}`, `-${alias}`] : [],
  ),
);

/** The commands for keys and identity also answer under `review`, where help does not list them again. */
const ROUTES: readonly CommandEntry[] = [
  ...ENTRIES,
  ...ENTRIES.filter(({ name }) => /^(key|identity) /.test(name)).map(({ name, load }) => ({
    name: `review ${name}`,
    load: async () => ({ default: (await import("./review/top-level.ts")).underReview((await load()).default) }),
  })),
];

/** Finds the command among the words. Global flags may stand before and inside its name. */
export function route(words: readonly string[]): Route {
  const rest: string[] = [];
  let name = "";
  for (let index = 0; index < words.length; index++) {
    const word = name === "" && words[index] === "--version" ? "version" : (words[index] ?? "");
    if (word.startsWith("-")) {
      rest.push(...words.slice(index, TAKES_VALUE.has(word) ? ++index + 1 : index + 1));
    } else if (word === "help" && name === "") {
      rest.push("--help");
    } else {
      const typed = `${name} ${word}`.trim();
      const entry = ROUTES.find((each) => each.name === typed || each.aliases?.includes(typed));
      if (entry) return { entry, name: entry.name, rest: [...rest, ...words.slice(index + 1)] };
      if (!ROUTES.some((each) => each.name.startsWith(`${typed} `))) throw unknownCommand(typed);
      name = typed;
    }
  }
  return { entry: undefined, name: name.replace(/^review (?=key|identity)/, ""), rest };
}

const BY_JSON =
  "Baton has no GraphQL: read with `baton list --json` and `baton show --json`, and write with `baton update`";
const BY_EYE = "`baton board` serves a page of beans and handoffs, and `baton list` draws the tree";

/** Commands of `beans` that its users, and agents that it has primed, will try. */
const ELSEWHERE = new Map([
  ["query", BY_JSON],
  ["graphql", BY_JSON],
  ["tui", BY_EYE],
  ["serve", BY_EYE],
]);

function unknownCommand(typed: string): Error {
  const meant = closestName(
    typed,
    ENTRIES.map((entry) => entry.name),
  );
  const hint = meant ? `did you mean \`baton ${meant}\`?` : "`baton --help` lists the commands";
  return usageError(`unknown command "${typed}"`, ELSEWHERE.get(typed) ?? hint);
}
