import * as v from "valibot";
import { BatonError } from "./error.ts";
import { readIfPresent, writeAtomically } from "./files.ts";

export type Parsed<T> = { value: T; problem?: undefined } | { value?: undefined; problem: string };

export function parseJson<T>(text: string, schema: v.GenericSchema<unknown, T>): Parsed<T> {
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  if (result.success) return { value: result.output };
  const [issue] = result.issues;
  const path = v.getDotPath(issue);
  return { problem: path ? `${path}: ${issue.message}` : issue.message };
}

/** One of Baton's own files outside the working tree. Undefined if there is none. */
export function readJsonFile<T>(path: string, schema: v.GenericSchema<unknown, T>): T | undefined {
  const bytes = readIfPresent(path);
  if (bytes === undefined) return undefined;
  const { value, problem } = parseJson(bytes.toString(), schema);
  if (problem === undefined) return value;
  throw new BatonError("DAMAGED_FILE", `cannot read ${path}: ${problem}`, {
    hint: "restore that file, or move it aside, and run the command again",
  });
}

export function writeJsonFile(path: string, value: unknown, options: { mode?: number } = {}): void {
  writeAtomically(path, `${JSON.stringify(value, null, 2)}\n`, options);
}

/** A file name, or one part of a path in git, that stands for any text. */
export function encodeName(text: string): string {
  return encodeURIComponent(text.toWellFormed()).replace(
    /[.!~*'()]/g,
    (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}
