// The ways in which a command is cut short. Each gives the points at which it can strike, and strikes at one.
import { readFileSync } from "node:fs";
import { BINARY } from "../kit/sandbox.ts";

/** Starting a program, and each step of putting a file in place or taking one away. */
const STEPS = "vfork,fsync,rename,renameat,renameat2,link,linkat,symlink,unlink,unlinkat";
const PAGE = 4096;

export const canKill =
  Bun.which("strace") !== null && Bun.spawnSync(["strace", "-qq", "-o", "/dev/null", "true"]).success;
export const canFill =
  Bun.which("unshare") !== null && Bun.spawnSync(["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/tmp"]).success;

/** Runs the command whole, and lists the system calls before which it can be killed. The last is its first output. */
export async function killPoints(place, words, scratch) {
  const result = await place.run([
    "strace",
    "-qq",
    "-o",
    `${scratch}/trace`,
    "-e",
    `trace=${STEPS}`,
    "-e",
    "signal=none",
    BINARY,
    ...words,
  ]);
  const counts = new Map();
  const calls = readFileSync(`${scratch}/trace`, "utf8").match(/^\w+\(.*/gm) ?? [];
  const points = calls.flatMap((line) => {
    const call = line.slice(0, line.indexOf("("));
    counts.set(call, (counts.get(call) ?? 0) + 1);
    // Those that fail change nothing, and those with a relative name are emptying a scratch folder.
    return / = -1 |^unlinkat\(\d/.test(line) ? [] : { call, count: counts.get(call) };
  });
  return { result, points: [...points, { call: "write", count: 1, path: `${scratch}/out` }] };
}

/** Returns when the programs that it had started have ended too, which it knows by a variable of theirs. */
export function kill(place, words, { call, count, path }, scratch) {
  const strace = [
    "strace",
    "-qq",
    "-o",
    "/dev/null",
    ...(path ? ["-P", path] : []),
    "-e",
    `inject=${call}:signal=KILL:when=${count}`,
  ];
  return place.run([
    "sh",
    "-c",
    `exec > ${scratch}/out; "$@"; code=$?
    while grep -qsF ${scratch}/running /proc/[0-9]*/environ; do sleep 0.02; done; exit $code`,
    "sh",
    "env",
    `FAULTED=${scratch}/running`,
    ...strace,
    BINARY,
    ...words,
  ]);
}

/** The same machine, on a disk that has room for `pages` more. What the command leaves there is copied back. */
export function fill(place, words, pages, scratch) {
  const script = `home=$1; shift; cp -a "$home" ${scratch}/disk; mount -t tmpfs none "$home"; cp -a ${scratch}/disk/. "$home"
    used=$(df -B1 --output=used "$home" | tail -n 1); mount -o remount,size=$((used + ${pages * PAGE})) "$home"
    cd "$PWD"; "$@"; code=$?
    rm -rf ${scratch}/disk; cp -a "$home" ${scratch}/disk; exit $code`;
  return place.run(["unshare", "-rm", "sh", "-c", script, "sh", place.home, BINARY, ...words]).then(async (result) => {
    await place.at("/").sh(`rm -rf ${place.home}; mv ${scratch}/disk ${place.home}`);
    return result;
  });
}
