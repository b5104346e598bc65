import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const ROOT = join(import.meta.dir, "..");

/** Without this, the binary would run a repository's own `node_modules/esprima`; the file that it names says why. */
export const RESOLUTION = `--tsconfig-raw=${JSON.stringify({ compilerOptions: { paths: { "js-yaml": [join(ROOT, "src/beans/file/no-js-yaml.ts")] } } })}`;

/** Split chunks keep start-up near that of an empty program: a command loads only what it imports. */
const BUNDLE = ["--format=esm", "--splitting", RESOLUTION];

const EXECUTABLE = [
  "--compile",
  // Drops the parts of Bun that Baton never calls.
  "--trim",
  // Without these two, the binary would load `.env` and run `preload` from whichever directory it is started in.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

const BYTECODE = [
  "--bytecode",
  "--minify",
  // Most commands end before compiling their hot code would pay off, so the JIT waits 16 times as long as usual.
  "--compile-jit-policy=16",
];

/** Bun compiles to machine code only for the platform that it runs on, and the suite has run that build only on this one. */
const MACHINE_CODE_PLATFORM = "bun-linux-x64";

/** A platform to build for: Bun's name for it, and the path of its Bun executable. */
export interface Runtime {
  target: string;
  path: string;
}

/** docs/install.md compares the two kinds of binary. */
export function compile(entry: string, outfile: string, runtime?: Runtime): void {
  const host = `bun-${process.platform}-${process.arch}`;
  if (host === MACHINE_CODE_PLATFORM && host === (runtime?.target ?? host) && !process.env.BATON_BYTECODE) {
    compileToMachineCode(entry, outfile, runtime?.path);
  } else {
    const platform = runtime ? [`--target=${runtime.target}`, `--compile-executable-path=${runtime.path}`] : [];
    build(entry, [...BUNDLE, ...EXECUTABLE, ...BYTECODE, ...platform, "--outfile", outfile]);
  }
}

/** `--aot` runs no macro and needs every package's types, so it is given a finished bundle. */
function compileToMachineCode(entry: string, outfile: string, bun = process.execPath): void {
  const folder = mkdtempSync(join(tmpdir(), "baton-build-"));
  try {
    build(entry, [...BUNDLE, "--target=bun", "--entry-naming=main.js", "--outdir", folder]);
    build("main.js", [...EXECUTABLE, "--aot", "--outfile", resolve(ROOT, outfile)], { bun, cwd: folder });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function build(entry: string, flags: readonly string[], { bun = process.execPath, cwd = ROOT } = {}): void {
  const { success, stderr } = Bun.spawnSync([bun, "build", ...flags, entry], { cwd });
  if (!success) throw new Error(`cannot compile ${entry}:\n${stderr}`);
}

if (import.meta.main) {
  const outfile = process.env.BATON_BINARY ?? "dist/baton";
  compile("src/main.ts", outfile);
  console.error(`Built ${outfile}`);
}
