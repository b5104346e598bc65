import { join } from "node:path";

const ROOT = join(import.meta.dir, "..");

/** Without this, the binary would run a repository's own `node_modules/esprima`; the file that it names says why. */
export const RESOLUTION = `--tsconfig-raw=${JSON.stringify({ compilerOptions: { paths: { "js-yaml": [join(ROOT, "src/beans/file/no-js-yaml.ts")] } } })}`;

/** Bytecode and split chunks keep start-up near that of an empty program: a command loads only what it imports. */
const FLAGS = [
  "--compile",
  "--bytecode",
  "--format=esm",
  "--splitting",
  "--minify",
  RESOLUTION,
  // Drops the parts of Bun that Baton never calls. docs/install.md compares it with the alternatives.
  "--trim",
  // Most commands end before compiling their hot code would pay off, so the JIT waits 16 times as long as usual.
  "--compile-jit-policy=16",
  // Without these two, the binary would load `.env` and run `preload` from whichever directory it is started in.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

/** Another platform: Bun's name for it, and the path of its Bun executable. */
export interface Runtime {
  target: string;
  path: string;
}

export function compile(entry: string, outfile: string, runtime?: Runtime): void {
  const flags = runtime ? [...FLAGS, `--target=${runtime.target}`, `--compile-executable-path=${runtime.path}`] : FLAGS;
  const build = Bun.spawnSync([process.execPath, "build", ...flags, entry, "--outfile", outfile], { cwd: ROOT });
  if (!build.success) throw new Error(`cannot compile ${entry}:\n${build.stderr}`);
}

if (import.meta.main) {
  const outfile = process.env.BATON_BINARY ?? "dist/baton";
  compile("src/main.ts", outfile);
  console.error(`Built ${outfile}`);
}
