// Times Baton's commands against an empty program that is compiled in the same way.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { columns } from "../src/system/text.ts";
import { compile } from "./build.ts";

interface Row {
  name: string;
  argv: readonly string[];
  /** The most that it may take, in multiples of the empty program's time. */
  target?: number;
}

const BINARY = resolve(import.meta.dir, "..", process.env.BATON_BINARY ?? "dist/baton");
const BEANS = 250;
const WARM_UPS = 20;
const ROUNDS = 300;
const BODY = "A dropped connection loses the file.\n\n- [ ] Retry three times\n- [ ] Say so in the log\n\n".repeat(20);

const root = mkdtempSync(join(tmpdir(), "baton-bench-"));
const project = join(root, "demo");

/** The first row is the one that the others are compared with. */
function rowsFor({ empty, id }: { empty: string; id: string }): Row[] {
  return [
    { name: "empty Bun program", argv: [empty] },
    { name: "baton --version", argv: [BINARY, "--version"], target: 2 },
    { name: "baton show ID", argv: [BINARY, "show", id], target: 6 },
  ];
}

function run(argv: readonly string[]): string {
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" };
  const { exitCode, stdout, stderr } = Bun.spawnSync([...argv], { cwd: project, env });
  if (exitCode !== 0) throw new Error(`${argv.join(" ")} exited ${exitCode}\n${stderr}`);
  return stdout.toString();
}

function compileEmpty(): string {
  writeFileSync(join(root, "empty.ts"), "");
  compile(join(root, "empty.ts"), join(root, "empty"));
  return join(root, "empty");
}

/** Returns the id of one of its beans. */
function generateStore(): string {
  mkdirSync(project);
  run(["git", "init", "-q"]);
  run([BINARY, "init"]);
  const created = Array.from({ length: BEANS }, (_, index) =>
    run([BINARY, "create", `Retry failed upload ${index + 1}`, "--tag", "uploads", "-d", BODY]),
  );
  return created.at(-1)?.split(" ")[1] ?? "";
}

/** Each round runs every row once, so that other work on the machine slows them all alike. */
function medians(rows: readonly Row[]): number[] {
  const timed = rows.map(({ argv }) => ({ argv, times: new Float64Array(WARM_UPS + ROUNDS) }));
  for (let round = 0; round < WARM_UPS + ROUNDS; round++) {
    for (const { argv, times } of timed) {
      const start = performance.now();
      run(argv);
      times[round] = performance.now() - start;
    }
  }
  return timed.map(({ times }) => times.slice(WARM_UPS).sort()[ROUNDS >> 1] ?? Number.NaN);
}

function report(rows: readonly Row[], times: readonly number[]): string {
  const lines = rows.map(({ name, target }, index) => {
    const time = times[index] ?? Number.NaN;
    const ratio = time / (times[0] ?? Number.NaN);
    const verdict = target === undefined ? "" : `${target}x, ${ratio <= target ? "met" : "MISSED"}`;
    return [name, `${time.toFixed(1)} ms`, `${ratio.toFixed(2)}x`, verdict];
  });
  return [
    `${cpus()[0]?.model}, ${cpus().length} cores, ${process.platform} ${process.arch}, Bun ${Bun.version}`,
    `Medians of ${ROUNDS} interleaved runs, in a git repository with ${BEANS} beans`,
    "",
    ...columns([["command", "median", "ratio", "target"], ...lines]),
  ].join("\n");
}

try {
  const rows = rowsFor({ empty: compileEmpty(), id: generateStore() });
  console.log(report(rows, medians(rows)));
} finally {
  rmSync(root, { recursive: true });
}
