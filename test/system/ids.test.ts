import { expect, test } from "bun:test";
import { findByPrefix } from "../../src/system/ids.ts";

const CANDIDATES = [{ id: "ab12" }, { id: "ab34" }];

function lookUp(prefix, options = {}) {
  try {
    return findByPrefix(CANDIDATES, prefix, { noun: "event", hint: "list them", ...options });
  } catch (error) {
    return error;
  }
}

test("a prefix names one candidate, in either case", () => {
  expect(lookUp("AB1")).toBe(CANDIDATES[0]);
});

test("no match and several matches are different errors, unless the caller gives one code", () => {
  expect(lookUp("c")).toMatchObject({ code: "NOT_FOUND", kind: "error", hint: "list them" });
  expect(lookUp("ab")).toMatchObject({ code: "AMBIGUOUS_ID", kind: "error", details: ["ab12", "ab34"] });
  for (const prefix of ["c", "ab"])
    expect(lookUp(prefix, { code: "USAGE" })).toMatchObject({ code: "USAGE", kind: "usage" });
});
