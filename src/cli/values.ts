// Readers for the values of flags and operands. A message completes the sentence `--flag "value" …`.
import * as v from "valibot";
import { expandActor } from "../identity/actor-id.ts";
import { parseDuration } from "../system/time.ts";

export const text = v.string();

export const filled = v.pipe(
  v.string(),
  v.check((value) => value.trim() !== "", "is empty"),
);

export const duration = v.pipe(
  v.string(),
  v.check((value) => parseDuration(value) !== undefined, "is not a duration such as 90s, 30m, 24h or 3d"),
);

export interface Pair {
  name: string;
  value: string;
}

export const pair = v.pipe(
  v.string(),
  v.regex(/^[^=]+=\s*\S/, "is not of the form NAME=VALUE"),
  v.transform((value): Pair => {
    const at = value.indexOf("=");
    return { name: value.slice(0, at).trim(), value: value.slice(at + 1).trim() };
  }),
);

export function oneOf<const T extends string>(choices: readonly T[]): v.GenericSchema<string, T> {
  return v.pipe(v.string(), v.picklist(choices, `is not one of ${choices.join(", ")}`));
}

export const actor = v.pipe(
  v.string(),
  v.transform(expandActor),
  v.string("is not an agent's name, an e-mail address or an actor id"),
);
