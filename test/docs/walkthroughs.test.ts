// The walkthroughs of the reference pages and the skills, run line by line as they are printed. A test supplies only
// what the text leaves to its reader: which machine, the work itself, and the ids that came out.
import { describe, expect, test } from "bun:test";
import { machine } from "../kit/sandbox.ts";
import { claimed, commitFix, enrolledOwner, newBean, pushFix, repository, team } from "../kit/team.ts";
import { reading } from "./reading.ts";

const NPM = { "package.json": '{ "scripts": {} }', "src/paging.ts": "// line\n".repeat(20) };

const bean = (id) => ({ k3x9: id.slice(-4) });
const fix = (place) => place.write("paging.txt", "exclusive\n");
const stateOf = async (place, id) => (await place.json("log", id)).state;

describe.concurrent("the walkthrough of", () => {
  test("beans makes, links and finds a bean", async () => {
    const place = machine();
    await place.git("init", "-q");
    const page = reading("docs/beans.md");
    const id = /demo-\w+/.exec(await page.run(place, 2))[0];
    const [epic, blocker] = [await newBean(place, "Epic", "-t", "epic"), await newBean(place)];
    Object.assign(page.names, bean(id), { e7p1: epic, m2p7: blocker });
    expect(await page.run(place)).toContain(id);
    await page.run(place, 3);
    await place.ok("update", id, "--body-append", "Only behind a proxy.");
    expect([await page.run(place), page.left]).toEqual([expect.stringContaining(id), []]);
  });

  test("the relay closes a bean, answers a stop, and pins another repository", async () => {
    const crew = await team({ "verify.sh": 'test -f "$1/index.txt"\n' });
    const { url } = await repository(crew.root, "catalogue", { "a.txt": "a\n" });
    const coordinator = crew.coordinator.with({ CATALOGUE: url });
    const [first, second] = [await newBean(coordinator), await newBean(coordinator)];
    const page = reading("docs/relay.md", { ...bean(first), "30m": "5s" });
    await page.run(coordinator);
    const executor = await crew.clone("laptop");
    await page.run(executor, 2);
    fix(executor);
    await page.run(executor, 2);
    await page.run(coordinator, 2);
    expect(await stateOf(coordinator, first)).toBe("closed");

    // The stop needs a claim, so the page's last command comes first.
    Object.assign(page.names, bean(second));
    page.left.unshift(page.left.pop());
    await page.run(coordinator);
    await executor.ok("claim", second);
    await page.run(executor);
    await page.run(coordinator);
    await page.run(executor, 2);
    const { copy } = (await executor.json("inputs", second)).inputs.find(({ name }) => name === "catalogue");
    await executor
      .at(copy)
      .sh("echo a > index.txt; git add -A; git commit -qm Index; git push -q origin HEAD:refs/heads/cache/main");
    expect(page.left).toEqual([]);
    page.left.push("baton ready k3x9");
    expect(await page.run(executor)).toContain("lint");
  });

  test("exceptions ends in a grant", async () => {
    const story = await claimed();
    const owner = await enrolledOwner(story);
    const page = reading("docs/limits.md", bean(story.id));
    page.from("baton exception request");
    page.names["7d04e1c95b2a"] = /[0-9a-f]{12}/.exec(await page.run(story.executor))[0];
    page.left.reverse();
    await page.run(owner);
    expect(await page.run(story.executor)).toContain("granted force:work");
  });

  test("handoffs and forms reaches another clone", async () => {
    const { executor, clone, id } = await claimed();
    const page = reading("docs/handoff.md", bean(id));
    fix(executor);
    await page.run(executor);
    const next = await clone("next");
    await page.run(next);
    expect(next.read("paging.txt")).toBe("exclusive\n");
    expect(await reading("docs/forms.md", bean(id)).run(executor.with({ BATON_FORMS_DIR: "../forms" }), 4)).toContain(
      "task-brief",
    );
  });

  test("reviews lands a change", async () => {
    const { coordinator: author, clone } = await team(NPM);
    const first = await newBean(author, "Fix paging", "-d", "## Done when\n\n- [ ] tests: `npm test`");
    await author.sh("git add -A; git commit -qm Bean; git push -q origin HEAD HEAD:main");
    const page = reading("docs/review.md", bean(first));
    fix(author);
    author.write("src/paging.ts", "// moved\n".repeat(20));
    await page.run(author.with({ BATON_AGENT: "codex" }), 2);
    await page.run(await clone("reviewer"), 2);
    expect(JSON.parse(await page.run(author, 2))).toMatchObject({ success: true, sent: true });

    const id = await newBean(author);
    Object.assign(page.names, bean(id));
    await page.run(author);
    const executor = await clone();
    await executor.ok("claim", id);
    await commitFix(executor);
    await page.run(executor);
    await page.run(author, 3);
    expect(await stateOf(author, id)).toBe("closed");
    expect(page.left).toEqual([]);
  });

  test.each([
    ["docs/runs.md", 2],
    ["templates/skills/baton-long-run/SKILL.md", 0],
  ])("%s stops with a question", async (path, answers) => {
    const { coordinator: agent, clone } = await team();
    const page = reading(path);
    agent.write("plan.yml", /```yaml\n([\s\S]*?)```/.exec(page.text)[1]);
    page.names["r-4471ab"] = await page.run(agent);
    await page.run(agent);
    fix(agent);
    await page.run(agent, 1, 5);
    expect(await page.run(agent)).toContain("Keep the lowercase name?");
    if (answers === 0) return;
    await page.run(await clone("person"), answers);
    await page.run(agent);
    expect(agent.read("paging.txt")).toBe("exclusive\n");
  });

  test("keys verifies an event with ssh-keygen", async () => {
    const story = await claimed();
    const owner = await enrolledOwner(story);
    await pushFix(story.executor);
    const { event } = await owner.json("note", story.id, "Signed");
    expect(await reading("docs/keys.md", { "3f2a9c1b": event }).run(owner, 3)).toStartWith('Good "baton" signature');
  });
});
