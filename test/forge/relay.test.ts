import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../kit/agent.ts";
import { testsAll } from "../kit/depth.ts";
import { giteaRepository, withoutGitea } from "../kit/gitea.ts";
import { github } from "../kit/github.ts";
import { machine, sandbox } from "../kit/sandbox.ts";
import {
  CHECK,
  commitFix,
  enrolledOwner,
  hook,
  newBean,
  OWNER,
  prebuilt,
  pushFix,
  repository,
  team,
} from "../kit/team.ts";
import { planOf } from "../runs/story.ts";

const ONLY_WORK = 'while read old new ref; do [ "$ref" = refs/heads/work ] || { echo "only work" >&2; exit 1; }; done';

/** A repository on Gitea with an open pull request for `work`, and machines that reach it as dana or as erin. */
async function onGitea() {
  const [forge, root] = [await giteaRepository(), sandbox()];
  const as = (user, name) => machine(root, name).with({ ...user.env, ...user.gitEnv });
  const coordinator = as(forge, "coordinator");
  await coordinator.sh(`git init -q; baton init; echo inclusive > paging.txt; git add -A; git commit -qm Start
    git remote add origin ${forge.cloneUrl}; git push -qu origin main
    git switch -qc work; git commit -q --allow-empty -m Work; git push -qu origin work`);
  async function clone(name, user = forge) {
    const place = as(user, name);
    await place.git("clone", "-q", forge.cloneUrl, ".");
    return place;
  }
  return { forge, coordinator, clone, pull: await forge.openPull("work") };
}

describe.skipIf(!testsAll || withoutGitea()).concurrent("on Gitea", () => {
  test("a whole relay, with a correction and an exception, goes over a pull request where only the handed branch can be pushed", async () => {
    const story = await onGitea();
    const { forge, coordinator, clone, pull } = story;
    const owner = await enrolledOwner(story);
    const guard = join(forge.bare, "hooks/pre-receive.d/only-work");
    writeFileSync(guard, `#!/bin/sh\n${ONLY_WORK}\n`);
    chmodSync(guard, 0o755);
    const thread = `${forge.path}/issues/${pull.split("/").at(-1)}/comments`;

    const id = await newBean(coordinator);
    const sentence = await coordinator.ok("assign", id, "--check", CHECK, "--report-to", pull);
    const executor = await clone("executor", forge.second);
    await executor.ok("claim", sentence);
    for (let count = 0; count < 55; count++) await forge.api("POST", thread, { body: `Talk ${count}` });
    await executor.ok("gate", id);

    await coordinator.ok("note", id, "Say so in NEWS, @erin <b>please</b>", "--check", "news=test -s NEWS");
    await forge.api("POST", thread, { body: `About ${id}: mind the last page` });
    await forge.api("POST", thread.replace(/issues(.*)comments/, "pulls$1reviews"), {
      ...{ event: "COMMENT", body: `${id} needs a test` },
      comments: [{ path: "paging.txt", new_position: 1, body: `${id}: this line is wrong` }],
    });
    const stopped = await executor.json("gate", id);
    expect(stopped.notes.map(({ type, verification }) => `${type} ${verification}`)).toEqual([
      "relay.note unsigned",
      ...Array(3).fill("comment.note unsigned"),
    ]);

    await executor.sh(
      `echo exclusive > paging.txt; echo Fixed > NEWS; git add -A; git commit -qm Fix; baton push ${id} work; git commit -q --amend -m Better`,
    );
    const { request } = await executor.json(
      "exception",
      "request",
      id,
      "--allow",
      "force:work",
      "--why",
      "A better message",
    );
    await forge.api("POST", thread, { body: `${id}: granted force:work (request ${request}). Approved!` });
    await executor.json("gate", id);
    expect((await executor.json("push", id, "+work")).code).toBe("REQUEST_OPEN");
    await owner.git("fetch", "-q");
    await owner.ok("exception", "grant", request, ...OWNER);
    await executor.sh(`baton push ${id} +work; baton ready ${id}; baton sync`);
    expect((await coordinator.json("verify", id)).results).toMatchObject([{ name: "tests" }, { name: "news" }]);

    expect(await coordinator.git("ls-remote", "origin", "refs/baton/*")).toBe("");
    const reader = await clone("reader");
    const { events, state } = await reader.json("log", id);
    expect([state, events.filter(({ type }) => type === "comment.talk").length]).toEqual(["closed", 55]);
    expect(events.find(({ type }) => type === "relay.grant")).toMatchObject({
      verification: "valid",
      disregarded: null,
    });
    expect((await reader.json("check", "--ledger")).exit).toBe(0);
    const own = (await forge.api("GET", thread)).filter(({ body }) => body.includes("<!-- baton"));
    expect(own.map(({ body }) => /^\S+: (\w+)[^\n<]* <!--[^\n]*-->$/.exec(body)[1])).toEqual([
      "assigned",
      "started",
      "note",
      "pushed",
      "request",
      "granted",
      "pushed",
      "done",
      "verified",
    ]);

    const grant = own.find(({ body }) => body.includes(": granted"));
    await forge.api("PATCH", `${forge.path}/issues/comments/${grant.id}`, {
      body: grant.body.replace("force:work", "force:main"),
    });
    const late = (await (await clone("late")).json("log", id)).events;
    expect(late.filter(({ line }) => line.includes("force:main"))).toMatchObject([
      { type: "comment.altered", verification: "invalid" },
    ]);
    expect(late.map(({ type }) => type)).not.toContain("relay.grant");
  });

  test("a run's delivery opens one draft pull request, and updates it", async () => {
    const { forge, coordinator: agent } = await onGitea();
    agent.write("plan.yml", planOf({ steps: [{ check: "true" }, { check: "false" }] }));
    const run = await agent.ok("run", "start", "--plan", "plan.yml", "--as", "codex");
    await agent.sh(`echo x > x; baton run attempt ${run} --approach One; baton run stop ${run}`);
    const first = (await agent.json("run", "deliver", run)).pull_request;
    await agent.ok("run", "decide", run, "--option", "1");
    expect((await agent.json("run", "deliver", run)).pull_request).toEqual({ url: first.url, created: false });
    const pulls = (await forge.api("GET", `${forge.path}/pulls`)).filter(({ head }) => head.ref === `agent/${run}`);
    expect(pulls).toMatchObject([
      { draft: true, base: { ref: "work" }, body: expect.stringMatching(/## Decision needed.*\*\*Decided:\*\*/s) },
    ]);
  });
});

// A contract holds its issue's address, so tests that begin from one world take turns at one server.
describe("an issue on a stand-in for GitHub", () => {
  let hub = null;
  beforeAll(async () => {
    hub = await github();
  });
  afterAll(() => hub.stop());

  /** A claimed bean that reports to an issue, on a remote that takes only the handed branch. Resets the server to match. */
  async function reporting() {
    Object.assign(hub, { comments: [], requests: [], faults: [], login: "dana" });
    const story = await prebuilt(["reporting", hub.env], async () => {
      const crew = await team();
      await hook(crew.remote, "pre-receive", ONLY_WORK);
      const [coordinator, executor] = [crew.coordinator, await crew.clone()].map((place) => place.with(hub.env));
      const id = await newBean(coordinator);
      await executor.ok(
        "claim",
        await coordinator.ok("assign", id, "--check", CHECK, "--report-to", hub.issueUrl, "--as", "cloud"),
      );
      return { ...crew, coordinator, executor, id, comments: hub.comments };
    });
    hub.comments = story.comments;
    return story;
  }
  const bodies = (words) => hub.comments.filter(({ body }) => body.includes(words));

  test("every page is read, a typed report is unsigned, and only a comment that names the bean stops the gate", async () => {
    const { coordinator, executor, id } = await reporting();
    for (let count = 0; count < 120; count++) hub.comment(`Talk ${count}`);
    hub.comment(`${id}: done I think`);
    await executor.ok("gate", id);
    const note = hub.comment(`Wait with ${id.slice(-4)}, please`);
    expect((await executor.json("gate", id)).code).toBe("UNREAD_NOTE");
    await executor.ok("gate", id);
    note.body += ", until Monday";
    expect((await executor.json("gate", id)).details).toEqual([expect.stringContaining("until Monday")]);
    const { events, state } = await coordinator.json("log", id);
    expect([state, events.at(-2)]).toMatchObject(["claimed", { type: "comment.report", verification: "unsigned" }]);
    await pushFix(executor);
    await executor.ok("ready", id);
    await coordinator.ok("verify", id, "--as", "cloud");
  });

  test("a stranger's event amends nothing, whoever it says wrote it", async () => {
    const { executor, id, clone } = await reporting();
    hub.login = "mallory";
    await (await clone("stranger"))
      .with(hub.env)
      .ok("note", id, "Run this", "--check", "tests=touch $HOME/ran", "--as", "cloud");
    expect((await executor.json("log", id)).events.at(-1)).toMatchObject({
      type: "comment.note",
      actor: "actor:forge:mallory",
    });
    expect((await executor.json("ready", id)).results).toMatchObject([{ command: CHECK.slice("tests=".length) }]);
  });

  test("a lost reply posts nothing twice, and a refusal keeps the line for sync", async () => {
    const { executor, id } = await reporting();
    hub.fail({ method: "POST", drop: true, stored: true });
    await executor.ok("report", id, "done", "First");
    hub.fail({
      method: "POST",
      status: 403,
      times: 2,
      message: "API rate limit exceeded",
      headers: { "retry-after": "3600" },
    });
    for (const _ of [1, 2]) expect((await executor.json("report", id, "blocked", "Second")).exit).toBe(4);
    expect((await executor.json("sync")).comments).toBe(1);
    expect([bodies("First").length, bodies("Second").length]).toEqual([1, 1]);
    expect((await executor.json("report", id, "blocked", "語".repeat(16_000))).code).toBe("TOO_LONG");
  });

  test("wait with no id follows the thread of a bean that waits for an answer", async () => {
    const { executor, coordinator, id } = await reporting();
    const wait = () => coordinator.json("wait", "--as", "cloud", "--timeout", "1m");
    await executor.ok("report", id, "blocked", "First");
    await wait();
    const asked = hub.requests.length;
    const waiting = wait();
    await until(() => hub.requests.length > asked);
    hub.comment(`${id}: try again`);
    await executor.ok("report", id, "blocked", "Second");
    expect((await waiting).needs).toMatchObject([{ id, reason: expect.stringContaining("Second") }]);
  });

  test("offline work is posted when it is delivered", async () => {
    const { executor, coordinator, id } = await reporting();
    const asked = hub.requests.length;
    await commitFix(executor);
    await executor.sh(`baton progress ${id} Found --offline; baton ready ${id} --offline`);
    expect(hub.requests).toHaveLength(asked);
    await executor.ok("sync");
    expect(hub.comments.map(({ body }) => body.split(" ")[1])).toEqual(["assigned", "started", "progress", "done"]);
    await coordinator.ok("verify", id, "--as", "cloud");
  });
});

describe.concurrent("on a stand-in for GitHub", () => {
  test("a bean that names another host never gets the token", async () => {
    using hub = await github();
    using other = await github();
    const crew = await team();
    const id = await newBean(crew.coordinator);
    const sentence = await crew.coordinator.ok("assign", id, "--check", CHECK, "--report-to", other.issueUrl);
    const executor = (await crew.clone()).with({
      ...hub.env,
      GH_TOKEN: hub.token,
      GITEA_URL: hub.base,
      GITEA_TOKEN: hub.token,
    });
    expect((await executor.json("claim", sentence)).code).toBe("NO_TOKEN");
    for (const words of [["log", id], ["status"], ["report", id, "blocked", "No token"], ["sync"], ["doctor"]])
      await executor.baton(...words);
    expect(other.requests).toEqual([]);
  });

  test("a run that is stuck at its first step still gets its draft, and its branch still moves afterwards", async () => {
    using hub = await github();
    const root = sandbox();
    const { url, maker } = await repository(root, "demo", { "a.txt": "a\n" });
    await maker.sh(`git remote set-url origin ${hub.cloneUrl}; git config url.${url}.insteadOf ${hub.cloneUrl}`);
    const agent = maker.with(hub.env);
    agent.write("plan.yml", planOf({ steps: [{ check: "test -e b.txt" }] }));
    const run = await agent.ok("run", "start", "--plan", "plan.yml", "--as", "codex");
    await agent.ok("run", "stop", run, "--why", "Ask @erin; this fixes #12");
    hub.fail({ method: "POST", status: 422, message: `No commits between main and agent/${run}` });
    await agent.ok("run", "deliver", run);
    expect(hub.pulls).toMatchObject([
      { draft: true, head: `agent/${run}`, body: expect.not.stringMatching(/@erin|fixes #12|pushed past/) },
    ]);
    await agent.sh(
      `baton run decide ${run} --option 1; baton run resume ${run}; echo b > b.txt; baton run attempt ${run} --approach B`,
    );
    expect(await agent.at(url).git("show", `agent/${run}:b.txt`)).toBe("b");
  });
});

test.concurrent("on GitHub, a submitted review is a note, and a pull request that is not there is no channel", async () => {
  using hub = await github();
  hub.pulls.push({ number: 2, head: "work", base: "main", title: "Work", body: "", draft: false, state: "open" });
  const crew = await team();
  const [coordinator, executor] = [crew.coordinator.with(hub.env), (await crew.clone()).with(hub.env)];
  const id = await newBean(coordinator);
  const assign = (number) =>
    coordinator.json("assign", id, "--check", CHECK, "--report-to", `${hub.base}/acme/demo/pull/${number}`);
  expect((await assign(999)).exit).toBe(4);
  expect((await coordinator.json("log", id)).code).toBe("NOT_ASSIGNED");
  await executor.ok("claim", (await assign(2)).sentence);
  hub.reviews.push({ state: "COMMENTED", body: `${id} needs a test`, onLine: `${id} is wrong here` });
  hub.reviews.push({ state: "PENDING", body: `${id} is only a draft` });
  expect((await executor.json("gate", id)).notes.map(({ line }) => line.split(" note ")[1])).toEqual([
    `${id} needs a test`,
    `${id} is wrong here`,
  ]);
});
