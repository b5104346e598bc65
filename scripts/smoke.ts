// Takes an installed Baton through what differs between operating systems. The arguments are the command that starts it.
// Unlike the tests and the demo, this script needs no shell or links of its own, so it runs on Windows too.
import assert from "node:assert/strict";
import {
  closeSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

const BATON = process.argv.slice(2);
if (BATON.length === 0) {
  console.error("error: no command\nhint: bun scripts/smoke.ts /path/to/baton");
  process.exit(2);
}
const GIT = Bun.which("git") ?? "git";
const GIT_CONFIG = `[user]\nname = Smoke\nemail = smoke@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n`;
const TEST =
  'if grep -q exclusive src/paging.txt; then echo "ok 1 - pages"; else echo "not ok 1 - pages"; exit 1; fi\n';

const root = mkdtempSync(join(tmpdir(), "baton smoke "));
const temporary = join(root, "tmp");
const remote = join(root, "acme", "demo.git");

/** On Windows, as in a usual PowerShell: the variable is called Path, and has git but no `sh`. */
function inheritedEnvironment(): Record<string, string | undefined> {
  const rest = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(PATH$|TMPDIR$|GITHUB_|XDG_)/i.test(name)),
  );
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => !existsSync(join(folder, "sh.exe")));
  return { ...rest, [process.platform === "win32" ? "Path" : "PATH"]: folders.join(delimiter) };
}

function machine(name: string) {
  const home = join(root, name);
  const directory = join(home, "demo");
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(home, ".gitconfig"), GIT_CONFIG);
  const env = { ...inheritedEnvironment(), HOME: home, [process.platform === "win32" ? "TEMP" : "TMPDIR"]: temporary };
  async function run(argv: string[], expected = 0): Promise<string> {
    const child = Bun.spawn(argv, { cwd: directory, env, stdin: "ignore", stdout: "pipe", stderr: "pipe" });
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    assert.equal(code, expected, `${argv.join(" ")} exited ${code} in ${directory}\n${stdout}${stderr}`);
    assert.doesNotMatch(stderr, /could not remove|was not read/);
    return stdout.trim();
  }
  return {
    git: (...words: string[]) => run([GIT, ...words]),
    baton: (...words: string[]) => run([...BATON, ...words]),
    exits: (code: number, ...words: string[]) => run([...BATON, ...words], code),
    start: (...words: string[]) =>
      Bun.spawn([...BATON, ...words], { cwd: directory, env, stdio: ["ignore", "ignore", "ignore"] }),
    path: (name: string) => join(directory, name),
  };
}

mkdirSync(temporary);
const [coordinator, executor] = [machine("coordinator"), machine("executor")];

async function create(title: string): Promise<string> {
  return /^Created (\S+)/.exec(await coordinator.baton("create", title, "-d", `${title}.`))?.[1] ?? "";
}

async function assign(title: string, ...flags: string[]): Promise<{ id: string; sentence: string }> {
  const id = await create(title);
  const output = await coordinator.baton("assign", id, "--into", "main", ...flags);
  return { id, sentence: /^Do bean .*$/m.exec(output)?.[0] ?? "" };
}

mkdirSync(coordinator.path("src"));
writeFileSync(coordinator.path("src/paging.txt"), "inclusive\n");
writeFileSync(coordinator.path("test.sh"), TEST);
await coordinator.git("init", "-q", "--bare", remote);
await coordinator.git("init", "-q");
await coordinator.baton("init");
await coordinator.git("add", "-A");
await coordinator.git("commit", "-qm", "Start");
await coordinator.git("remote", "add", "origin", remote);
await coordinator.git("push", "-qu", "origin", "main");
await executor.git("clone", "-q", remote, ".");

const { id, sentence } = await assign("Fix paging", "--check", "tests=sh test.sh");
await executor.baton("claim", sentence);
await executor.exits(3, "update", id, "--status", "completed");
console.log("ok: a bean is assigned, claimed and guarded");

writeFileSync(executor.path("src/paging.txt"), "exclusive\n");
await executor.baton("handoff", id, "Fix the paging.");
await executor.git("checkout", "-q", "--", "src");
await executor.baton("resume", id);
assert.equal(readFileSync(executor.path("src/paging.txt"), "utf8").trim(), "exclusive");
console.log("ok: unfinished work is handed off and restored");

await executor.git("commit", "-qam", "Fix paging");
assert.match(await executor.baton("ready", id, "--push"), /^proven/m);
await coordinator.baton("land", id);
assert.equal(await coordinator.git("show", "origin/main:src/paging.txt"), "exclusive");
console.log("ok: the work is proven and landed");

const script = String.raw`printf '%s\n' 'a\\b "c" *' > words.txt`;
const worked = await assign("Write the words", "--check", "words=test -f words.txt");
await coordinator.baton("work", worked.id, "--land", "--", script);
assert.equal(await coordinator.git("show", "origin/main:words.txt"), String.raw`a\\b "c" *`);
assert.doesNotMatch(await coordinator.git("worktree", "list"), /\n/);
console.log("ok: `work` has an agent do a bean, lands it, and removes its worktree");

const beats = join(root, "beats").replaceAll("\\", "/");
async function expectNoMoreBeats(what: string): Promise<void> {
  await Bun.sleep(500);
  const before = readFileSync(beats, "utf8");
  await Bun.sleep(1500);
  assert.equal(readFileSync(beats, "utf8"), before, `a child of the check outlived ${what}`);
}
const endless = `slow=while :; do echo . >> '${beats}'; sleep 0.1; done & wait`;
const slow = await assign("Never end", "--check", endless, "--timeout", "5s");
await executor.baton("claim", slow.sentence);
writeFileSync(executor.path("src/paging.txt"), "endless\n");
await executor.git("commit", "-qam", "Never end");
await executor.exits(5, "ready", slow.id, "--push");
await expectNoMoreBeats("its time limit");
const leftBehind = readdirSync(temporary).filter((name) => name.startsWith("baton-tmp-"));
assert.deepEqual(leftBehind, []);
console.log("ok: a time limit ends the check's children, and no temporary folder is left");

rmSync(beats);
const killed = executor.start("ready", slow.id, "--push");
while (!existsSync(beats) && killed.exitCode === null) await Bun.sleep(20);
killed.kill();
await killed.exited;
await expectNoMoreBeats("Baton");
console.log("ok: the check's children end with Baton");

const plain = await create("Stay open");
const store = coordinator.path("beans");
const file = join(store, readdirSync(store).find((name) => name.startsWith(plain)) ?? plain);
const handle = openSync(file, "r");
const update = coordinator.start("update", plain, "--priority", "high");
// The new text is written beside the file, and then renamed over it.
while (!readdirSync(store).some((name) => name.endsWith(".tmp")) && update.exitCode === null) await Bun.sleep(20);
await Bun.sleep(300);
closeSync(handle);
assert.equal(await update.exited, 0, "`update` failed on a file that was open for a moment");
assert.match(readFileSync(file, "utf8"), /^priority: high/m);
console.log("ok: a file that another program has open is replaced");

rmSync(root, { recursive: true, maxRetries: 5 });
