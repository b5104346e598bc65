// `review key …` and `review identity …`: the top-level commands, with the output of the other review commands.
import { resolve } from "node:path";
import { jsonText } from "../../text/json.ts";
import type { Command } from "../command.ts";
import { OUTPUT_ARGS } from "./command.ts";

const KEY_ALIASES = new Map([
  ["did", ["didKey", "signerId"]],
  ["actor", ["actorId"]],
]);

export function withReviewOutput(command: Command): Command {
  const json = (result: unknown): object => ({ success: true, version: 1, ...withAliases(result), diagnostics: [] });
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

function withAliases(value: unknown): object {
  const entries = Object.entries(value ?? {}).flatMap(([key, each]) => {
    const renamed = key === "keys" && Array.isArray(each) ? each.map(withAliases) : each;
    return [key, ...(KEY_ALIASES.get(key) ?? [])].map((name) => [name, renamed]);
  });
  return Object.fromEntries(entries);
}
