// `baton work`: how near it comes to the agents' own time, its memory over many beans, and what an idle watch costs.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, ENVIRONMENT, newRepository, ROOT, run, sh, type Timing, write } from "./rig.ts";

export const SUITE = `echo "TAP version 13"; n=0; failed=0
for file in test/*; do n=$((n + 1)); if . "./$file"; then echo "ok $n - $file"; else echo "not ok $n - $file"; failed=1; fi; done
echo "1..$n"; exit $failed
`;
const WORK = 'touch "$BATON_BEAN.txt"; echo "test -f $BATON_BEAN.txt" > "test/$BATON_BEAN"';
const [AGENT_SECONDS, JOBS, BEANS] = [5, 4, 20];
const IDLE_MINUTES = 2;

/** A clone whose remote has `count` independent beans assigned, each to be proven and landed on `main`. */
function assignedEpic(name: string, count: number): string {
  const top = newRepository(name);
  write(join(top, "suite.sh"), SUITE);
  write(join(top, "test/first"), "true\n");
  sh(
    top,
    `rm -rf ../${name}.git; ${BINARY} init; git add -A; git commit -qm Start; git init -q --bare ../${name}.git
    git remote add origin "$PWD/../${name}.git"; git push -qu origin main`,
  );
  const epic = run(top, BINARY, "create", "Epic", "-t", "epic").split(" ")[1] ?? "";
  for (let number = 1; number <= count; number++)
    run(top, BINARY, "create", `Bean ${number}`, "-d", "Add it.", "--parent", epic);
  run(top, BINARY, "assign", epic, "--each", "--into", "main", "--check", "tests=sh suite.sh");
  return top;
}

/** `memory` has the loop's resident MiB at each landing. */
async function landAll(top: string, agent: string): Promise<{ milliseconds: number; memory: number[] }> {
  const start = performance.now();
  const argv = [BINARY, "work", "-j", String(JOBS), "--land", "--", agent];
  const child = Bun.spawn(argv, { cwd: top, env: ENVIRONMENT, stdout: "ignore", stderr: "pipe" });
  const memory = [];
  let said = "";
  for await (const chunk of child.stderr) {
    const text = Buffer.from(chunk).toString();
    said = (said + text).slice(-2000);
    for (const _ of text.matchAll(/ landed on main/g))
      memory.push(Number(Bun.spawnSync(["ps", "-o", "rss=", "-p", String(child.pid)]).stdout.toString()) / 1024);
  }
  if ((await child.exited) !== 0) throw new Error(`baton work exited ${child.exitCode}\n${said}`);
  return { milliseconds: performance.now() - start, memory };
}

async function speed(): Promise<Timing> {
  const times = [];
  for (let round = 0; round < 3; round++)
    times.push((await landAll(assignedEpic("twenty", BEANS), `sleep ${AGENT_SECONDS}; ${WORK}`)).milliseconds);
  const ideal = (BEANS / JOBS) * AGENT_SECONDS * 1000;
  const milliseconds = times.sort((a, b) => a - b)[1] ?? Number.NaN;
  return {
    name: `${BEANS} beans, ${JOBS} agents of ${AGENT_SECONDS} s`,
    milliseconds,
    mebibytes: 0,
    most: { milliseconds: 1.5 * ideal },
  };
}

async function memory(): Promise<Timing> {
  const { milliseconds, memory } = await landAll(assignedEpic("many", 200), WORK);
  const median = (from: number): number => memory.slice(from, from + 50).sort((a, b) => a - b)[25] ?? Number.NaN;
  const [early, late] = [median(25), median(150)];
  const text = `${early.toFixed(0)} MiB around the 50th landing, ${late.toFixed(0)} around the 175th (at most 1.2 x)`;
  return {
    name: "200 beans",
    milliseconds,
    mebibytes: Math.max(...memory),
    finding: { text, isMet: late <= 1.2 * early },
  };
}

/** Its one bean waits for an executor. The start's own fetches are not counted. */
async function idle(): Promise<Timing> {
  const top = assignedEpic("idle", 1);
  const log = join(ROOT, "connections");
  for (const service of ["upload", "receive"])
    run(top, "git", "config", `remote.origin.${service}pack`, `echo >> ${log}; git ${service}-pack`);
  const child = Bun.spawn([BINARY, "work", "--land", "--watch"], { cwd: top, env: ENVIRONMENT, stderr: "ignore" });
  await Bun.sleep(5000);
  const before = readFileSync(log).length;
  await Bun.sleep(IDLE_MINUTES * 60_000);
  const rate = (readFileSync(log).length - before) / IDLE_MINUTES;
  const isWatching = child.exitCode === null;
  child.kill();
  const finding = { text: `${rate} connections a minute (at most 4)`, isMet: isWatching && rate <= 4 };
  return { name: "an idle --watch", milliseconds: IDLE_MINUTES * 60_000, mebibytes: 0, finding };
}

export async function work(): Promise<Timing[]> {
  return [await speed(), await memory(), await idle()];
}
