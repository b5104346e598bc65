// The bytes that a relay downloads in a repository of 30,000 files and 20,000 commits.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { assignNew, cloneOf, commitWork, finding, metered, serve } from "./remote.ts";
import { newRepository, run, sh, type Timing, write } from "./rig.ts";

const [FILES, COMMITS] = [30_000, 20_000];

/** The first commit has every file, and each later one rewrites one. A file is 2 KB that compress by half. */
function generate(top: string): void {
  function file(number: number, version: number): string {
    const text = createHash("shake256", { outputLength: 1024 }).update(`${number} ${version}`).digest("hex");
    return `M 100644 inline src/${number % 30}/${number % 997}/${number}.txt\ndata ${text.length}\n${text}\n`;
  }
  const commit = (number: number): string =>
    `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1_600_000_000 + number} +0000\ndata 6\nChange\n`;
  const stream = [commit(0), ...Array.from({ length: FILES }, (_, number) => file(number, 0))];
  for (let number = 1; number < COMMITS; number++) stream.push(commit(number), file(number, 1));
  write(join(top, ".git/stream"), stream.join(""));
  sh(top, "git fast-import --quiet < .git/stream; rm .git/stream; git reset -q --hard");
}

export async function large(): Promise<Timing[]> {
  const coordinator = newRepository("large");
  generate(coordinator);
  const url = serve(coordinator);
  const size = Number(sh(`${coordinator}.git`, "du -sk objects | cut -f1")) / 1024;
  const executor = cloneOf(url, "large-executor", "--depth=1");
  const timings: Timing[] = [];
  /** A change is all that the clone lacked of the relay's branch and of the ledger, as one pack. */
  async function weigh(name: string, top: string, words: string[], id: string): Promise<void> {
    const had = run(top, "git", "for-each-ref", "--format=^%(objectname)");
    write(join(top, ".git/change"), `bean/${id}\nrefs/baton/ledger\n${had}\n`);
    const known = `git cat-file --batch-check='%(objectname)' | grep -v ' missing$'`;
    const lacking = `{ head -2 ${top}/.git/change; tail -n +3 ${top}/.git/change | tr -d ^ | ${known} | sed s/^/^/; }`;
    const change = Number(sh(`${coordinator}.git`, `${lacking} | git pack-objects -q --revs --stdout | wc -c`));
    // A fetch and a push each begin with a list of the refs.
    const refs = 2 * Number(sh(`${coordinator}.git`, "git upload-pack --advertise-refs . | wc -c"));
    const traffic = await metered(top, words, { countsBytes: true });
    const text = `${traffic.bytes} bytes of a repository of ${size.toFixed(0)} MiB (at most 2 x ${change} + ${refs})`;
    timings.push(finding(name, traffic, text, traffic.bytes <= 2 * change + refs));
  }
  for (const last of ["verify", "land"]) {
    const { id, sentence } = assignNew(coordinator);
    const claim = await metered(executor, ["claim", sentence], { countsBytes: true });
    const commits = Number(run(executor, "git", "rev-list", "--count", "--remotes"));
    const text = `${claim.bytes} bytes; it then has ${commits} of ${COMMITS} commits (at most 100)`;
    if (last === "verify") timings.push(finding("claim, in a clone of depth 1", claim, text, commits <= 100));
    commitWork(executor, id);
    run(executor, "git", "push", "-q", "origin", "HEAD");
    if (last === "verify") await weigh("ready", executor, ["ready", id], id);
    else await metered(executor, ["ready", id]);
    await weigh(last, coordinator, [last, id], id);
  }
  return timings;
}
