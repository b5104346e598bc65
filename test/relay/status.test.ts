import { describe, expect, test } from "bun:test";
import {
  assigned,
  beanPath,
  CHECK,
  claimed,
  enrolledOwner,
  follow,
  newBean,
  OWNER,
  readied,
  statusOf,
} from "../kit/team.ts";
import { FICKLE_AND_LINT, failedOnce } from "./stories.ts";

function later(place, days) {
  return place.with({ BATON_NOW: new Date(Date.parse(place.env.BATON_NOW) + days * 86_400_000).toISOString() });
}

async function failAgain({ coordinator, executor, id }) {
  await coordinator.ok("assign", id);
  await executor.sh(`baton claim ${id}; baton ready ${id}`);
  return coordinator.with({ FAIL: "1" }).json("verify", id, "-m", "Other words for it");
}

describe.concurrent("status shows", () => {
  test("silent, which one nudge answers until the next expiry", async () => {
    const { coordinator, executor, id, sentence } = await assigned();
    expect(await statusOf(coordinator, id)).toMatchObject({ state: "assigned", failure: null, holder: null });
    expect((await coordinator.json("nudge", id)).code).toBe("NOT_SILENT");
    const tomorrow = later(coordinator, 1.1);
    const silent = await statusOf(tomorrow, id);
    expect(silent.failure).toBe("silent");
    expect(await follow(tomorrow, silent.next)).toContain(sentence);
    expect((await tomorrow.json("nudge", id)).code).toBe("NOT_SILENT");
    expect((await statusOf(tomorrow, id)).failure).toBeNull();

    await later(executor, 2).ok("claim", id);
    await later(coordinator, 4).ok("note", id, "Are you there?");
    expect((await statusOf(later(coordinator, 4.9), id)).failure).toBeNull();
    expect(await statusOf(later(coordinator, 5.1), id)).toMatchObject({
      failure: "silent",
      holder: "actor:agent:executor",
    });
    await later(coordinator, 5.1).ok("nudge", id);
    expect(await statusOf(later(coordinator, 5.2), id)).toMatchObject({ failure: null, state: "claimed" });
  });

  test("stopped, first in the list, until it is answered; the executor is given no other role's command", async () => {
    const { coordinator, executor, id } = await claimed();
    await coordinator.sh(
      `git switch -qc more origin/main; baton assign ${await newBean(coordinator, "Another", "-d", "x", "--prefix", "a-")} --check a=true`,
    );
    await executor.ok("report", id, "blocked", "npm ci: 403");
    expect((await coordinator.json("status")).handoffs.map(({ failure }) => failure)).toEqual(["stopped", null]);
    expect(await coordinator.ok("status")).toMatch(/NEEDS YOU \(1\)[\s\S]*npm ci: 403[\s\S]*baton note[\s\S]*Another/);
    expect(await executor.ok("status")).not.toContain("baton note");
    await follow(coordinator, (await statusOf(coordinator, id)).next);
    expect((await statusOf(coordinator, id)).failure).toBeNull();
  });

  test("wrong-result, whose cause reaches the bean and the next Brief", async () => {
    const { coordinator, id, published } = await failedOnce();
    const wrong = await statusOf(coordinator, id);
    expect(wrong).toMatchObject({ state: "returned", failure: "wrong-result", holder: null });
    expect(wrong.next).toMatch(/baton attempt .*baton assign/);
    await coordinator.ok("attempt", id, "--cause", "The locale differs");
    expect(await published(id)).toMatch(/## Attempts[\s\S]*The cause of attempt 1: The locale differs/);
    await coordinator.ok("assign", id);
    expect(await published(id)).toContain("The cause: The locale differs.");
  });

  test("partial, by the executor's lines and by the verdict", async () => {
    const { coordinator, executor, id } = await claimed(FICKLE_AND_LINT);
    await executor.ok("report", id, "done", "clean", "--item", "lint");
    expect(await statusOf(coordinator, id)).toMatchObject({
      failure: "partial",
      items: [{ state: "open" }, { state: "done" }],
    });
    await executor.ok("ready", id);
    await coordinator.with({ FAIL: "1" }).baton("verify", id);
    expect(await statusOf(coordinator, id)).toMatchObject({
      failure: "partial",
      items: [{ state: "failed" }, { state: "passed" }],
    });
  });

  test("out-of-protocol, which reid mends without deleting anything", async () => {
    const { coordinator, executor, id } = await claimed();
    const original = beanPath(executor, id);
    executor.write(`beans/${id}--mine.md`, `---\n# ${id}\ntitle: Mine\nstatus: completed\n---\nMy notes.\n`);
    await executor.sh("git add -A; git commit -qm Mine; git push -q");
    const found = await statusOf(coordinator, id);
    expect(found.failure).toBe("out-of-protocol");
    await coordinator.git("pull", "-q");
    expect((await coordinator.json("reid", original)).code).toBe("ASSIGNED");
    const said = await coordinator.sh(found.turn.commands.join(" -q && "));
    await coordinator.sh(/git add .*/.exec(said)[0]);
    const [scrapped] = await coordinator.json("list", "-s", "scrapped", "--full");
    expect(scrapped.body).toMatch(new RegExp(`My notes.\\s+Scrapped as a duplicate.*${original.slice(6)}`));
    expect(coordinator.read(`beans/${scrapped.path}`)).toContain(`# ${scrapped.id}\n`);
    expect((await statusOf(coordinator, id)).failure).toBeNull();
  });

  test("what is known here when the remote is away, and no closed handoff", async () => {
    const { coordinator, id, url } = await readied();
    expect((await statusOf(coordinator, id)).next).toContain(`baton verify ${id}`);
    await coordinator.sh(`mv ${url} ${url}.away`);
    expect(await coordinator.json("status")).toMatchObject({ stale: true, handoffs: [{ state: "ready-to-close" }] });
    await coordinator.sh(`mv ${url}.away ${url}; baton verify ${id}`);
    expect((await coordinator.json("status")).handoffs).toEqual([]);
    expect((await coordinator.json("status", id)).handoffs).toMatchObject([{ state: "closed", next: null }]);
  });
});

describe.concurrent("a second failure with one cause", () => {
  test("goes round again only by the owner's retry, which a later key does not undo", async () => {
    const story = await failedOnce();
    const { coordinator, id } = story;
    expect((await failAgain(story)).state).toBe("escalated");
    expect((await statusOf(coordinator, id)).turn.role).toBe("owner");
    await coordinator.ok("cancel", id);
    const refused = await coordinator.json("assign", id);
    expect([refused.exit, refused.code]).toEqual([3, "ESCALATED"]);
    const request = await follow(coordinator, refused.hint);
    expect(await coordinator.ok("exception", "grant", request, ...OWNER)).toEndWith("[unsigned]");
    expect((await failAgain(story)).state).toBe("escalated");

    const owner = await enrolledOwner(story);
    expect((await statusOf(coordinator, id)).attempts).toBe(3);
    const again = await follow(coordinator, (await coordinator.json("assign", id)).hint);
    expect((await coordinator.json("exception", "grant", again, ...OWNER)).code).toBe("NOT_SIGNED");
    await owner.ok("exception", "grant", again, ...OWNER);
    await coordinator.ok("assign", id);
  });

  test("or any first claim leaves widening the limits to the owner's key", async () => {
    const story = await claimed(["--check", CHECK, "--as", "cloud"]);
    const { coordinator, executor, id } = story;
    await executor.ok("release", id, "--why", "I need main");
    const wider = ["assign", id, "--push-to", "main"];
    expect((await coordinator.json(...wider, "--as", "cloud")).code).toBe("NOT_YOUR_ROLE");
    expect((await coordinator.json(...wider, ...OWNER)).code).toBe("NOT_SIGNED");
    expect((await (await enrolledOwner(story)).json(...wider)).contract.push_to).toEqual(["main"]);
  });
});

describe.concurrent("an assignment ends", () => {
  test("by release, also from another checkout, after which it can be claimed again", async () => {
    const { coordinator, executor, clone, id, published } = await claimed();
    expect((await coordinator.json("release", id, "--why", "Too slow")).code).toBe("NOT_HOLDER");
    const rescue = await clone("rescue");
    expect((await rescue.json("release", id, "--why", "x", "--as", "other")).code).toBe("NOT_YOUR_ROLE");
    await rescue.ok("release", id, "--why", "The laptop is lost", "--as", "executor");
    expect(await published(id)).toMatch(/status: todo[\s\S]*Released by executor: The laptop is lost/);
    expect(await statusOf(coordinator, id)).toMatchObject({ state: "assigned", failure: "stopped", holder: null });
    await rescue.ok("claim", id);
    expect((await published(id)).match(/Claimed by/g)).toHaveLength(1);
    expect((await executor.json("ready", id)).code).toBe("NOT_HOLDER");
  });

  test("by cancel, which for a live claim takes the owner's exception", async () => {
    const { coordinator, executor, id } = await claimed(["--check", CHECK, "--as", "cloud"]);
    const cloud = coordinator.with({ BATON_ACTOR_ID: "actor:agent:cloud" });
    const refused = await cloud.json("cancel", id, "--why", "No longer needed");
    expect(refused.exit).toBe(3);
    await coordinator.ok("exception", "grant", await follow(cloud, refused.hint), ...OWNER);
    await cloud.ok("cancel", id);
    expect((await coordinator.json("show", id)).tags).toBeUndefined();
    expect((await executor.json("gate", id)).error).toBe(`${id} is cancelled`);
    await coordinator.ok("update", id, "-s", "scrapped");
  });

  test("on the default branch, once the handed one is squashed and deleted", async () => {
    const { coordinator, id, published } = await readied();
    await coordinator.sh(
      "git pull -q; git switch -q main; git merge -q --squash work; git commit -qm Squashed; git push -q origin main :work",
    );
    expect((await statusOf(coordinator, id)).branch).toBe("main");
    await coordinator.ok("verify", id);
    expect(await published(id, "main")).toContain("status: completed");
  });

  test("by its event alone, where no branch has the bean", async () => {
    const { coordinator, executor, id } = await claimed();
    await coordinator.git("push", "-q", "origin", ":work");
    expect((await statusOf(coordinator, id)).reasons[0]).toContain("work is gone");
    expect((await coordinator.json("sentence", id)).code).toBe("BEAN_MISSING");
    expect((await executor.json("release", id, "--why", "No branch")).published).toBe(false);
    expect(await coordinator.json("cancel", id)).toMatchObject({ state: "cancelled", published: false });
  });
});
