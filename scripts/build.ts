import { join } from "node:path";

const ROOT = join(import.meta.dir, "..");

/** Bytecode and split chunks keep start-up near that of an empty program: a command loads only what it imports. */
const FLAGS = [
  "--compile",
  "--bytecode",
  "--format=esm",
  "--splitting",
  "--minify",
  // Without these two, the binary would load `.env` and run `preload` from whichever directory it is started in.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

export function compile(entry: string, outfile: string): void {
  const build = Bun.spawnSync([process.execPath, "build", ...FLAGS, entry, "--outfile", outfile], { cwd: ROOT });
  if (!build.success) throw new Error(`cannot compile ${entry}:\n${build.stderr}`);
}

if (import.meta.main) {
  const outfile = process.env.BATON_BINARY ?? "dist/baton";
  compile("src/main.ts", outfile);
  console.error(`Built ${outfile}`);
}
