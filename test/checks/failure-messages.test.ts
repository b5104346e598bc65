// The few lines that stand for a failure, from the output of real runners.
import { expect, test } from "bun:test";
import { readFailureMessages } from "../../src/checks/results/failure-messages.ts";
import { readTestStatement } from "../../src/checks/test-source.ts";
import { checked, sample } from "./samples.ts";

function messagesOf(output) {
  return readFailureMessages({ ...checked(output, 1), output }, { directories: ["/project"] });
}

test.each([
  ["bun", "error: wrong\nat a.test.js:2"],
  ["cargo", 'assertion failed: std::env::var("BUGS").unwrap().as_str() < n\nat src/lib.rs:7'],
  ["go", "a_test.go:3: wrong"],
  ["gotestsum", "a_test.go:3: wrong"],
  ["gradle", "java.lang.IllegalStateException at MathTest.java:6"],
  ["jest", "wrong"],
  ["maven", "java.lang.AssertionError: wrong\nat MathTest.java:7"],
  ["minitest", "RuntimeError: wrong\nat a_test.rb:5"],
  ["mocha", "Error: wrong"],
  ["node", "[Error: wrong]"],
  ["node-as-tap", "error: 'wrong'"],
  ["phpunit", "Exception: wrong\nat MathTest.php:4"],
  ["pytest", "ValueError: wrong"],
  ["rspec", 'Failure/Error: it("divides") { expect(B).to be < 1 }\n  expected: < 1\n       got:   2\nat ./a_spec.rb:4'],
  ["tape", "expected: true\nactual:   false\nat a.js:1"],
  ["unittest", "ValueError: wrong\nat test_a.py:7"],
  ["uvu", "wrong"],
  ["vitest", "Error: wrong"],
])("the first failure under %s is a test and its message", (runner, text) => {
  expect(messagesOf(sample(`${runner}/two-bugs`))[0]).toMatchObject({ test: expect.any(String), text });
});

test.each([
  ["bun/import", "Cannot find module './missing.js'"],
  ["cargo/build", "cannot find function `missing` in this scope\n --> src/lib.rs:1:22"],
  ["go/build", "calc/a_test.go:4:32: undefined: missing"],
  ["go/crash", "panic: boom"],
  ["jest/build", "SyntaxError: a.test.js: Unexpected token (2:26)"],
  ["node/build", "SyntaxError: Unexpected token '='"],
  ["pytest/build", "def test_broken(:"],
  ["pytest/crash", "line 3 in test_dies"],
])("%s gives its first error", (name, part) => {
  expect(messagesOf(sample(`../../runs/samples/${name}.txt`))[0].text).toContain(part);
});

test("tests with the same message are one failure, and a secret in it is redacted", () => {
  const failure = (name) => `not ok - ${name}\n  got: ghp_${"a1B2".repeat(9)}\n`;
  expect(messagesOf(`${failure("a")}${failure("b")}1..2\n`)).toEqual([
    { test: "a", others: 1, text: "got: [redacted]" },
  ]);
});

test("a long comparison keeps its legend and the lines that differ", () => {
  const same = Array.from({ length: 9 }, (_, index) => `  row ${index}`);
  const lines = ["toEqual", "- Expected", "+ Received", ...same, "- old", "+ new"].map((line) => `  ${line}`);
  expect(messagesOf(["not ok - a", ...lines, "1..1"].join("\n"))[0].text).toBe(
    "toEqual\n- Expected\n+ Received\n  row 8\n- old\n+ new\n…",
  );
});

test("a statement is quoted from a test inside the project, and from no other file", () => {
  const read = (path) => readTestStatement(import.meta.dir, path, 2);
  expect(read("failure-messages.test.ts")).toBe('import { expect, test } from "bun:test";');
  expect(["samples.ts", "../runs/document.test.ts", "missing.test.ts"].map(read)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});
