// A remote behind a stand-in for ssh, which counts each clone's connections and bytes, and adds latency.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { BINARY, ENVIRONMENT, ROOT, run, sh, type Timing, write } from "./rig.ts";
import { SUITE } from "./work.ts";

const SSH = join(ROOT, "ssh");
// The host in the URL is not used. `tee` and `wc` run only where bytes are counted, since they take CPU.
write(
  SSH,
  `for command; do :; done
echo >> "\${METER:-/dev/null}"
[ -z "$LATENCY" ] || sleep "$LATENCY"
[ -n "$BYTES" ] || exec sh -c "$command"
sh -c "$command" | tee -a "$METER.bytes"
`,
);

export interface Traffic {
  connections: number;
  /** What the remote sent. */
  bytes: number;
  milliseconds: number;
}

/** Gives the repository at `top` a store and a test suite, and pushes it to a new remote. Returns that remote's URL. */
export function serve(top: string): string {
  const url = `ssh://stand-in${top}.git`;
  write(join(top, "suite.sh"), SUITE);
  write(join(top, "test/first"), "true\n");
  sh(
    top,
    `git config --global core.sshCommand 'sh ${SSH}'; git config --global ssh.variant ssh
    rm -rf ${top}.git; ${BINARY} init; git add -A; git commit -qm 'Add a store'; git clone -q --bare . ${top}.git
    git remote add origin ${url}; git fetch -q; git branch -qu origin/main; git remote set-head origin main`,
  );
  return url;
}

export function cloneOf(url: string, name: string, ...options: string[]): string {
  rmSync(join(ROOT, name), { recursive: true, force: true });
  run(ROOT, "git", "clone", "-q", ...options, url, name);
  return join(ROOT, name);
}

/** Returns the new bean's id and sentence. */
export function assignNew(top: string): { id: string; sentence: string } {
  const id = run(top, BINARY, "create", "Add a file", "-d", "Add it.").split(" ")[1] ?? "";
  return { id, sentence: run(top, BINARY, "assign", id, "--into", "main", "--check", "tests=sh suite.sh") };
}

export function commitWork(top: string, id: string): void {
  sh(top, `touch ${id}.txt; echo 'test -f ${id}.txt' > test/${id}; git add ${id}.txt test; git commit -qm Work`);
}

/** Runs one command of Baton. `latency` is the seconds that each connection takes to open. */
export async function metered(
  top: string,
  words: readonly string[],
  { latency = "", countsBytes = false } = {},
): Promise<Traffic> {
  const meter = join(top, ".git/meter");
  for (const file of [meter, `${meter}.bytes`]) rmSync(file, { force: true });
  const env = { ...ENVIRONMENT, METER: meter, LATENCY: latency, BYTES: countsBytes ? "1" : "" };
  const start = performance.now();
  const child = Bun.spawn([BINARY, ...words], { cwd: top, env, stdout: "ignore", stderr: "pipe" });
  const [said, code] = await Promise.all([child.stderr.text(), child.exited]);
  if (code !== 0) throw new Error(`baton ${words.join(" ")} exited ${code}\n${said}`);
  const size = (file: string): number => (existsSync(file) ? readFileSync(file).length : 0);
  return { milliseconds: performance.now() - start, connections: size(meter), bytes: size(`${meter}.bytes`) };
}

export function finding(
  name: string,
  { milliseconds }: Pick<Traffic, "milliseconds">,
  text: string,
  isMet: boolean,
): Timing {
  return { name, milliseconds, mebibytes: 0, finding: { text, isMet } };
}
