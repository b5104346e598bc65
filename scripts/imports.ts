// Checks that imports point one way, and that only the command line touches the process.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";

/** A module may import its own folder and any row below. Within a row, only the pairs in SIDEWAYS. */
const LAYERS = [
  ["main.ts"],
  ["cli"],
  ["tasks"],
  ["relay", "handoff", "forms", "review", "runs"],
  ["checks"],
  ["beans", "ledger", "identity", "forge"],
  ["markdown", "git", "system"],
];
const SIDEWAYS = ["ledger>identity", "forge>ledger", "git>system", "markdown>system"];

function rowOf(folder: string): number {
  return LAYERS.findIndex((row) => row.includes(folder));
}

function folderOf(path: string): string {
  return path.split("/")[0] ?? path;
}

/** `path` is relative to `src/`. */
export function violations(path: string, source: string): string[] {
  const folder = folderOf(path);
  if (path.endsWith(".d.ts")) return [];
  if (rowOf(folder) === -1) return [`${path}: ${folder} is in no layer`];
  const found: string[] = [];
  // A pattern rather than a transpiler's scan, which would leave out the imports of types.
  for (const [, specifier = ""] of source.matchAll(/\b(?:from|import|require)\s*\(?\s*"(\.[^"]*)"/g)) {
    const target = folderOf(posix.join(posix.dirname(path), specifier));
    if (target === ".." || target === folder || SIDEWAYS.includes(`${folder}>${target}`)) continue;
    if (rowOf(target) <= rowOf(folder)) found.push(`${path}: ${folder} may not import ${target}`);
  }
  if (path !== "main.ts" && /\bprocess\.exit\b/.test(source)) found.push(`${path}: only main.ts exits`);
  if (rowOf(folder) > rowOf("cli") && /\b(?:console\.|Bun\.env\b|process\.(?:env|argv|std|cwd))/.test(source)) {
    found.push(`${path}: code below cli/ takes a context, and neither prints nor reads the environment`);
  }
  return found;
}

if (import.meta.main) {
  const src = join(import.meta.dir, "../src");
  const paths = [...new Bun.Glob("**/*.{ts,tsx}").scanSync(src)].map((path) => path.replaceAll("\\", "/"));
  const found = paths.flatMap((path) => violations(path, readFileSync(join(src, path), "utf8")));
  console.error(found.length > 0 ? found.join("\n") : `Imports point one way in ${paths.length} files.`);
  process.exit(found.length > 0 ? 1 : 0);
}
