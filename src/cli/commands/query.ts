import * as v from "valibot";
import { openStore } from "#beans";
import { parseJson, usageError } from "#system";
import { SCHEMA_TEXT } from "#tasks";
import { command, flag, type Invocation, option, optionalOperand } from "../args/command.ts";
import { text } from "../args/values.ts";
import { describeStream, STDIN } from "../streams.ts";
import { jsonText } from "../text/json.ts";

const VariablesSchema = v.nullable(
  v.pipe(
    v.unknown(),
    v.check((value) => !Array.isArray(value), "it is a list"),
    v.record(v.string(), v.unknown(), "it is not an object"),
  ),
);

export default command({
  meta: { description: "Read or change beans with GraphQL" },
  details:
    "It prints the data as JSON, with no wrapper. Fields may nest 12 deep. Mutations run in order, under the guards of create, update, delete and archive; the first that fails ends the run, and those before it stay saved.",
  args: {
    query: optionalOperand("The query or mutation; without it, or with -, stdin is read", text),
    variables: option("The values of its variables, as a JSON object", { value: "JSON", alias: "v", read: text }),
    operation: option("The operation to run, if it has several", { value: "NAME", alias: "o", read: text }),
    schema: flag("Print the schema, and run nothing"),
  },
  examples: [
    `baton query '{ beans(filter: { type: ["bug"], isBlocked: false }) { id title status relay { state holder } } }'`,
    `baton query -v '{"id": "k3x9"}' 'query ($id: ID!) { bean(id: $id) { title children { id status } } }'`,
    `baton query 'mutation { updateBean(id: "k3x9", input: { addTags: ["api"], priority: "high" }) { etag } }'`,
    "baton query --schema",
  ],
  async run(args, context) {
    if (args.schema) return { success: true, schema: SCHEMA_TEXT };
    const variables = readVariables(args.variables);
    const query = await readQueryText(args.query, context);
    const { runGraphql } = await import("../../tasks/graphql/run.ts");
    return runGraphql(openStore(context), { query, variables, operation: args.operation || undefined });
  },
  render(data, terminal, args) {
    if (args.schema) return SCHEMA_TEXT;
    const json = jsonText(data, { pretty: true });
    if (!terminal.interactive) return Buffer.from(`${json}\n`);
    return json.replace(/^ *"\w+":/gm, (key) => terminal.paint("blue", key));
  },
  json: (data) => data,
});

async function readQueryText(given: string | undefined, context: Invocation): Promise<string> {
  const readsStdin = given === "-" || (given === undefined && !describeStream(STDIN).interactive);
  const query = readsStdin ? await context.readStdin() : given;
  if (query?.trim()) return query;
  throw usageError("no query was given", "give it as an argument or on stdin: `baton query '{ beans { id title } }'`");
}

function readVariables(json: string | undefined): Record<string, unknown> | undefined {
  if (!json) return undefined;
  const { value, problem } = parseJson(json, VariablesSchema);
  if (problem === undefined) return value ?? undefined;
  throw usageError(`cannot read --variables: ${problem}`, `give a JSON object, such as '{"id": "k3x9"}'`);
}
