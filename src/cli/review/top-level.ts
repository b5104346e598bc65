// `review key …` and `review identity …`: the top-level commands, with the output of the other review commands.
import { resolve } from "node:path";
import type { Command } from "../args/command.ts";
import { jsonText } from "../text/json.ts";
import { OUTPUT_ARGS } from "./command.ts";

const ALSO_KNOWN_AS = new Map([
  ["did", ["didKey", "signerId"]],
  ["actor", ["actorId"]],
]);

export function underReview(command: Command): Command {
  const json = (result: unknown): object => ({ success: true, version: 1, ...withOtherNames(result), diagnostics: [] });
  return {
    ...command,
    args: { ...command.args, ...OUTPUT_ARGS },
    run: (args, context) =>
      command.run(args, { ...context, directory: resolve(context.directory, String(args.repo ?? ".")) }),
    json,
    render: (result, terminal, args) =>
      args.format === "text" || args.did === true || args.pubkey === true
        ? command.render(result, terminal, args)
        : jsonText(json(result), { pretty: args.pretty === true }),
  };
}

function withOtherNames(value: unknown): object {
  const entries = Object.entries(value ?? {}).flatMap(([key, each]) => {
    const renamed = key === "keys" && Array.isArray(each) ? each.map(withOtherNames) : each;
    return [key, ...(ALSO_KNOWN_AS.get(key) ?? [])].map((name) => [name, renamed]);
  });
  return Object.fromEntries(entries);
}
