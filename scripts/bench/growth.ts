// How much a claim adds to the ledger among 20,000 refs, and how large `.git` gets over 500 attempts.
import { join } from "node:path";
import { assignNew, finding, metered, serve } from "./remote.ts";
import { BINARY, newRepository, run, sh, type Timing, write } from "./rig.ts";

const [REFS, ATTEMPTS] = [20_000, 500];

async function claimAmongRefs(): Promise<Timing> {
  const top = newRepository("many-refs");
  serve(top);
  const tip = run(top, "git", "rev-parse", "HEAD");
  const names = Array.from({ length: REFS }, (_, number) =>
    number % 10 ? `tags/build-${number}` : `heads/topic-${number}`,
  );
  write(join(top, ".git/refs.txt"), names.map((name) => `create refs/${name} ${tip}\n`).join(""));
  sh(`${top}.git`, `git update-ref --stdin < ${top}/.git/refs.txt; git pack-refs --all`);
  const { id } = assignNew(top);
  const size = (): number =>
    Number(sh(top, "git ls-tree -r -l refs/baton/ledger | awk '{ sum += $4 } END { print sum }'"));
  const before = size();
  const traffic = await metered(top, ["claim", id]);
  const added = size() - before;
  return finding(
    "claim, among 20,000 refs",
    traffic,
    `the ledger grew by ${added} bytes (at most 10,000)`,
    added <= 10_000,
  );
}

function manyAttempts(): Timing {
  const top = newRepository("attempts");
  write(
    join(top, ".git/plan.yml"),
    'title: Try\npatience: 1000\nsteps:\n  - { id: one, title: One, check: "false" }\n',
  );
  sh(top, "git config gc.auto 6700; git config gc.autoDetach false; git commit -q --allow-empty -m Start");
  const id = run(top, BINARY, "run", "start", "--plan", ".git/plan.yml", "--as", "codex");
  const start = performance.now();
  let peak = 0;
  const kibibytes = (): number => Number(sh(top, "du -sk .git | cut -f1"));
  for (let number = 1; number <= ATTEMPTS; number++) {
    // The check fails, and with it the command.
    sh(top, `echo ${number} > file; ${BINARY} run attempt ${id} --as codex --approach 'Try ${number}' || [ $? = 5 ]`);
    peak = Math.max(peak, kibibytes());
  }
  const milliseconds = (performance.now() - start) / ATTEMPTS;
  const size = kibibytes();
  sh(top, "git gc -q");
  const packed = kibibytes();
  const text = `.git has ${size} KiB, ${(size / packed).toFixed(1)} x its packed size (at most 5), and had ${peak} at most`;
  return finding("run attempt, 500 times", { milliseconds }, text, size <= 5 * packed);
}

export async function growth(): Promise<Timing[]> {
  return [await claimAmongRefs(), manyAttempts()];
}
