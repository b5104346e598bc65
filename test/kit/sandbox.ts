// Places where a test runs the compiled binary and real git: outside the checkout, each with its own home, a fixed
// clock and an otherwise empty environment.
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { temporaryFolder } from "./temporary.ts";

export const PROJECT = resolve(import.meta.dir, "../..");
export const BINARY = resolve(PROJECT, process.env.BATON_BINARY ?? "dist/baton");
export const NOW = "2026-03-04T05:06:07Z";

/** A checkout with a real bean store, where `BATON_TEST_STORES` names a folder of them. */
export function realStore(name) {
  return process.env.BATON_TEST_STORES && resolve(process.env.BATON_TEST_STORES, name);
}

/** Git's own template, less the sample hooks that it would copy into every repository. */
const GIT_TEMPLATE = "bin/git-template";

const sandboxes = [];

export function removeSandboxes() {
  for (const root of sandboxes.splice(0)) rmSync(root, { recursive: true, force: true });
}

export function emptySandbox() {
  const root = temporaryFolder("baton-test-");
  sandboxes.push(root);
  return root;
}

/** A new temporary folder, with `baton` in its `bin`. */
export function sandbox() {
  const root = emptySandbox();
  for (const folder of ["hooks", "info"]) mkdirSync(join(root, GIT_TEMPLATE, folder), { recursive: true });
  writeFileSync(join(root, GIT_TEMPLATE, "info/exclude"), "");
  symlinkSync(BINARY, join(root, "bin/baton"));
  return root;
}

/** One person's or agent's machine, with `directory` (by default `~/src/demo`) as its working directory. */
export function machine(root = sandbox(), name = "dana", directory = join(root, name, "src/demo")) {
  const home = join(root, name);
  mkdirSync(directory, { recursive: true });
  mkdirSync(join(root, "bin/tmp"), { recursive: true });
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, ".gitconfig"), gitConfig(root));
  const env = {
    PATH: `${join(root, "bin")}:${process.env.PATH}`,
    HOME: home,
    GIT_CONFIG_NOSYSTEM: "1",
    TMPDIR: join(root, "bin/tmp"),
    BATON_NOW: NOW,
    BATON_HANDOFF_DIR: join(home, "tmp"),
  };
  return placeAt(directory, env);
}

function gitConfig(root) {
  return `[user]
name = Dana
email = dana@example.com
[init]
defaultBranch = main
templateDir = ${join(root, GIT_TEMPLATE)}
[core]
fsync = none
preloadIndex = false
[pack]
threads = 1
[gc]
auto = 0
[maintenance]
auto = false
[receive]
autogc = false
`;
}

/** Runs commands in a directory that exists already. */
export function placeAt(directory, env) {
  async function run(argv, input) {
    const stdin = input === undefined ? "ignore" : Buffer.from(input);
    const child = Bun.spawn(argv, { cwd: directory, env, stdin, stdout: "pipe", stderr: "pipe" });
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { code, stdout, stderr };
  }
  async function succeed(argv) {
    const { code, stdout, stderr } = await run(argv);
    if (code !== 0) throw new Error(`${argv.join(" ")} exited ${code}\n${stdout}${stderr}`);
    return stdout.trim();
  }
  return {
    directory,
    env,
    home: env.HOME,
    run,
    /** Gives `{ code, stdout, stderr }`, whatever the exit code. */
    baton: (...args) => run([BINARY, ...args]),
    /** These three throw unless the exit code is 0, and give the trimmed stdout. */
    ok: (...args) => succeed([BINARY, ...args]),
    git: (...args) => succeed(["git", ...args]),
    sh: (script) => succeed(["sh", "-ec", script]),
    /** The parsed document, whatever the exit code. An object also gets that code, as `exit`. */
    async json(...args) {
      const { code, stdout, stderr } = await run([
        BINARY,
        ...args.toSpliced(args.includes("--") ? args.indexOf("--") : args.length, 0, "--json"),
      ]);
      if (stdout === "") throw new Error(`baton ${args.join(" ")} printed nothing and exited ${code}\n${stderr}`);
      return Object.defineProperty(JSON.parse(stdout), "exit", { value: code });
    },
    /** Runs on a real terminal, typing `answer` once `prompt` has appeared. Gives `{ code, screen }`. */
    async terminal(args, { cols = 80, prompt, answer } = {}) {
      const chunks = [];
      const closed = Promise.withResolvers();
      let asked = prompt === undefined;
      function data(terminal, chunk) {
        chunks.push(Buffer.from(chunk));
        if (asked || !Buffer.concat(chunks).includes(prompt)) return;
        asked = true;
        terminal.write(answer);
      }
      const terminal = { cols, rows: 50, data, exit: closed.resolve };
      const child = Bun.spawn([BINARY, ...args], { cwd: directory, env: { TERM: "xterm", ...env }, terminal });
      const [code] = await Promise.all([child.exited, closed.promise]);
      child.terminal.close();
      return { code, screen: Buffer.concat(chunks).toString().replaceAll("\r\n", "\n") };
    },
    path: (name) => resolve(directory, name),
    read: (name) => readFileSync(resolve(directory, name), "utf8"),
    write(name, content) {
      mkdirSync(dirname(resolve(directory, name)), { recursive: true });
      writeFileSync(resolve(directory, name), content);
    },
    /** The same machine, in another directory or with other variables. */
    at: (other) => placeAt(resolve(directory, other), env),
    with: (variables) => placeAt(directory, { ...env, ...variables }),
  };
}
