// Runs the named tasks in order, after installing the locked packages if they are missing or stale.
// Plain JavaScript, because it starts under Node 20 or Bun before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = join(dirname(fileURLToPath(import.meta.url)), "..");
const modules = join(root, "node_modules");
const bun = join(modules, "bun/bin/bun.exe");
const biome = join(modules, "@biomejs/biome/bin/biome");
const tsc = join(modules, "typescript/bin/tsc");

const tasks = {
  lint: [[biome, "check", "--error-on-warnings", "."], ["scripts/imports.ts"]],
  format: [[biome, "check", "--write", "."]],
  types: [[tsc], [tsc, "--project", "src/cli/board/page"]],
  build: [["scripts/build.ts"]],
  test: [["scripts/test.ts"]],
  demo: [["scripts/demo.ts"]],
  bench: [["scripts/bench.ts"]],
  release: [["scripts/release.ts"]],
  smoke: [["scripts/smoke.ts"]],
  reference: [["scripts/reference.ts"]],
};

const TAKE_ARGUMENTS = ["bench", "release", "smoke"];

function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (error) console.error(`error: cannot start ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

function install() {
  const stamp = join(modules, ".installed");
  const wanted = createHash("sha256")
    .update(readFileSync(join(root, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  console.error("Installing the locked packages…");
  if (process.versions.bun) run(process.execPath, ["install", "--no-save", "--ignore-scripts"]);
  else run("npm", ["ci", "--include=dev", "--ignore-scripts"], { shell: process.platform === "win32" });
  // Bun 1.2 writes its own lock file despite --no-save, and would prefer it to a later package-lock.json.
  for (const name of ["bun.lock", "bun.lockb"]) rmSync(join(root, name), { force: true });
  // The one install script that the project needs: it puts this platform's Bun in place.
  run(process.execPath, ["install.js"], { cwd: join(modules, "bun") });
  writeFileSync(stamp, wanted);
}

install();
const words = process.argv.slice(2);
for (const [index, name] of words.entries()) {
  if (!Object.hasOwn(tasks, name)) {
    console.error(`error: no task "${name}"\nhint: the tasks are ${Object.keys(tasks).join(", ")}`);
    process.exit(2);
  }
  const rest = TAKE_ARGUMENTS.includes(name) ? words.splice(index + 1) : [];
  for (const args of tasks[name]) run(bun, [...args, ...rest]);
}
