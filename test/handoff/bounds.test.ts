// What a handoff asks for, which one a resume takes, and what holds afterwards.
import { describe, expect, test } from "bun:test";
import { forbiddenAmong } from "../../src/handoff/pickup/bounds.ts";
import { chooseDeliverable } from "../../src/handoff/task.ts";
import { claimed, newBean, prebuilt, pushFix, stateOf, team } from "../kit/team.ts";

test.each([
  ["Finish the eve.dev service spike and report findings.", "report"],
  ["Finish the spike.", "report"],
  ["Finish the audit of the exporter.", "report"],
  ["Continue investigating the slow page.", "report"],
  ["Continue to look into the leak.", "report"],
  ["Debug why the digest differs.", "report"],
  ["Debug the crash and write up the findings.", "report"],
  ["Finish the audit log.", "change"],
  ["Finish the changes from the review.", "change"],
  ["Continue the migration to Postgres.", "change"],
  ["Debug the crash on start.", "change"],
  ["Debug why the digest differs, and fix it.", "change"],
])("%s asks for a %s", (sentence, deliverable) => {
  expect(chooseDeliverable(sentence, undefined)).toBe(deliverable);
});

test.each([
  ["cache/", ["cache/a.bin"]],
  ["`Makefile`", ["Makefile"]],
  ["*.lock, src/a.ts", ["src/a.ts", "web/yarn.lock"]],
  ["cache (it is generated from src/a.ts)", ["cache/a.bin"]],
  ["My Notes/", ["My Notes/b.txt"]],
  ["Do not edit `cache/` or src/a.ts.", ["cache/a.bin", "src/a.ts"]],
  ["Leave cache/ alone; fix src/a.ts.", ["cache/a.bin"]],
  ["Never change anything outside src/.", []],
  ["Only change `src/`.", []],
  ["The cache must stay warm.", []],
  ["!important", []],
])("Do Not Touch: %s forbids %j", (item, forbidden) => {
  const paths = ["cache/a.bin", "Makefile", "My Notes/b.txt", "src/a.ts", "web/yarn.lock"];
  expect(forbiddenAmong(paths, { do_not_touch: [item] })).toEqual(forbidden);
});

/** Two agents in their own clones have each left a handoff on their own branch, `stock` last. */
function sideBySide() {
  return prebuilt(["sideBySide"], async () => {
    const crew = await team();
    const { coordinator: one } = crew;
    const [prices, stock] = [await newBean(one, "Prices"), await newBean(one, "Stock")];
    await one.sh("git add -A; git commit -qm Beans; git push -q origin HEAD HEAD:main");
    await one.sh(`git switch -qc prices; git push -qu origin prices; baton handoff ${prices} "Fix the prices." --push`);
    const two = await crew.clone("two");
    await two.sh(
      `baton sync; git switch -qc stock; echo B > paging.txt; baton handoff ${stock} "Fix the stock." --push`,
    );
    return { ...crew, one, prices, stock, next: await crew.clone("next") };
  });
}

describe.concurrent("a resume that names no bean", () => {
  test("takes the handoff of its working tree or its branch, and not a newer one", async () => {
    const { one, next, prices } = await sideBySide();
    await one.git("switch", "-q", "work");
    expect(await one.json("resume")).toMatchObject({ bean: prices, branch: "prices" });
    await next.git("switch", "-q", "prices");
    expect(await next.json("handoff", "--resume", "--abandon")).toMatchObject({ bean: prices, how: "abandoned" });
  });

  test("asks which of several is meant, unless the others' beans are closed", async () => {
    const { next, prices, stock } = await sideBySide();
    const before = await stateOf(next);
    for (const flags of [[], ["--abandon"]])
      expect(await next.json("resume", ...flags)).toMatchObject({
        code: "AMBIGUOUS_HANDOFF",
        candidates: [prices, stock],
      });
    expect(await stateOf(next)).toBe(before);
    await next.sh(`baton update ${stock} -s scrapped; git commit -qam Scrap`);
    expect((await next.json("resume")).bean).toBe(prices);
  });
});

test.concurrent("after a resume, the task and its bounds are repeated, and what oversteps them is named", async () => {
  const { executor, coordinator, clone, id } = await claimed();
  executor.write("cache/index", "handed over\n");
  const bounds = ["--do-not-touch", "cache/", "--out-of-scope", "The exporter", "--summary", "Page 1 is right"];
  await executor.ok("handoff", id, "Find out why page 2 repeats a row.", ...bounds, "--push");
  const next = await clone("next");
  await next.ok("resume", id, "--claim");
  expect(await next.ok("prime")).toContain(
    '- Task: "Find out why page 2 repeats a row."\n- Deliver a report, and change nothing\n- Do not touch: "cache/"\n- Out of scope: "The exporter"',
  );
  expect(await next.ok("form", "new", "checkpoint", "--from", id)).toMatch(
    /Progress.*Page 1 is right.*Decisions.*Do not touch: cache\/.*Next\W+Find out why/s,
  );
  const warned = async (...words) => (await next.baton(...words)).stderr.match(/(?<=the handoff on \S+ ).*/g);

  await coordinator.sh("git pull -q; echo x > theirs; git add theirs; git commit -qm Theirs; git push -q");
  await next.git("pull", "-q");
  expect(await warned("review", "capture")).toBeNull();

  await next.sh("echo mine > cache/index; git add cache; git commit -qm Cache");
  await pushFix(next);
  const oversteps = [
    "asks for a report and no change, but you have changed cache/index, paging.txt",
    "says not to touch cache/index, which you have changed",
  ];
  expect(await warned("review", "capture", "--base", "HEAD~")).toEqual(oversteps);
  expect(await warned("ready", id)).toEqual(oversteps);
  expect(await warned("handoff", id, "Fix the exporter.")).toEqual(oversteps);
});
