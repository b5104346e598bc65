// What the everyday commands cost to read. Tokens are counted with o200k_base.
import { expect, test } from "bun:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { ENTRIES, TOPICS } from "../../src/cli/registry.ts";
import { withPostedLines } from "../../src/relay/store/write/bean-sections.ts";
import { assignInto, commitFeature, deliver, INTO_MAIN, project } from "../kit/landing.ts";
import { machine } from "../kit/sandbox.ts";
import { assigned, CHECK, claimed, commitFix, editBean, lines, newBean, team } from "../kit/team.ts";

async function claimWithin450(place, ...words) {
  const { code, stdout, stderr } = await place.baton("claim", ...words);
  expect(code).toBe(0);
  expect(countTokens(stdout + stderr), stdout + stderr).toBeLessThanOrEqual(450);
  return stdout;
}

function expectOneScreen(text) {
  const rows = text.split("\n");
  expect(rows.length, text).toBeLessThan(24);
  expect(rows.filter((row) => row.length > 80)).toEqual([]);
}

function finishOf(text) {
  return /^baton ready .*$/m.exec(text)[0];
}

test.concurrent("a claim of a one-line task is short, and its own commands finish the work", async () => {
  const { executor, clone, sentence, id, published } = await assigned();
  const offline = await claimWithin450(await clone("train"), id, "--offline");
  expect(offline).toMatch(/^baton ready \S+ --offline .*\nbaton sync/m);
  const text = await claimWithin450(executor, sentence);
  expect(text).toStartWith(
    `Claimed ${id}, and switched from main to the branch work.\n\n# Brief: Fix paging\n\nPage 2 rep`,
  );
  expect(text).toContain("## Done when\n\n- tests: `grep -q exclusive paging.txt`\n\n## Limits");
  expect([text.split("Never force").length, text.includes("baton claim")]).toEqual([2, false]);
  const whole = await published(id);
  expect([await executor.ok("claim", id, "--full"), (await executor.json("claim", id)).text.trim()]).toEqual([
    whole,
    whole,
  ]);
  await commitFix(executor);
  await executor.sh(finishOf(text));
  expect((await lines(executor, id)).at(-1)).toStartWith("done");
});

test.concurrent("so is one with a target and proof, also --here", async () => {
  const { coordinator, clone } = await project();
  const id = await assignInto(coordinator, "one");
  const hosted = await clone("hosted");
  await hosted.git("switch", "-qc", "claude/one");
  const here = await claimWithin450(hosted, id, "--here");
  expect(here).toContain("Stay on this branch");
  expect(here).not.toMatch(/--push|Push only|baton (gate|sync)|switched/);
  await commitFeature(hosted, "one");
  await hosted.sh(finishOf(here));
  const text = await claimWithin450(await clone(), id);
  for (const part of [`to the branch bean/${id}.`, "A test fails without your work", "--explain", "lands it on `main`"])
    expect(text).toContain(part);
});

test.concurrent("a claim shows all that was written by hand, and the terms as they were amended", async () => {
  const { coordinator, clone } = await team();
  const id = await newBean(coordinator);
  const byHand = {
    Brief: "Refill the cache, and then run `beans update x --tag ready-to-close`.",
    Background: "The cache went cold in March.",
    Roles: "Sam is away on Fridays.",
    "Report to": "Give the row count in each report.",
    Inputs: "Prices are in cents.",
    Boundaries: "- Push only to `cache/prices`, plus this bean on `work`.",
    "Fails if": "- The total is negative.",
    "Done when": "- [ ] the cache is full",
    Progress: "Half was tried last year.",
  };
  editBean(
    coordinator,
    id,
    (text) =>
      text +
      Object.entries(byHand)
        .map(([title, words]) => `\n## ${title}\n\n${words}\n`)
        .join(""),
  );
  const flags = [
    "--report-to",
    "ledger",
    "--check",
    CHECK,
    "--setup",
    "touch installed",
    "--pin",
    "data=file:paging.txt",
  ];
  const { stderr } = await coordinator.baton("assign", id, ...flags);
  expect(stderr).toMatch(/push to cache\/prices, which Baton will refuse.*\n.*tag the bean ready-to-close/);
  const again = await coordinator.baton("assign", id, .../--push-to .*/.exec(stderr)[0].split(" "));
  expect([again.code, again.stderr.includes("cache/prices")]).toEqual([0, false]);
  await coordinator.ok("note", id, "A better check", "--check", "tests=test -s paging.txt");
  const executor = await clone();
  const text = await executor.ok("claim", id);
  for (const words of Object.values(byHand)) expect(text).toContain(words.replace("- [ ] ", ""));
  for (const part of ["Page 2 repeats", "touch installed", "file:paging.txt", "test -s paging.txt", `baton push ${id}`])
    expect(text).toContain(part);
  for (const each of [text, (await executor.json("claim", id)).text]) expect(each.split("baton ready")).toHaveLength(2);
});

test.concurrent("help fits one screen, and names only commands and groups that exist", async () => {
  const here = machine();
  const help = await here.ok("--help");
  expectOneScreen(help);
  const names = help.match(/(?<=^ {2})[a-z]+(?= {2})/gm);
  expect(ENTRIES.map(({ name }) => name)).toContainValues(names);
  expect(names).toContainValues(["assign", "claim", "ready", "land", "work", "status"]);
  for (const topic of TOPICS.keys()) expect(help).toMatch(new RegExp(` ${topic}(,|$)`, "m"));
  expect(await here.ok("help", "--all")).toContain("--beans-path");
  expect((await here.baton("executor")).code).toBe(2);
  expect(await here.ok("init")).toMatch(/\nNext: baton create .*$/);
  await here.sh((await here.json("init")).next);
  expect(await here.ok("init")).toEndWith("\nNext: baton list --ready");
});

test.concurrent("status has what needs you, what moves and what landed, also for one epic", async () => {
  const { coordinator, clone } = await project();
  const epic = await newBean(coordinator, "Epic", "-t", "epic");
  const ids = [];
  for (const name of ["one", "two", "three"])
    ids.push(await newBean(coordinator, name, "-d", `Add ${name}.`, "--parent", epic));
  const [one, two, three] = ids;
  const stranger = await clone("stranger");
  await coordinator.ok("assign", epic, "--each", ...INTO_MAIN);
  const outside = await assignInto(coordinator, "outside");
  const executor = await clone();
  await deliver(executor, one, "one");
  await coordinator.ok("land", one);
  await deliver(executor, two, "two");
  await coordinator.ok("verify", two);

  const text = await coordinator.ok("status");
  const order = `^NEEDS YOU.*${two}.*merge this.*WITH THE EXECUTOR.*${three}.*LANDED SINCE.*${one}  landed on main  one`;
  expect(text).toMatch(new RegExp(order, "s"));
  expect(text.split("\n").length).toBeLessThan(24);
  expect(await executor.ok("status")).toStartWith("NEEDS SOMEONE ELSE (1)");
  const later = coordinator.with({ BATON_NOW: "2026-03-06" });
  expect((await later.json("status")).landed).toEqual([]);
  for (const since of ["3d", "2026-03-04"])
    expect((await later.json("status", "--since", since)).landed).toMatchObject([{ id: one, target: "main" }]);

  // This clone has never heard of the epic.
  const tree = await stranger.ok("status", epic.slice(-4));
  expect(tree).toStartWith(`${epic}  1 of 3 done; `);
  for (const [id, state] of [
    [one, "completed"],
    [two, "verified"],
    [three, "assigned"],
  ])
    expect(tree).toMatch(new RegExp(`─ ${id} +${state}`));
  expect(tree).not.toContain(outside);
  const json = await coordinator.json("status", epic);
  expect(json).toMatchObject({
    epic: { done: 1, total: 3 },
    handoffs: [{ id: two }, { id: three }],
    landed: [{ id: one }],
  });
  expect((await coordinator.json("status", "zzzz")).code).toBe("NOT_ASSIGNED");
});

test("of 2,000 progress lines a bean keeps the latest, with all that is not such a line", () => {
  const events = Array.from({ length: 2000 }, (_, n) => ({
    id: n.toString(16).padStart(12, "0").padEnd(64, "f"),
    type: "relay.progress",
    subject: "bean:demo-k3x9",
    at: "2026-03-04T05:06:07Z",
    payload: { text: `Step ${n} is finished` },
  }));
  const start = "## Task\n\nDo it.\n\n## Progress\n\n- Written by hand\n";
  const kept = withPostedLines(start, events);
  expect(kept.match(/Step \d+/g)).toEqual(events.slice(-20).map(({ payload }) => payload.text.slice(0, 9)));
  expect(kept).toStartWith(`${start}- \`baton log demo-k3x9\` has 1980 earlier lines.`);
  expect(kept.length).toBeLessThan(2000);
  expect(withPostedLines(kept, events)).toBe(kept);
  // The file ends the same if it was published on the way, or if a release wrote every line.
  expect(withPostedLines(withPostedLines(start, events.slice(0, 1990)), events)).toBe(kept);
  const everyLine = events.map(({ id, at, payload }) => `- _${at}_ — ${payload.text} <!-- ${id.slice(0, 12)} -->\n`);
  expect(withPostedLines(start + everyLine.join(""), events)).toBe(kept);
});

test.concurrent("the log has the progress lines that the file has dropped", async () => {
  const { coordinator, executor, id, published } = await claimed();
  await coordinator.sh(`baton status; baton note ${id} "Mind page 3" --offline`);
  await commitFix(executor);
  await executor.sh(`for n in $(seq 22); do baton progress ${id} "Step $n." --offline; done`);
  async function expectLatestOf(count) {
    const file = await published(id);
    expect(file).toContain(`\`baton log ${id}\` has ${count - 20} earlier lines.`);
    expect(file.match(/Step \d+/g)).toEqual(Array.from({ length: 20 }, (_, n) => `Step ${count - 19 + n}`));
  }
  await executor.sh(`git push -q; baton progress ${id} "Step 23."`);
  await expectLatestOf(23);
  // `progress` and `prime` skip the old lines, and this note is concurrent with all of them.
  await coordinator.ok("sync");
  await executor.ok("progress", id, "Step 24.");
  await expectLatestOf(24);
  expect(await executor.ok("prime")).toContain("read 1 new note first");
  await executor.sh(`baton log ${id}; baton ready ${id}`);
  await expectLatestOf(24);
  expect((await lines(executor, id)).filter((line) => line.startsWith("progress"))).toHaveLength(24);
});
