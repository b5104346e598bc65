// Turns the package that npm installed into the native binary. This happens on the first run, and not in an install
// script: npm may skip those, and a package that has one does not survive `npm install -g` from git.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { constants, homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = join(dirname(fileURLToPath(import.meta.url)), "..");
const launcher = join(root, "bin/baton");
const manifest = JSON.parse(fs.readFileSync(join(root, "package.json"), "utf8"));
const WINDOWS = process.platform === "win32";
const SUFFIX = WINDOWS ? ".exe" : "";

function fail(problem, hint) {
  console.error(`error: ${problem}\nhint: ${hint}`);
  process.exit(1);
}

/** Each is tried, because an older npm installs both the glibc and the musl runtime. */
function findRuntime() {
  for (const modules of createRequire(import.meta.url).resolve.paths("bun-runtime")) {
    for (const name of Object.keys(manifest.optionalDependencies)) {
      const bun = join(modules, name, `bin/bun${SUFFIX}`);
      if (fs.existsSync(bun) && spawnSync(bun, ["--version"]).status === 0) return { bun, modules };
    }
  }
  return fail(
    `Baton's package has no Bun runtime that starts on ${process.platform} ${process.arch}`,
    "install it again with `--include=optional`; with musl, install libstdc++ too",
  );
}

function compileTo(binary) {
  const { bun, modules } = findRuntime();
  console.error(`Compiling Baton to ${binary}, on this first run only…`);
  // Bun refuses to run a macro that is under node_modules, so it compiles a copy.
  const copy = fs.mkdtempSync(join(tmpdir(), "baton-install-"));
  const partial = `${binary}.${process.pid}${SUFFIX}`;
  try {
    for (const path of ["package.json", ...manifest.files]) {
      fs.cpSync(join(root, path), join(copy, path), { recursive: true });
    }
    fs.symlinkSync(modules, join(copy, "node_modules"), "junction");
    fs.mkdirSync(dirname(binary), { recursive: true });
    const env = { ...process.env, BATON_BINARY: partial };
    const { status, stderr, error } = spawnSync(bun, ["scripts/build.ts"], { cwd: copy, env });
    if (status !== 0) throw error ?? new Error(stderr.toString().trim());
    fs.renameSync(partial, binary);
  } finally {
    fs.rmSync(copy, { recursive: true, force: true });
    fs.rmSync(partial, { force: true });
  }
}

function isWritable(path) {
  try {
    fs.accessSync(path, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Named after this installation, so that a newer one never runs an older one's binary. */
function cachedBinary() {
  const { ino, ctimeMs } = fs.statSync(join(root, "package.json"));
  const key = createHash("sha256").update(`${root} ${ino} ${ctimeMs}`).digest("hex").slice(0, 12);
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "baton", key, "baton");
}

function nativeBinary() {
  // npm never packs the lock file. In a linked checkout, the launcher is a tracked file and has to stay.
  if (fs.existsSync(join(root, "package-lock.json"))) {
    const built = join(root, `dist/baton${SUFFIX}`);
    return fs.existsSync(built) ? built : fail(`${built} is not built`, `run \`npm run build\` in ${root}`);
  }
  // On Windows npm's shim names Node, so the launcher has to stay there too.
  if (!WINDOWS && isWritable(dirname(launcher))) {
    compileTo(launcher);
    return launcher;
  }
  const binary = WINDOWS ? `${launcher}.exe` : cachedBinary();
  if (fs.existsSync(binary)) return binary;
  compileTo(binary);
  if (!WINDOWS) console.error(`hint: every call starts Node first, until the owner of ${launcher} runs it once`);
  return binary;
}

export function launch(words) {
  let binary;
  try {
    binary = nativeBinary();
  } catch (error) {
    fail(
      `cannot compile Baton: ${error.message}`,
      "check that the folders are writable and have room, and run it again",
    );
  }
  const child = spawn(binary, words, { stdio: "inherit" });
  for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`, "install Baton again"));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
