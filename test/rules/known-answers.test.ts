import { expect, test } from "bun:test";
import { namesOnlyObjects } from "../../src/git/known-answers.ts";

test.each([
  ["merge-base A A", true],
  ["diff-tree -r -z A A^{tree} -- HEAD", true],
  ["-c core.quotePath=false diff-tree A A", true],
  ["-c diff.orderFile=x diff-tree A A", false],
  ["log --all-match --grep=x A ^A --", true],
  ["merge-base A refs/remotes/origin/main", false],
  ["diff-tree A HEAD", false],
  ["log --format=%H", false],
  ["log A --not --remotes", false],
  ["log A --not --branches=bean/*", false],
  ["log --walk-reflogs A", false],
  ["rev-list --stdin A", false],
  ["rev-list --objects --missing=print A", false],
  ["read-tree A", false],
])("git's answer to `%s` may be kept: %p", (line, expected) => {
  expect(namesOnlyObjects(line.replace(/\bA\b/g, "a".repeat(40)).split(" "))).toBe(expected);
});
