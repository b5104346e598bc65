// Baton's MCP entry in Codex's config. It is edited as text, to keep the comments, and each edit is checked by parsing.
import { BatonError, messageOf, unlessOwnError, withParagraph } from "#system";
import {
  type FileEdit,
  isAllOurs,
  isTable,
  startsSameServer,
  unreadableError,
  valueAt,
  withoutParagraph,
} from "./edits.ts";

const NAMES_PER_LINE = 4;

export function tomlServer([table, name]: readonly [string, string], wanted: Record<string, unknown>): FileEdit {
  const kept = { keepBecause: `it has its own ${table}.${name}` };
  const header = String.raw`^[ \t]*\[\s*["']?${table}["']?\s*\.\s*["']?${name}["']?\s*\].*`;
  const entryIn = (text: string, path: string): unknown => valueAt(readToml(text, path), [table, name], path);
  return {
    add(text = "", path) {
      const present = entryIn(text, path);
      if (present !== undefined) {
        if (!startsSameServer(present, wanted)) return kept;
        const missing = Object.entries(wanted).filter(([key]) => !(key in present));
        const edited = text.replace(new RegExp(header, "m"), (line) => [line, ...missing.map(keyLine)].join("\n"));
        const entry = unlessOwnError(() => entryIn(edited, path));
        return Bun.deepEquals(entry, { ...wanted, ...present }) ? edited : kept;
      }
      const lines = [`[${table}.${name}]`, ...Object.entries(wanted).map(keyLine)].join("\n");
      if (!new RegExp(`^\\s*"?${table}"?\\s*=`, "m").test(text)) return withParagraph(text, lines);
      throw new BatonError(
        "INVALID_CONFIG",
        `${path} has ${table} as an inline table, which TOML lets nothing add to`,
        {
          details: lines.split("\n"),
          hint: "add that server to it yourself, and run this again",
        },
      );
    },
    remove(text, path) {
      const present = entryIn(text, path);
      if (present === undefined) return text;
      // Up to its last line with a value, since a comment after that is about the next table.
      const block = new RegExp(String.raw`${header}(?:(?:\n[ \t]*(?:#.*)?)*\n[ \t]*[^\s#[].*)*`, "m").exec(text)?.[0];
      if (block === undefined || !isAllOurs(present, wanted)) return kept;
      const edited = withoutParagraph(text, block);
      return unlessOwnError(() => entryIn(edited, path) === undefined) ? edited : kept;
    },
  };
}

function keyLine([key, value]: [string, unknown]): string {
  return `${key} = ${tomlValue(value)}`;
}

function tomlValue(value: unknown): string {
  if (isTable(value)) return `{ ${Object.entries(value).map(keyLine).join(", ")} }`;
  if (!Array.isArray(value) || value.length <= NAMES_PER_LINE) return JSON.stringify(value);
  const rows = Object.values(Object.groupBy(value, (_, index) => Math.floor(index / NAMES_PER_LINE)));
  return `[\n${rows.map((row = []) => `  ${row.map(tomlValue).join(", ")},\n`).join("")}]`;
}

function readToml(text: string, path: string): unknown {
  try {
    return Bun.TOML.parse(text);
  } catch (error) {
    throw unreadableError(path, `it is not TOML (${messageOf(error)})`);
  }
}
