// Times Baton's commands beside the programs that their targets name. Arguments choose among the parts.

import { cpus } from "node:os";
import { columns } from "../src/system/text.ts";
import { board } from "./bench/board.ts";
import { claim } from "./bench/claim.ts";
import { crowd } from "./bench/crowd.ts";
import { growth } from "./bench/growth.ts";
import { hooks } from "./bench/hooks.ts";
import { large } from "./bench/large.ts";
import { ledger } from "./bench/ledger.ts";
import { lines } from "./bench/lines.ts";
import { network } from "./bench/network.ts";
import { peer } from "./bench/peer.ts";
import { review } from "./bench/review.ts";
import type { Timing } from "./bench/rig.ts";
import { busy, store } from "./bench/store.ts";
import { work } from "./bench/work.ts";

const PARTS = new Map<string, () => Timing[] | Promise<Timing[]>>(
  Object.entries({
    store,
    busy,
    peer,
    ledger,
    lines,
    claim,
    hooks,
    review,
    board,
    work,
    network,
    large,
    crowd,
    growth,
  }),
);

function verdicts({ milliseconds, mebibytes, target, most, finding }: Timing, all: readonly Timing[]): string[] {
  const judged = (text: string, isMet: boolean): string => `${text}${isMet ? "" : " MISSED"}`;
  const ratio = milliseconds / (all.find((other) => other.name === target?.of)?.milliseconds ?? Number.NaN);
  return [
    finding && judged(finding.text, finding.isMet),
    target && judged(`${ratio.toFixed(2)} x "${target.of}" (at most ${target.times})`, ratio <= target.times),
    most?.mebibytes && judged(`at most ${most.mebibytes} MiB`, mebibytes <= most.mebibytes),
    most?.milliseconds && judged(`at most ${most.milliseconds} ms`, milliseconds <= most.milliseconds),
  ].filter((verdict) => typeof verdict === "string");
}

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const names = process.argv.length > 2 ? process.argv.slice(2) : [...PARTS.keys()];
const unknown = names.find((name) => !PARTS.has(name));
if (unknown !== undefined) refuse(`there is no part "${unknown}"; the parts are ${[...PARTS.keys()].join(", ")}`);
if (names.includes("store") && !Bun.which("time"))
  refuse("memory is measured with GNU time; install the package `time`");
console.log(`${cpus()[0]?.model}, ${cpus().length} cores, ${process.platform} ${process.arch}, Bun ${Bun.version}`);
for (const name of names) {
  const timings = (await PARTS.get(name)?.()) ?? [];
  const rows = timings.map((each) => [
    each.name,
    `${each.milliseconds.toFixed(1)} ms`,
    each.mebibytes > 0 ? `${each.mebibytes.toFixed(0)} MiB` : "",
    verdicts(each, timings).join("; "),
  ]);
  if (rows.some((row) => row.at(-1)?.includes("MISSED"))) process.exitCode = 1;
  console.log(`\n${columns([[name.toUpperCase(), "median", "peak", "target"], ...rows]).join("\n")}`);
}
