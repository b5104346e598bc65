#!/usr/bin/env node
// `bin/baton` of the prebuilt package. It starts the binary of this platform's package, and where it can, rewrites its
// own first line so that later calls do not start Node. No install script does this, since npm may skip those.
const { spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { constants } = require("node:os");
const { dirname, join } = require("node:path");

const { name, version, optionalDependencies } = require("../package.json");
const WINDOWS = process.platform === "win32";

function fail(problem, hint) {
  console.error(`error: ${problem}\nhint: ${hint}`);
  process.exit(1);
}

function readPackage(dependency) {
  try {
    const path = require.resolve(`${dependency}/package.json`);
    return { ...require(path), binary: join(dirname(path), WINDOWS ? "bin/baton.exe" : "bin/baton") };
  } catch (error) {
    if (error.code !== "MODULE_NOT_FOUND") throw error;
  }
}

/** Why the binary does not start, if it does not. */
function startFailure({ binary }) {
  const { status, signal, stderr, error } = spawnSync(binary, ["--version"], { encoding: "utf8" });
  return status === 0 ? undefined : error?.message || stderr.trim() || `it ended with ${signal ?? status}`;
}

function findBinary() {
  const platform = `${WINDOWS ? "windows" : process.platform}-${process.arch}`;
  const wanted = Object.keys(optionalDependencies).filter((each) => each.startsWith(`${name}-${platform}`));
  if (wanted.length === 0) {
    const platforms = Object.keys(optionalDependencies).map((each) => each.slice(name.length + 1));
    fail(`Baton has no build for ${platform}`, `run it on one of ${platforms.join(", ")}`);
  }
  const again = `install ${name}@${version} again on this machine, with \`--include=optional\``;
  const installed = wanted.flatMap((each) => readPackage(each) ?? []);
  if (installed.length === 0) fail(`Baton's binary is in ${wanted.join(" or ")}, which is not installed`, again);
  const current = installed.filter((each) => each.version === version);
  if (current.length === 0) fail(`${installed[0].name} is ${installed[0].version}, and ${name} is ${version}`, again);
  if (WINDOWS) return current[0].binary;
  // An older npm installs both the glibc and the musl build.
  const found = current.find((each) => startFailure(each) === undefined);
  if (found) return found.binary;
  fail(`cannot start ${current[0].binary}: ${startFailure(current[0])}`, `${again}; with musl, install libstdc++ too`);
}

function quote(path) {
  return `'${path.replaceAll("'", "'\\''")}'`;
}

/**
 * Gives this file a first two lines that `sh` runs and Node ignores. Putting the binary itself here was rejected: a call
 * that has already started Node, and every call through pnpm's script, would read it as JavaScript.
 */
function bypassNode(binary) {
  if (WINDOWS || /[\n\r\u2028\u2029]/.test(binary + __filename)) return;
  // An installation that was moved or copied goes through Node once more.
  const isInPlace = `[ "$0" -ef ${quote(__filename)} ] && [ -x ${quote(binary)} ]`;
  const header = `#!/bin/sh\n":" //; ${isInPlace} && exec ${quote(binary)} "$@"; exec node "$0" "$@"\n`;
  const partial = `${__filename}.${process.pid}`;
  try {
    const text = fs.readFileSync(__filename, "utf8");
    if (text.startsWith(header)) return;
    try {
      fs.writeFileSync(partial, header + text.replace(/^#!.*\n(":".*\n)?/, ""));
      fs.chmodSync(partial, fs.statSync(__filename).mode);
      fs.renameSync(partial, __filename);
    } finally {
      fs.rmSync(partial, { force: true });
    }
  } catch {
    // The folder is another user's, read-only or full. The launcher goes on working through Node.
  }
}

const binary = findBinary();
bypassNode(binary);
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// On Windows the console sends Ctrl-C to both, and `kill` would end Baton before it has tidied up.
for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(signal, () => WINDOWS || child.kill(signal));
child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`, "install Baton again"));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
