import { grepOf, idOf, named, RARE_WORD, storeOf, writeBean } from "./beans.ts";
import { relaysOf } from "./relays.ts";
import { BINARY, EMPTY, emptyProgram, generated, ROOT, run, sh, type Timing, type Trial, time } from "./rig.ts";

const LISTS = { "list --json": ["--json"], "list --ready": ["--ready"], "list -S": ["-S", RARE_WORD] };
const SIZES = [100, 1000, 10_000, 100_000];

export async function store(): Promise<Timing[]> {
  const short: Trial[] = [
    emptyProgram(),
    { name: "--version", directory: ROOT, argv: [BINARY, "--version"], target: { times: 2, of: EMPTY } },
  ];
  const long: Trial[] = [];
  for (const count of SIZES) {
    const directory = await storeOf(count);
    short.push(...singlesOf(count, directory));
    long.push(await grepOf(count), ...listsOf(count, directory));
  }
  // These miss the quick reader, as would a block scalar or an anchor in the front matter.
  for (const { name, most: _, ...trial } of listsOf(10_000, await storeOf(10_000, "\r\n")).slice(0, 2))
    long.push({ ...trial, name: `${name}, CRLF` });
  sh(ROOT, "sync");
  const timings = time(short, 60);
  sh(ROOT, "find store-*/beans -name '*--made-by-the-benchmark.md' -delete");
  return [...timings, ...time(long, 9)];
}

/** The store that the targets are for: 10,000 beans, of which 1,000 have open relays, in a ledger of 100,000 events. */
export async function busy(): Promise<Timing[]> {
  const relays = await relaysOf(5000, 1000);
  const directory = await generated("store-busy", (top) => {
    sh(top, `rm -rf .git; cp -a ${relays}/. .`);
    for (let index = 1000; index < 10_000; index++) writeBean(top, index);
    sh(top, `git add -A; git commit -qm 'Add beans'; git gc -q; ${BINARY} list`);
  });
  const withRelays = (trial: Trial, times: number, of: string): Trial => ({
    ...trial,
    name: `${trial.name}, with relays`,
    target: { times, of },
  });
  const grep = { ...(await grepOf(10_000)), directory };
  const singles = singlesOf(10_000, directory).map((trial) => withRelays(trial, 4, EMPTY));
  const lists = listsOf(10_000, directory).map((trial) =>
    withRelays(trial, trial.name.endsWith("no cache") ? 3 : 1, grep.name),
  );
  const timings = time([emptyProgram(), ...singles], 60);
  sh(directory, "find beans -name '*--made-by-the-benchmark.md' -delete");
  return [...timings, ...time([grep, ...lists], 9)];
}

function singlesOf(count: number, directory: string): Trial[] {
  let edits = 0;
  const works = {
    show: () => ["show", idOf(count * 0.7)],
    update: () => ["update", idOf(count * 0.7), "-p", edits++ % 2 === 0 ? "high" : "low"],
    create: () => ["create", "Made by the benchmark"],
  };
  return Object.entries(works).map(([work, words]) => ({
    name: named(work, count),
    directory,
    argv: () => [BINARY, ...words()],
  }));
}

function listsOf(count: number, directory: string): Trial[] {
  // The cache of relays stays. Filling that one is what the first `status` measures.
  const forget = (): void => void sh(directory, "rm -f .git/baton/cache/beans-* .git/baton/cache/bodies-*");
  // A cache that is wholly current would be a kinder case than an agent meets.
  const edit = (): void => void run(directory, BINARY, "update", idOf(count - 7), "--body-append", "More.");
  return Object.entries(LISTS).flatMap(([work, flags]) =>
    ["no cache", ""].map((state) => {
      const name = (size: number): string => `${named(work, size)}${state && `, ${state}`}`;
      return {
        name: name(count),
        directory,
        argv: [BINARY, "list", ...flags],
        prepare: state ? forget : edit,
        ...(count === 10_000 && { most: { mebibytes: 150 } }),
        ...(count === 100_000 && { target: { times: 12, of: name(10_000) } }),
      };
    }),
  );
}
