// Checks the structure of src/: which way imports point, what they may reach, and that names and folders stay tidy.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";

/** A module may import any row below its own. Within a row, only the pairs in SIDEWAYS are allowed. */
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
/** Each part of `relay/` is a module of its own, and may import the parts before it. */
const RELAY_PARTS = ["contract", "rules", "store", "inputs", "audit", "acts", "offline", "status"];
const MOST_LOOSE_FILES = 16;

/** The text of each file, by its path under `src/`. */
export type Sources = ReadonlyMap<string, string>;

interface Import {
  /** The path under `src/`. For `#git` that is `git/index.ts`. */
  target: string;
  isLazy: boolean;
}

export function violations(sources: Sources): string[] {
  const graph = new Map([...sources].map(([path, source]) => [path, importsOf(path, source)]));
  return [
    ...[...sources].flatMap(([path, source]) => fileViolations(path, source)),
    ...[...graph].flatMap(([path, imports]) => imports.flatMap((each) => importViolation(path, each, graph) ?? [])),
    ...cycles(graph),
    ...repeatedTypeNames(sources),
    ...crowdedFolders(sources),
  ];
}

/** A pattern rather than a transpiler's scan, which would leave out the imports of types. */
function importsOf(path: string, source: string): Import[] {
  return [...source.matchAll(/\b(?:from|import|require)\s*(\()?\s*"([.#][^"]*)"/g)]
    .map(([, call, specifier = ""]) => ({
      target: specifier.startsWith("#") ? `${specifier.slice(1)}/index.ts` : posix.join(posix.dirname(path), specifier),
      isLazy: call !== undefined,
    }))
    .filter(({ target }) => !target.startsWith("../"));
}

function folderOf(path: string): string {
  return path.split("/", 1).join();
}

function moduleOf(path: string): string {
  return path.split("/", folderOf(path) === "relay" ? 2 : 1).join("/");
}

function rowOf(path: string): number {
  return LAYERS.findIndex((row) => row.includes(folderOf(path)));
}

function partOf(path: string): number {
  return RELAY_PARTS.indexOf(path.split("/")[1] ?? "");
}

function fileViolations(path: string, source: string): string[] {
  if (path.endsWith(".d.ts")) return [];
  if (rowOf(path) === -1 || (folderOf(path) === "relay" && partOf(path) === -1))
    return [`${path}: ${moduleOf(path)} is in no layer`];
  return [
    path !== "main.ts" && /\bprocess\.exit\b/.test(source) && "only main.ts exits",
    rowOf(path) > rowOf("cli") &&
      /\b(?:console\.|Bun\.env\b|process\.(?:env|argv|std|cwd))/.test(source) &&
      "code below cli/ takes a context, and neither prints nor reads the environment",
    path !== "git/state-files.ts" &&
      /(?:git|common)Directory, ["`]baton\b/.test(source) &&
      "only git/state-files.ts names a path under .git/baton",
  ].flatMap((problem) => (problem ? `${path}: ${problem}` : []));
}

function importViolation(path: string, { target, isLazy }: Import, graph: Map<string, Import[]>): string | undefined {
  const [from, to] = [moduleOf(path), moduleOf(target)];
  if (from === to) return undefined;
  const pointsDown =
    folderOf(path) === folderOf(target)
      ? partOf(target) < partOf(path)
      : rowOf(target) > rowOf(path) || SIDEWAYS.includes(`${from}>${to}`);
  if (!pointsDown) return `${path}: ${from} may not import ${to}`;
  const index = `${to}/index.ts`;
  if (target === index || to === "cli") return undefined;
  // A lazy import of an index would load the whole module, and the board's page must reach none of Bun's APIs. So those
  // two name one of the files that the index lists.
  if (!isLazy && !path.startsWith("cli/board/page/")) return `${path}: import ${target} through #${to}`;
  return graph.get(index)?.some((each) => each.target === target)
    ? undefined
    : `${path}: ${target} is private to ${to}`;
}

/** Imports of types and lazy imports count too. */
function cycles(graph: Map<string, Import[]>): string[] {
  const found: string[] = [];
  const finished = new Set<string>();
  function visit(path: string, trail: string[]): void {
    if (trail.includes(path)) found.push(`a cycle: ${[...trail.slice(trail.indexOf(path)), path].join(" > ")}`);
    else if (!finished.has(path)) {
      for (const target of new Set(graph.get(path)?.map((each) => each.target))) visit(target, [...trail, path]);
      finished.add(path);
    }
  }
  for (const path of graph.keys()) visit(path, []);
  return found;
}

function repeatedTypeNames(sources: Sources): string[] {
  const declarations = [...sources].flatMap(([path, source]) =>
    [...source.matchAll(/^\s*(?:export )?(?:interface|class|type(?= \w+(?:<.*>)? =| \w+<$)) (\w+)/gm)].map(
      ([, name]) => ({ name, path }),
    ),
  );
  return [...Map.groupBy(declarations, ({ name }) => name)].flatMap(([name, all]) =>
    all.length > 1 ? `the type ${name} is declared in ${all.map(({ path }) => path).join(" and ")}` : [],
  );
}

/** A command's file is at the path that its name gives, so `cli/commands/` is as large as it has to be. */
function crowdedFolders(sources: Sources): string[] {
  const loose = [...sources.keys()].filter((path) => !path.endsWith("/index.ts"));
  return [...Map.groupBy(loose, posix.dirname)].flatMap(([folder, files]) =>
    files.length > MOST_LOOSE_FILES && folder !== "cli/commands"
      ? `${folder}/ has ${files.length} loose files; group some in a folder`
      : [],
  );
}

if (import.meta.main) {
  const src = join(import.meta.dir, "../src");
  const paths = [...new Bun.Glob("**/*.{ts,tsx}").scanSync(src)].map((path) => path.replaceAll("\\", "/")).sort();
  const found = violations(new Map(paths.map((path) => [path, readFileSync(join(src, path), "utf8")])));
  console.error(
    found.length > 0 ? found.join("\n") : `Imports point one way, with no cycle, in ${paths.length} files.`,
  );
  process.exit(found.length > 0 ? 1 : 0);
}
