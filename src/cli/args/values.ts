// Schemas for the values of flags and operands. Each error message completes the sentence `--flag "value" …`.
import * as v from "valibot";
import { isRefName } from "#git";
import { expandActor } from "#identity";
import { formatTime, parseDuration, parseTime } from "#system";

export const text = v.string();

export function textWhere(isValid: (value: string) => boolean, message: string): v.GenericSchema<string, string> {
  return v.pipe(text, v.check(isValid, message));
}

export const nonBlank = textWhere((value) => value.trim() !== "", "is empty");

const MetadataSchema = v.object({
  kind: v.optional(v.picklist(["bean", "run", "path", "pair"])),
  choices: v.optional(v.array(v.string())),
  /** Whether the command decodes backslash escapes in it. */
  escapes: v.optional(v.boolean()),
});

type ValueMetadata = v.InferOutput<typeof MetadataSchema>;

export function valueMetadata(reader: v.GenericSchema<string, unknown> | undefined): ValueMetadata {
  return v.parse(MetadataSchema, reader === undefined ? {} : v.getMetadata(reader));
}

function withMetadata<T>(reader: v.GenericSchema<string, T>, metadata: ValueMetadata): v.GenericSchema<string, T> {
  return v.pipe(reader, v.metadata(metadata));
}

export const beanId = withMetadata(nonBlank, { kind: "bean" });
/** Accepts any text, for a command that reports an empty id itself. */
export const uncheckedBeanId = withMetadata(text, { kind: "bean" });
export const runId = withMetadata(nonBlank, { kind: "run" });
export const filePath = withMetadata(nonBlank, { kind: "path" });
export const escapedText = withMetadata(text, { escapes: true });

/** Accepts any text. `choices` are only offered by completion and MCP, and the command checks the value. */
export function suggesting(choices: readonly string[]): v.GenericSchema<string, string> {
  return withMetadata(text, { choices: [...choices] });
}

export const duration = textWhere(
  (value) => parseDuration(value) !== undefined,
  "is not a duration such as 90s, 30m, 24h or 3d",
);

export interface Pair {
  name: string;
  value: string;
}

export const pair = v.pipe(
  text,
  v.regex(/^[^=]+=\s*\S/, "is not of the form NAME=VALUE"),
  v.transform((value): Pair => {
    const at = value.indexOf("=");
    return { name: value.slice(0, at).trim(), value: value.slice(at + 1).trim() };
  }),
  v.metadata({ kind: "pair" } satisfies ValueMetadata),
);

export function oneOf<const T extends string>(choices: readonly T[]): v.GenericSchema<string, T> {
  const reader = v.pipe(text, v.picklist(choices, `is not one of ${choices.join(", ")}`));
  return withMetadata(reader, { choices: [...choices] });
}

export const actor = v.pipe(
  text,
  v.transform(expandActor),
  v.string("is not an agent's name, an e-mail address or an actor id"),
);

export const branchName = textWhere(isRefName, "is not a branch's name");

export const time = v.pipe(
  text,
  v.transform(parseTime),
  v.date("is not a time such as 2026-03-04 or 2026-03-04T12:00Z"),
  v.transform(formatTime),
);

export const due = textWhere(
  (value) => Boolean(parseDuration(value) ?? parseTime(value)),
  "is not a duration such as 24h, or a time such as 2026-03-04T12:00Z",
);

/** An event's id, or its first digits. */
export const eventId = v.pipe(text, v.regex(/^[0-9a-f]+$/i, "is not an event's id, or the start of one"));

export const count = v.pipe(
  text,
  v.regex(/^[1-9]\d{0,14}$/, "is not a whole number of 1 or more"),
  v.transform(Number),
);

export const integer = v.pipe(text, v.regex(/^-?\d{1,15}$/, "is not a whole number"), v.transform(Number));
