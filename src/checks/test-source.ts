// The statement of a test that a stack trace points at. Most runners print only its place.
import { statSync } from "node:fs";
import { join } from "node:path";
import { decodeText, isFile, leadsOut, readIfPresent } from "#system";
import { isTestFile } from "./test-files.ts";

const MAX_FILE_BYTES = 2 * 1024 * 1024;
const MAX_LINES = 5;

/** What it returns is published, and a check's output can name any path. So only tests inside `directory` are read. */
export function readTestStatement(directory: string, path: string, line: number): string | undefined {
  const file = join(directory, path);
  // Rust keeps its tests in the file that they test.
  const isTest = /\.\w+$/.test(path) && (isTestFile(path) || path.endsWith(".rs"));
  if (!isTest || path.includes("..") || leadsOut(directory, file) || !isFile(file)) return undefined;
  const bytes = statSync(file).size <= MAX_FILE_BYTES ? readIfPresent(file) : undefined;
  if (bytes === undefined || line < 1) return undefined;
  let statement = "";
  for (const each of decodeText(bytes)
    .split("\n", line - 1 + MAX_LINES)
    .slice(line - 1)) {
    statement = `${statement} ${each.trim()}`.trim();
    if (statement.split(/[([{]/).length <= statement.split(/[)\]}]/).length) break;
  }
  return statement || undefined;
}
