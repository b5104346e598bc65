// The rules that read what people write in their own words.
import { expect, test } from "bun:test";
import { demoteIncompleteBlockers } from "../../src/forms/blockers.ts";
import { contradictionWarnings } from "../../src/relay/acts/assign/contradictions.ts";
import { authoredBody } from "../../src/relay/contract/authored.ts";
import { markGenerated } from "../../src/relay/contract/brief-mark.ts";

const WHOLE = "- Page 3 is empty\n  - Evidence: till.ts:12\n  - Impact: rows vanish\n  - Alternative: fix the bound";
const PARTIAL = "- The cache is needless\n  - Evidence: cache.ts:1\n  - Impact: more code";
const ITEMS = `${WHOLE}\n${PARTIAL}`;
const nested = (text) => text.replace(/^/gm, "  ");

test.each([
  `- Still open from last time:\n  - none\n- New:\n${nested(ITEMS)}`,
  `- Still open: none\n- **New**\n${nested(ITEMS)}`,
  `### Still open\n\nNone.\n\n### New\n\n${ITEMS}`,
  `Still open:\n- none\n\nNew:\n${ITEMS}`,
  `- Paging\n${nested(`- New:\n${nested(ITEMS)}`)}`.replace("Paging", "Paging:"),
  `- Paging\n${nested(ITEMS)}`,
])("blockers in groups are judged one by one: %j", (text) => {
  const { blockers, nonBlockers, demoted } = demoteIncompleteBlockers(text, "none");
  expect(demoted).toEqual([{ title: expect.stringMatching(/^\(.*\) The cache is needless$/), lacks: ["Alternative"] }]);
  expect(blockers).toMatch(/^- \(.*\) Page 3 is empty\n.*fix the bound$/s);
  expect(blockers + nonBlockers).not.toContain("Still open");
  expect(demoteIncompleteBlockers(blockers, nonBlockers)).toEqual({ blockers, nonBlockers, demoted: [] });
});

test("empty groups are no blockers, and a finding with details is no group", () => {
  expect(demoteIncompleteBlockers("- Old:\n  - none\n- New: none")).toMatchObject({ blockers: "none", demoted: [] });
  expect(demoteIncompleteBlockers(WHOLE.replace("empty", "empty:\n  - File: till.ts")).demoted).toEqual([]);
  for (const text of ["- Tests: none", "- Slow\n  - on page 3\n  - on page 4"])
    expect(demoteIncompleteBlockers(text).demoted).toHaveLength(1);
});

test.each([
  ["Push only to `cache/prices`, plus this bean on `work`.", "allows a push to cache/prices,"],
  ["You may push to cache/prices and never to `main`.", "allows a push to cache/prices,"],
  ["Then run `git push -u origin HEAD:seed`.", "allows a push to seed,"],
  ["Do not push to `work`.", "forbids a push to work,"],
  ["At the end, tag it `ready-to-close`.", "tag the bean"],
  ["Run `beans update x -s completed`.", "set the bean's status"],
  ["File what you find with `beans create`.", "create a bean"],
  ["Finish with `git push --force`.", "force a push"],
  ["Push `prices.json` to `origin/work` of `acme/demo`. Never push to `main`.", undefined],
  ["Never force a push to `work`, and never run `beans create`. Do not close the bean.", undefined],
])("a kept Brief that says %j", (brief, warning) => {
  const found = contradictionWarnings({ push_to: ["work"], limits: [] }, { brief, remarks: { limits: [] } });
  expect(found).toEqual(warning ? [expect.stringContaining(warning)] : []);
});

test("the author's text is what is left without the contract", () => {
  const terms = ["Roles", "Report to", "Inputs", "Limits", "Fails if", "Done when"].map(
    (title) => `## ${title}\n\nx\n\n`,
  );
  const body = (brief, task) =>
    `## Brief\n\n${brief}\n\n## Task\n\n${task}\n\n## Notes\n\nMind it.\n\n${terms.join("")}`;
  expect(authoredBody(body(markGenerated("You are the EXECUTOR"), "Mend it."))).toBe(
    "Mend it.\n\n## Notes\n\nMind it.",
  );
  expect(authoredBody(body("Refill it.", ""))).toStartWith("Refill it.\n\n## Notes");
  const unassigned = "## Brief\n\nAn idea.\n\n## Limits\n\nNone.\n";
  expect(authoredBody(unassigned)).toBe(unassigned);
});
