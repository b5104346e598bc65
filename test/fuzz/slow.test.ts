import { expect, test } from "bun:test";
import fc from "fast-check";
import { extractProse } from "../../src/markdown/blocks.ts";
import { covers } from "../../src/relay/rules/limits.ts";
import { PUMPED } from "./pumped.ts";

test.each(PUMPED)("reading stays quick with %s", (_, repeats, read, expected) => {
  expect(read(repeats)).toEqual(expected);
});

test("a long paragraph keeps its lines and its code spans", () => {
  expect(extractProse("a `<b>` c\n".repeat(1000)).trim()).toBe("a   c\n".repeat(1000).trim());
});

test("a limit's stars match as a regular expression's would", () => {
  const word = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  const agrees = (glob, ref) =>
    covers(glob, { url: "", ref }) === new RegExp(`^${glob.replaceAll("*", ".*")}$`).test(ref);
  fc.assert(fc.property(word("a", "b", "*"), word("a", "b"), agrees), { seed: 1, numRuns: 2000 });
});
