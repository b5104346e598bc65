import { stablePath, testName, withAncestors } from "./parsed-output.ts";

/** A test or a suite, in a format that shows nesting by indentation. */
export interface TestNode {
  name: string;
  indent: number;
  failed: boolean;
  /** Skipped, or marked as still to do. */
  skipped: boolean;
  file?: string;
  parent?: TestNode;
}

/** For a test that is printed after its children: takes them out of `orphans`, and puts the test there instead. */
export function adopt(orphans: TestNode[], test: TestNode): void {
  for (let last = orphans.at(-1); last !== undefined && last.indent > test.indent; last = orphans.at(-1)) {
    last.parent ??= test;
    orphans.pop();
  }
  orphans.push(test);
}

/** The names of the failing tests. A suite is named only if it failed and none of its tests did, as when a hook throws. */
export function failingLeaves(tests: readonly TestNode[]): string[] {
  const failed = tests.filter((test) => test.failed && !withAncestors(test).some(({ skipped }) => skipped));
  const parents = new Set(failed.flatMap((test) => withAncestors(test.parent)));
  return failed
    .filter((test) => !parents.has(test))
    .map((test) => testName(test.file && stablePath(test.file), ...withAncestors(test).map(({ name }) => name)));
}
