// Times Baton's commands beside the programs that their targets name. Arguments choose among the parts.
import { cpus } from "node:os";
import { columns } from "../src/system/text.ts";
import { review } from "./bench/review.ts";
import type { Timing } from "./bench/rig.ts";
import { store } from "./bench/store.ts";

const PARTS = new Map<string, () => Timing[] | Promise<Timing[]>>(Object.entries({ store, review }));

function row({ name, milliseconds, mebibytes, target }: Timing, all: readonly Timing[]): string[] {
  const ratio = milliseconds / (all.find((other) => other.name === target?.of)?.milliseconds ?? Number.NaN);
  const verdict = target && [
    `${ratio.toFixed(2)} x ${target.of}`,
    `${target.times} x, ${ratio <= target.times ? "met" : "MISSED"}`,
  ];
  return [name, `${milliseconds.toFixed(1)} ms`, `${mebibytes.toFixed(0)} MiB`, ...(verdict ?? [])];
}

const names = process.argv.length > 2 ? process.argv.slice(2) : [...PARTS.keys()];
console.log(`${cpus()[0]?.model}, ${cpus().length} cores, ${process.platform} ${process.arch}, Bun ${Bun.version}`);
for (const name of names) {
  const part = PARTS.get(name);
  if (part === undefined) throw new Error(`there is no part "${name}"; the parts are ${[...PARTS.keys()].join(", ")}`);
  const timings = await part();
  console.log(
    `\n${columns([[name.toUpperCase(), "median", "peak", "ratio", "target"], ...timings.map((each) => row(each, timings))]).join("\n")}`,
  );
}
