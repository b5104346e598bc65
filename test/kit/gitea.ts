// A real Gitea on loopback. The first test that asks for a repository starts it, and the end of the run stops it.
import { chmodSync, chownSync, copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { temporaryFolder } from "./temporary.ts";

const TOOLS = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "baton-test-tools/bin");
const PROGRAM = Bun.which("gitea", { PATH: `${process.env.PATH}:${TOOLS}` });
const NOBODY = 65534;
const PATIENCE = 120_000;
/** Each push starts Gitea again for every hook, and collecting garbage would double the cost of each start. */
const GO_SETTINGS = { GOGC: "off", GOMEMLIMIT: "512MiB", GOMAXPROCS: "1" };

const hasGitea = PROGRAM !== null;

let folder = "";
let child = null;
let starting = null;
let repositories = 0;
let warned = false;

/** For `describe.skipIf(withoutGitea())`: says once why those tests are skipped. */
export function withoutGitea() {
  if (!hasGitea && !warned) console.warn("Skipping the tests against Gitea: there is no `gitea` on PATH.");
  warned = true;
  return !hasGitea;
}

/**
 * A new, empty, private repository, seen as dana, who owns it. `second` is the same for erin, who may write to it.
 * Give a machine `env` for Baton and `gitEnv` for git, which then needs no credentials in `cloneUrl`.
 */
export async function giteaRepository() {
  starting ??= start();
  const { base, dana, erin } = await starting;
  const repo = `demo-${++repositories}`;
  await dana.api("POST", "/orgs/acme/repos", { name: repo, private: true, default_branch: "main" });
  await dana.api("PUT", `/repos/acme/${repo}/collaborators/erin`, { permission: "write" });
  /** Gitea counts a repository as empty, with no pull requests, until a moment after its first push. */
  async function noticed() {
    for (
      const limit = Date.now() + PATIENCE;
      (await dana.api("GET", `/repos/acme/${repo}`)).empty;
      await Bun.sleep(50)
    ) {
      if (Date.now() > limit) throw new Error(`nothing was pushed to acme/${repo}`);
    }
  }
  return {
    ...dana,
    second: erin,
    base,
    owner: "acme",
    repo,
    url: `${base}/acme/${repo}`,
    cloneUrl: `${base}/acme/${repo}.git`,
    /** What the paths of this repository start with in `api`. */
    path: `/repos/acme/${repo}`,
    /** Gitea runs every executable file in its `hooks/pre-receive.d`. */
    bare: join(folder, "repositories/acme", `${repo}.git`),
    /** Gives its address. */
    async openPull(head, into = "main") {
      await noticed();
      return (await dana.api("POST", `/repos/acme/${repo}/pulls`, { head, base: into, title: head })).html_url;
    },
    noticed,
  };
}

export async function stopGitea() {
  child?.kill("SIGKILL");
  await child?.exited;
  if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

async function start() {
  folder = temporaryFolder("baton-gitea-");
  const gitea = launcher();
  const port = freePort();
  const base = `http://127.0.0.1:${port}`;
  writeFileSync(join(folder, "app.ini"), configuration(port));
  if (process.getuid() === 0) for (const name of [".", "app.ini"]) chownSync(join(folder, name), NOBODY, NOBODY);
  const log = join(folder, "output");
  child = gitea(["web"], Bun.file(log));
  process.on("exit", () => child.kill("SIGKILL"));
  for (const limit = Date.now() + PATIENCE; !(await isUp(base)); await Bun.sleep(50)) {
    if (child.exitCode !== null || Date.now() > limit) throw new Error(`Gitea did not start\n${readFileSync(log)}`);
  }
  const dana = await addUser(gitea, base, "dana");
  const erin = await addUser(gitea, base, "erin");
  await dana.api("POST", "/orgs", { username: "acme" });
  return { base, dana, erin };
}

/** Gitea refuses to run as root. The user that runs it instead cannot read root's home, so it gets a copy. */
function launcher() {
  let argv = [PROGRAM];
  if (process.getuid() === 0) {
    const copy = join(folder, "gitea");
    copyFileSync(PROGRAM, copy);
    chmodSync(copy, 0o755);
    argv = ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", copy];
  }
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    GITEA_WORK_DIR: folder,
    GIT_CONFIG_NOSYSTEM: "1",
    ...GO_SETTINGS,
  };
  return (args, output) =>
    Bun.spawn([...argv, "--config", join(folder, "app.ini"), ...args], {
      cwd: folder,
      env,
      stdout: output,
      stderr: output,
    });
}

function freePort() {
  const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = listener;
  listener.stop(true);
  return port;
}

function isUp(base) {
  return fetch(`${base}/api/healthz`).then(
    (response) => response.ok,
    () => false,
  );
}

async function addUser(gitea, base, login) {
  const account = ["--username", login, "--email", `${login}@example.com`, "--must-change-password=false"];
  const adding = gitea(["admin", "user", "create", ...account, "--random-password", "--access-token"], "pipe");
  const output = (await Promise.all([adding.stdout.text(), adding.stderr.text()])).join("");
  const token = /\b[0-9a-f]{40}\b/.exec(output)?.[0];
  if (token === undefined) throw new Error(`Gitea made no token for ${login}\n${output}`);
  return {
    login,
    env: { GITEA_URL: base, GITEA_TOKEN: token },
    gitEnv: {
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: `http.${base}/.extraHeader`,
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`${login}:${token}`)}`,
    },
    /** `path` is below `/api/v1`. Gives the parsed reply, and throws unless it is a success. */
    async api(method, path, body) {
      const response = await fetch(`${base}/api/v1${path}`, {
        method,
        headers: { authorization: `token ${token}`, "content-type": "application/json" },
        body: body && JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}\n${text}`);
      return text === "" ? undefined : JSON.parse(text);
    },
  };
}

function configuration(port) {
  return `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
LFS_JWT_SECRET = ${Buffer.alloc(32, "baton").toString("base64url")}
[lfs]
PATH = ${folder}/lfs
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[repository]
ROOT = ${folder}/repositories
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[packages]
ENABLED = false
[log]
LEVEL = Warn
`;
}
