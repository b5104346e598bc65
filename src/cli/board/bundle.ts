// A macro: it runs while Baton is built, and its result is compiled in as text.
import { join } from "node:path";

/** `entry` is a file of page/. */
export function bundlePage(entry: string): string {
  const argv = [process.execPath, "build", "--minify", "--target=browser", "--format=iife", "--production", entry];
  const { success, stdout, stderr } = Bun.spawnSync(argv, { cwd: join(import.meta.dir, "page") });
  if (!success) throw new Error(`cannot bundle ${entry}:\n${stderr}`);
  return stdout.toString();
}
