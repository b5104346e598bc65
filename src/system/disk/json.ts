import { join } from "node:path";
import * as v from "valibot";
import { BatonError } from "../error.ts";
import { namesIn, readIfPresent, type WriteOptions, writeAtomically } from "./files.ts";

export type Parsed<T> = { value: T; problem?: undefined } | { value?: undefined; problem: string };

export function parseJson<T>(text: string, schema: v.GenericSchema<unknown, T>): Parsed<T> {
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  if (result.success) return { value: result.output };
  const [issue] = result.issues;
  const path = v.getDotPath(issue);
  return { problem: path ? `${path}: ${issue.message}` : issue.message };
}

/** With no schema and no message, for a reader of many lines or files. Undefined if the text is not JSON. */
export function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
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

/** For a file whose loss costs nothing: a damaged one counts as missing, and the next write replaces it. */
export function readDisposableJson<T>(path: string, schema: v.GenericSchema<unknown, T>): T | undefined {
  return parseJson(readIfPresent(path)?.toString() ?? "", schema).value;
}

/** Reads every `.json` file in a folder, sorted by name. */
export function readJsonFiles<T>(folder: string, schema: v.GenericSchema<unknown, T>): T[] {
  return namesIn(folder)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readJsonFile(join(folder, name), schema) ?? []);
}

export function writeJsonFile(path: string, value: unknown, options?: WriteOptions): void {
  writeAtomically(path, `${JSON.stringify(value, null, 2)}\n`, options);
}
