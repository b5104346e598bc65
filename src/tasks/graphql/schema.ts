import schemaText from "./schema.graphql" with { type: "text" };

/** The names and types are those of the `beans` tool, so that queries written for it work unchanged. */
export const SCHEMA_TEXT: string = schemaText;
