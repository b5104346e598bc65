// Reads a GraphQL document, and refuses one that is malformed or over a limit before anything runs.

import {
  type DocumentNode,
  GraphQLError,
  type GraphQLSchema,
  Kind,
  parse,
  type SelectionNode,
  type SelectionSetNode,
  validate,
} from "graphql";
import { BatonError, truncate } from "#system";

const MAX_DEPTH = 12;
const MAX_TOKENS = 50_000;
const MOST_ERRORS_SHOWN = 10;

export function readQuery(schema: GraphQLSchema, text: string): DocumentNode {
  try {
    const document = parse(text, { maxLexicalTokens: MAX_TOKENS });
    const errors = validate(schema, document, undefined, { maxErrors: MOST_ERRORS_SHOWN });
    if (errors.length > 0) throw invalidQueryError(errors);
    if (depthOf(document) > MAX_DEPTH) throw tooDeepError();
    return document;
  } catch (error) {
    // The parser is recursive, so thousands of open brackets overflow the stack before the depth can be measured.
    if (error instanceof RangeError) throw tooDeepError();
    if (!(error instanceof GraphQLError)) throw error;
    if (!error.message.endsWith("tokens. Parsing aborted.")) throw invalidQueryError([error]);
    throw new BatonError("TOO_LONG", "the query is over the limit of 50,000 tokens", { hint: "send it in parts" });
  }
}

export function invalidQueryError(errors: readonly GraphQLError[]): BatonError {
  const [message = "", ...details] = errors.map(({ message, locations: [at] = [] }) =>
    [truncate(message, 500), ...(at ? [`(line ${at.line}, column ${at.column})`] : [])].join(" "),
  );
  const hint = "`baton query --schema` prints the schema, and `baton query --help` has examples";
  return new BatonError("INVALID_QUERY", message, { details, hint });
}

function tooDeepError(): BatonError {
  return new BatonError("TOO_DEEP", `the query nests deeper than the limit of ${MAX_DEPTH} fields`, {
    hint: "ask for `beans { id parentId blockingIds blockedByIds }`, and follow the links in the result",
  });
}

/** `{ beans { id } }` has the depth 2. The document must be valid, so that its fragments form no cycle. */
function depthOf({ definitions }: DocumentNode): number {
  const fragments = new Map(
    definitions.flatMap((each) => (each.kind === Kind.FRAGMENT_DEFINITION ? [[each.name.value, each] as const] : [])),
  );
  const known = new Map<SelectionSetNode, number>();
  function ofSet(set: SelectionSetNode | undefined): number {
    if (set === undefined) return 0;
    const depth = known.get(set) ?? Math.max(...set.selections.map(ofSelection));
    known.set(set, depth);
    return depth;
  }
  function ofSelection(selection: SelectionNode): number {
    if (selection.kind === Kind.FRAGMENT_SPREAD) return ofSet(fragments.get(selection.name.value)?.selectionSet);
    if (selection.kind === Kind.INLINE_FRAGMENT) return ofSet(selection.selectionSet);
    // The usual introspection query is deeper than the limit, and validation has a limit of its own for it.
    return selection.name.value.startsWith("__") ? 1 : 1 + ofSet(selection.selectionSet);
  }
  return Math.max(
    ...definitions.map((each) => (each.kind === Kind.OPERATION_DEFINITION ? ofSet(each.selectionSet) : 0)),
  );
}
