// Which commands the board offers, and to whom.
import { expect, test } from "bun:test";
import { needCards } from "../../src/cli/board/needs.ts";
import { batonCommand } from "../../src/system/next-step.ts";
import { findNeeds } from "../../src/tasks/needs.ts";
import { CHECKER, CLOUD, LAPTOP, NOW, relay, revision, run, view } from "../tasks/builders.ts";

function offered(parts, actor, isNamedByFlag = false) {
  return needCards(findNeeds(view(parts), NOW), { actor, isNamedByFlag }).map(({ commands }) => commands);
}

test("a decided run is no need, even where its agent has the viewer's name", () => {
  const runs = [run("r-1", "decided", { stop: { decision: { option: 1 } } })];
  expect([offered({ runs }, CLOUD), offered({ runs }, LAPTOP)]).toEqual([[], []]);
});

test("whoever shares the asker's name must give another, and a viewer named by --as is named again", () => {
  const runs = [run("r-1", "stopped", { stop: {} })];
  const [[shared]] = offered({ runs }, LAPTOP);
  expect(shared.command).toBe("baton run decide r-1 --option 1");
  expect(shared.fields.filter(({ isOptional }) => !isOptional)).toMatchObject([{ flag: "--as" }]);
  expect(offered({ runs }, CLOUD, true)[0][0].command).toBe("baton run decide r-1 --option 1 --as cloud");
});

test("answers that disagree are for those who gave them to settle", () => {
  const answers = [
    { actor: CLOUD, outcome: "approved" },
    { actor: CHECKER, outcome: "rejected" },
  ];
  const unsettledRequests = [{ id: "f".repeat(64), actor: LAPTOP, title: "May it?", obstacle: "disputed", answers }];
  const revisions = [{ ...revision("open"), unsettledRequests }];
  expect([CLOUD, CHECKER, LAPTOP].map((actor) => offered({ revisions }, actor)[0].length)).toEqual([2, 2, 0]);
});

test("a placeholder that names its values is a choice", () => {
  const call = batonCommand("review", "assessment", "add", "rev:1", { placeholder: "accepted or needs-changes" });
  const relays = [relay("k3x9", { turn: { role: "coordinator", why: "review it", commands: [call] }, viewer: CLOUD })];
  expect(offered({ relays }, CLOUD)).toMatchObject([
    [{ command: "baton review assessment add rev:1", fields: [{ choices: ["accepted", "needs-changes"] }] }],
  ]);
});
