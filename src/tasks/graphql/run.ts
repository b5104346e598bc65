import {
  buildSchema,
  type DocumentNode,
  defaultFieldResolver,
  execute,
  type GraphQLError,
  type GraphQLFieldResolver,
  getOperationAST,
  Kind,
} from "graphql";
import type { Store } from "#beans";
import { BatonError, sha256 } from "#system";
import { invalidQueryError, readQuery } from "./document.ts";
import { mutationResolvers, type SavedMutation } from "./mutations.ts";
import { queryResolvers, StoreReader } from "./reader.ts";
import { SCHEMA_TEXT } from "./schema.ts";

/** Links lead in circles, so a query within the limit of depth can still ask for more than fits in memory. */
const MAX_VALUES = 1_000_000;
const MAX_CHARACTERS = 250_000_000;

export interface GraphqlRequest {
  query: string;
  variables?: Record<string, unknown>;
  /** The name of the operation to run, for a document that has several. */
  operation?: string;
}

/** Gives the result's data. Any error fails the whole request, and names the mutations that were saved before it. */
export async function runGraphql(store: Store, request: GraphqlRequest): Promise<unknown> {
  const saved: SavedMutation[] = [];
  try {
    return await executeRequest(store, request, saved);
  } catch (error) {
    throw error instanceof BatonError ? asGraphqlFailure(error, saved) : error;
  }
}

async function executeRequest(store: Store, request: GraphqlRequest, saved: SavedMutation[]): Promise<unknown> {
  const schema = buildSchema(SCHEMA_TEXT, { assumeValid: true });
  const document = readQuery(schema, request.query);
  checkOperation(document, request.operation);
  const requestText = JSON.stringify(request);
  const reader = new StoreReader(store, {
    bodies: /body|search/.test(requestText),
    etags: requestText.includes("etag"),
  });
  const size = { values: 0, characters: 0 };
  const { data, errors = [] } = await execute({
    schema,
    document,
    variableValues: request.variables,
    operationName: request.operation,
    rootValue: { ...queryResolvers(reader), ...mutationResolvers(store, { request: sha256(requestText), saved }) },
    fieldResolver: measuringResolver(size),
  });
  if (isTooLarge(size)) {
    throw new BatonError("TOO_LONG", "the result is over the limit of 1 million values or 250 million characters", {
      hint: "add a filter, or ask for fewer fields; for links, ask for parentId, blockingIds and blockedByIds",
    });
  }
  if (errors.length > 0) throw causeOf(errors);
  return data;
}

function checkOperation(document: DocumentNode, name: string | undefined): void {
  const operation = getOperationAST(document, name);
  if (operation?.operation === "subscription") {
    throw new BatonError("INVALID_QUERY", "Baton has no subscriptions", {
      hint: "`baton wait` returns when a relay needs you, and `baton board` serves a page that stays current",
    });
  }
  if (operation) return;
  const names = document.definitions.flatMap(
    (each) => (each.kind === Kind.OPERATION_DEFINITION && each.name?.value) || [],
  );
  const message = name === undefined ? "the query has several operations" : `the query has no operation "${name}"`;
  const hint = names.length > 0 ? `give --operation with one of ${names.join(", ")}` : "leave out --operation";
  throw new BatonError("INVALID_QUERY", message, { hint });
}

interface ResultSize {
  /** Fields, and the items of lists. */
  values: number;
  characters: number;
}

function isTooLarge({ values, characters }: ResultSize): boolean {
  return values > MAX_VALUES || characters > MAX_CHARACTERS;
}

/** Past the limit it resolves nothing more. To throw would not end the run, since a nullable field absorbs an error. */
function measuringResolver(size: ResultSize): GraphQLFieldResolver<unknown, unknown> {
  return (source, args, context, info) => {
    if (isTooLarge(size)) return null;
    const value = defaultFieldResolver(source, withoutNulls(args), context, info);
    size.values += 1 + (Array.isArray(value) ? value.length : 0);
    size.characters += String(info.path.key).length + (typeof value === "string" ? value.length : 0);
    return value;
  };
}

/** Everywhere in this schema, a null argument means the same as a missing one. No list may hold a null. */
function withoutNulls(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const entries = Object.entries(value).filter(([, each]) => each !== null);
  return Object.fromEntries(entries.map(([key, each]) => [key, withoutNulls(each)]));
}

/** What a resolver threw, or else the executor's own complaints, which are about the variables. */
function causeOf(errors: readonly GraphQLError[]): Error {
  const thrown = errors.find(({ path }) => path !== undefined)?.originalError;
  return thrown && thrown.name !== "GraphQLError" ? thrown : invalidQueryError(errors);
}

/** The message begins as that of the `beans` tool does, and the hint names arguments in place of flags. */
function asGraphqlFailure(error: BatonError, saved: readonly SavedMutation[]): BatonError {
  return error.with({
    message: `graphql: ${error.message}`,
    hint: error.hint.replace("add --if-match", "add ifMatch").replace("leave out --parent", "leave out the parent"),
    details: [...error.details, ...saved.map(({ field, id }) => `saved before the failure: ${field}, on ${id}`)],
    facts: { ...error.facts, ...(saved.length > 0 && { saved }) },
  });
}
