import { rmSync } from "node:fs";
import { join } from "node:path";
import { grepOf, idOf, named, RARE_WORD, storeOf } from "./beans.ts";
import { BINARY, EMPTY, emptyProgram, ROOT, run, sh, type Timing, type Trial, time } from "./rig.ts";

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
    let edits = 0;
    const single = {
      show: () => ["show", idOf(count / 2)],
      update: () => ["update", idOf(count / 2), "-p", edits++ % 2 === 0 ? "high" : "low"],
      create: () => ["create", "Made by the benchmark"],
    };
    for (const [work, words] of Object.entries(single)) {
      const target = count === 10_000 && { target: { times: 8, of: EMPTY } };
      short.push({ name: named(work, count), directory, argv: () => [BINARY, ...words()], ...target });
    }
    long.push(await grepOf(count), ...listsOf(count, directory));
  }
  // These miss the quick reader, as would a block scalar or an anchor in the front matter.
  for (const { name, target: _, most: __, ...trial } of listsOf(10_000, await storeOf(10_000, "\r\n")).slice(0, 2))
    long.push({ ...trial, name: `${name}, CRLF` });
  sh(ROOT, "sync");
  const timings = time(short, 60);
  sh(ROOT, "find store-*/beans -name '*--made-by-the-benchmark.md' -delete");
  return [...timings, ...time(long, 9)];
}

function listsOf(count: number, directory: string): Trial[] {
  const forget = (): void => rmSync(join(directory, ".git/baton/cache"), { recursive: true, force: true });
  // A cache that is wholly current would be a kinder case than an agent meets.
  const edit = (): void => void run(directory, BINARY, "update", idOf(7), "--body-append", "More.");
  return Object.entries(LISTS).flatMap(([work, flags]) =>
    ["no cache", ""].map((state) => {
      const name = (size: number): string => `${named(work, size)}${state && `, ${state}`}`;
      return {
        name: name(count),
        directory,
        argv: [BINARY, "list", ...flags],
        prepare: state ? forget : edit,
        ...(count === 10_000 && {
          target: { times: state ? 6 : 2, of: named("grep", count) },
          most: { mebibytes: 150 },
        }),
        ...(count === 100_000 && { target: { times: 12, of: name(10_000) } }),
      };
    }),
  );
}
