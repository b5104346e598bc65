import { stablePath, testName, withAncestors } from "./parsed-output.ts";

/** A test or a suite, in a format that shows nesting by indentation. */
export interface TestNode {
  name: string;
  indent: number;
  failed: boolean;
  /** Skipped, or marked as still to do. */
  excused: boolean;
  file?: string | undefined;
  parent?: TestNode | undefined;
}

/** For a point that is printed after its children: it takes them from `orphans`, and waits there for its own parent. */
export function adopt(orphans: TestNode[], point: TestNode): void {
  for (let last = orphans.at(-1); last !== undefined && last.indent > point.indent; last = orphans.at(-1)) {
    last.parent ??= point;
    orphans.pop();
  }
  orphans.push(point);
}

/** A suite is named only if nothing in it failed, as when its own hook did. */
export function failingLeaves(points: readonly TestNode[]): string[] {
  const failed = points.filter((point) => point.failed && !withAncestors(point).some(({ excused }) => excused));
  const parents = new Set(failed.flatMap((point) => withAncestors(point.parent)));
  return failed
    .filter((point) => !parents.has(point))
    .map((point) => testName(point.file && stablePath(point.file), ...withAncestors(point).map(({ name }) => name)));
}
