import { describe, expect, test } from "bun:test";
import { machine } from "../kit/sandbox.ts";
import { beanPath, CHECK, newBean, team } from "../kit/team.ts";

const [OLD, EARLIER, LATER] = ["2026-01-01T00:00:00Z", "2026-01-03T01:00:00+02:00", "2026-01-02T23:30:00Z"];

function bean({ title = "Job", time = OLD, above = "", below = "", body = "Mend it." } = {}) {
  return `---\ntitle: ${title}\nstatus: todo\ntype: task\n${above}updated_at: ${time}\n${below}---\n\nFirst.\n\n${body}\n`;
}

/** For each bean: our edit, theirs, and whether the two can be settled. */
const EDITS = {
  apart: [{ title: "Renamed" }, { body: "More." }, true],
  beside: [{ above: "priority: high\n" }, { below: "tags:\n  - till\n" }, true],
  alike: [{ above: "priority: high\n" }, { above: "priority: high\n", body: "More." }, true],
  key: [{ above: "priority: high\n" }, { above: "priority: low\n" }, false],
  title: [{ title: "Ours" }, { title: "Theirs" }, false],
  body: [{ body: "Ours." }, { body: "Theirs." }, false],
};

describe.concurrent("a conflict on updated_at", () => {
  test.each([
    ["merge", "merge", "\n"],
    ["merge", "diff3", "\r\n"],
    ["rebase", "zdiff3", "\n"],
    ["rebase", "merge", "\r\n"],
  ])("after a %s in the style %s with %j is settled, and no other is touched", async (command, style, end) => {
    const place = machine();
    const path = (name) => `.beans/t-${name}--job.md`;
    const text = (fields) => bean(fields).replaceAll("\n", end);
    async function commit(fieldsOf, then) {
      for (const [name, edits] of Object.entries(EDITS)) place.write(path(name), text(fieldsOf(edits)));
      await place.sh(`git init -q; git add -A; git commit -qm Edit; ${then}`);
    }
    await commit(() => ({}), "git switch -qc other");
    await commit(([, theirs]) => ({ ...theirs, time: LATER }), "git switch -q main");
    await commit(([ours]) => ({ ...ours, time: EARLIER }), `! git -c merge.conflictStyle=${style} ${command} other`);
    const conflicted = Object.keys(EDITS).map((name) => place.read(path(name)));
    expect((await place.json("update", "t-beside", "-p", "low")).hint).toContain("`baton check --fix`");
    expect((await place.json("update", "t-key", "-p", "low")).hint).not.toContain("--fix");
    const report = await place.json("check", "--fix");
    expect([report.exit, report.settled, report.file_issues.length]).toEqual([1, 3, 3]);
    for (const [index, [name, [ours, theirs, settles]]] of Object.entries(EDITS).entries()) {
      if (!settles) expect(place.read(path(name))).toBe(conflicted[index]);
      else expect(place.read(path(name))).toBe(text({ ...ours, ...theirs, time: LATER }));
    }
  });

  test("does not keep a bean that was edited here and on its branch from being assigned", async () => {
    const { coordinator, clone } = await team();
    const id = await newBean(coordinator);
    await coordinator.sh("git add -A; git commit -qm Bean; git push -q");
    const other = (await clone("other", "--branch", "work")).with({ BATON_NOW: "2026-03-05T00:00:00Z" });
    await other.sh(`baton update ${id} -p high; git commit -qam Priority; git push -q`);
    await coordinator.with({ BATON_NOW: "2026-03-06T00:00:00Z" }).ok("update", id, "--body-append", "Also page 3.");
    const { text, path } = await coordinator.json("assign", id, "--check", CHECK);
    expect([path, text]).toEqual([beanPath(coordinator, id), expect.stringMatching(/priority: high.*Also page 3/s)]);
  });
});
