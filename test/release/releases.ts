// The releases that every later version must stay compatible with, each built from this repository's history.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PROJECT } from "../kit/sandbox.ts";

/** A new release adds a row. No row is ever changed or removed. */
const RELEASES = [{ version: "0.1.0", commit: "651fecb1bc3e6a204125b08f6f0cad30d45699f5" }];

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "baton-test-releases");

/** Every release with the path of its `binary`, which is undefined where its tests must be skipped. */
export async function releases() {
  const built = [];
  for (const release of RELEASES) built.push({ ...release, binary: await binaryOf(release) });
  return built;
}

async function binaryOf({ version, commit }) {
  const binary = join(CACHE, `${commit}-${process.platform}-${process.arch}`, "baton");
  if (existsSync(binary)) return binary;
  if (!Bun.spawnSync(["git", "cat-file", "-e", `${commit}^{commit}`], { cwd: PROJECT }).success) {
    const problem = `this checkout's history lacks release ${version} (commit ${commit})`;
    if (process.env.BATON_TEST_RELEASES) throw new Error(`${problem}; \`git fetch --unshallow\` brings it`);
    console.warn(`${problem}, so the tests against it are skipped`);
    return undefined;
  }
  mkdirSync(dirname(binary), { recursive: true });
  const lock = `${binary}.lock`;
  while (!takeLock(lock)) await Bun.sleep(200);
  try {
    if (!existsSync(binary)) build({ version, commit }, binary);
  } finally {
    rmSync(lock, { force: true });
  }
  return binary;
}

/** The lock only saves work. If two processes take over a dead one's at once, both build, and each result is whole. */
function takeLock(lock) {
  try {
    symlinkSync(String(process.pid), lock);
    return true;
  } catch (error) {
    if (error.code !== "EEXIST") throw error;
  }
  try {
    process.kill(Number(readlinkSync(lock)), 0);
  } catch (error) {
    if (error.code !== "ENOENT") rmSync(lock, { force: true });
  }
  return false;
}

/** The release's own script installs the packages of its own lock file, so today's dependencies play no part. */
function build({ version, commit }, binary) {
  console.warn(`Building release ${version} once, as ${binary}`);
  const folder = mkdtempSync(join(tmpdir(), "baton-release-"));
  const { BATON_BINARY: _, ...env } = process.env;
  function run(argv, cwd) {
    const { success, stdout, stderr } = Bun.spawnSync(argv, { cwd, env });
    if (!success) throw new Error(`cannot build release ${version}: ${argv.join(" ")} failed\n${stdout}${stderr}`);
  }
  try {
    run(["git", "archive", "--output", join(folder, "source.tar"), commit], PROJECT);
    run(["tar", "-xf", "source.tar"], folder);
    run([Bun.which("node") ?? process.execPath, "scripts/run.mjs", "build"], folder);
    copyFileSync(join(folder, "dist/baton"), `${binary}.${process.pid}`);
    renameSync(`${binary}.${process.pid}`, binary);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The same place with a release installed: `baton`, `ok`, `json`, and `baton` in a script, all run that binary. */
export function running(binary, place) {
  const there = place.with({ PATH: `${dirname(binary)}:${place.env.PATH}` });
  const baton = (...args) => there.run([binary, ...args]);
  return {
    ...there,
    baton,
    async ok(...args) {
      const { code, stdout, stderr } = await baton(...args);
      if (code !== 0) throw new Error(`the release's baton ${args.join(" ")} exited ${code}\n${stdout}${stderr}`);
      return stdout.trim();
    },
    async json(...args) {
      const { code, stdout, stderr } = await baton("--json", ...args);
      if (stdout === "") throw new Error(`the release's baton ${args.join(" ")} printed nothing\n${stderr}`);
      return Object.defineProperty(JSON.parse(stdout), "exit", { value: code });
    },
    at: (other) => running(binary, place.at(other)),
    with: (variables) => running(binary, place.with(variables)),
  };
}
