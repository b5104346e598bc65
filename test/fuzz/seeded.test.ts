// BATON_FUZZ_RUNS sets how many inputs each parser gets, and BATON_FUZZ_SEED chooses other ones.
import { expect, test } from "bun:test";
import { BatonError } from "../../src/system/error.ts";
import { mutateText, pick, seeded } from "./mutate.ts";
import { PARSERS } from "./parsers.ts";
import { HISTORIES, mutateHistory, replayAll } from "./replays.ts";

const RUNS = Number(process.env.BATON_FUZZ_RUNS ?? 100);
const SEED = process.env.BATON_FUZZ_SEED ?? "baton";
const LIMIT = Math.max(120_000, RUNS * 100);

/** The first input on which `read` throws anything but a BatonError. */
function firstCrash(make, read) {
  const draw = seeded(SEED);
  for (let run = 0; run < RUNS; run++) {
    const input = make(draw);
    try {
      read(input);
    } catch (error) {
      if (!(error instanceof BatonError)) return { input, error };
    }
  }
  return undefined;
}

test.each(Object.keys(PARSERS))(
  "%s: a damaged sample is read or refused",
  (name) => {
    const { samples, read } = PARSERS[name];
    expect(() => read(samples[0])).not.toThrow();
    expect(firstCrash((draw) => mutateText(draw, pick(draw, samples), samples), read)).toBeUndefined();
  },
  LIMIT,
);

test(
  "events with odd payloads are replayed or set aside",
  () => {
    expect(HISTORIES.map(replayAll)).not.toContain(0);
    const make = (draw) => HISTORIES.map((history) => mutateHistory(draw, history));
    expect(firstCrash(make, (histories) => histories.map(replayAll))).toBeUndefined();
  },
  LIMIT,
);

test("a parser that trusts its input is caught", () => {
  const { samples } = PARSERS.events;
  expect(firstCrash((draw) => mutateText(draw, samples[0], samples), JSON.parse).error).toBeInstanceOf(SyntaxError);
});
