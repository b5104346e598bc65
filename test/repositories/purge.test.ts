import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { signMessage } from "../../src/identity/sshsig.ts";
import { withoutTexts } from "../../src/tasks/purge/texts.ts";
import { opened } from "../formats/opened.ts";
import { PROJECT } from "../kit/sandbox.ts";
import { CHECK, hook, lines, newBean, OWNER, prebuilt, pushFix, teamWithOwner } from "../kit/team.ts";
import { eventText, overwrite, signatureOf, stemOf } from "../ledger/tree.ts";
import { releases, running } from "../release/releases.ts";
import { planOf } from "../runs/story.ts";

/** Plain words, which redaction cannot know for a secret. */
const SECRET = "correct horse battery";
const WHY = ["--why", "It had a password"];

/** A claimed relay whose executor has posted the secret. */
function leaked() {
  return prebuilt(["leaked"], async () => {
    const crew = await teamWithOwner();
    const id = await newBean(crew.coordinator);
    await crew.coordinator.ok("assign", id, "--check", CHECK);
    const executor = await crew.clone();
    await executor.ok("claim", id);
    const { event } = await executor.json("report", id, "done", `I logged in with ${SECRET}`);
    await executor.ok("progress", id, "Half way");
    return { ...crew, id, executor, event };
  });
}

/** Whether any object that a ref or a reflog reaches has the text. */
async function reaches(place, text = SECRET) {
  const objects = "git rev-list --objects --all --reflog | cut -d' ' -f1 | git cat-file --batch | tr -d '\\000'";
  return (await place.sh(objects)).includes(text);
}

/** The leak, with a second enrolled person who is not the owner. */
function leakedBesideErin() {
  return prebuilt(["leakedBesideErin"], async () => {
    const story = await leaked();
    const erin = await story.clone("erin");
    await erin.sh("git config user.email erin@example.com; baton key init");
    await erin.sh((await erin.json("key", "enroll")).next);
    return { ...story, erin };
  });
}

function seedOf(place, actor) {
  const folder = join(place.home, ".local/share/baton/keys");
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".json"));
  return files.map((name) => JSON.parse(readFileSync(join(folder, name), "utf8"))).find((key) => key.actor === actor)
    .seed;
}

describe.concurrent("purging an event", () => {
  test("takes its text off the remote and out of every clone, and the relay goes on unchanged", async () => {
    const { id, event, remote, owner, coordinator, executor, clone } = await leaked();
    const offline = await clone("offline");
    await offline.ok("sync");
    await offline.ok("note", id, "Written before the purge arrived", "--offline");
    const before = await coordinator.json("log", id);

    const purged = await owner.json("purge", event.slice(0, 10), ...WHY, ...OWNER);
    expect(purged).toMatchObject({ kind: "event", id: event, already: false, copies: [] });
    expect(await reaches(remote)).toBe(false);
    const after = await coordinator.json("log", id);
    const expected = before.events.map((each) =>
      each.id === event ? { ...each, line: `${id}: done [purged]` } : each,
    );
    expect(after).toEqual({ ...before, events: expected });

    for (const place of [offline, executor, coordinator]) {
      expect(await place.baton("sync")).toMatchObject({ code: 0, stderr: "" });
      expect(await reaches(place)).toBe(false);
    }
    expect(await lines(executor, id)).toContain("note Written before the purge arrived");
    await pushFix(executor);
    await executor.ok("ready", id);
    expect((await coordinator.json("verify", id)).state).toBe("closed");
    expect(await reaches(remote)).toBe(false);
    const fresh = await clone("fresh", "--single-branch", "-b", "work");
    expect(await fresh.json("check", "--ledger")).toMatchObject({ ledger_issues: [] });
    expect(await fresh.ok("event", event)).toContain("It had a password");
    expect(await owner.json("purge", event, ...WHY, ...OWNER)).toMatchObject({
      already: true,
      tombstone: purged.tombstone,
    });
  });

  test("names the bean, the trailer and the other events that still have the text, and no trailer brings it back", async () => {
    const { id, event, owner, coordinator, executor, remote } = await leaked();
    await pushFix(executor);
    await executor.ok("ready", id, "-m", `I logged in with ${SECRET}`);
    const ready = (await coordinator.json("log", id)).events.at(-1).id;
    const { stdout } = await owner.baton("purge", ready, ...WHY, ...OWNER);
    expect(stdout).toMatch(/trailer of commit.*beans\/demo-.*\.md, since commit.*Rotate the secret/s);
    expect(stdout).toContain(`event ${event.slice(0, 12)}`);
    expect(stdout).not.toContain(SECRET);

    await owner.ok("purge", event, ...WHY, ...OWNER);
    expect((await coordinator.json("verify", id)).state).toBe("closed");
    expect(await remote.sh(`git grep -c '${SECRET}' refs/baton/ledger || echo none`)).toBe("none");
  });

  test("keeps the commands of an open relay, and removes them once it has ended", async () => {
    const { id, owner, coordinator, executor, remote } = await leaked();
    const { event } = await coordinator.json("note", id, "Use the till's login", "--check", "login=true tillpass");
    expect((await owner.json("purge", event, ...WHY, ...OWNER)).kept).toEqual(["checks.value"]);
    expect(await lines(executor, id)).toContain("note [purged] [check login=true tillpass]");
    await executor.ok("release", id, "--why", "Stop");
    await coordinator.ok("cancel", id);
    expect(await owner.json("purge", event, ...WHY, ...OWNER)).toMatchObject({ already: false, kept: [] });
    await executor.ok("sync");
    expect(await remote.sh("git log -p refs/baton/ledger")).not.toContain("tillpass");
    expect((await executor.json("check", "--ledger")).exit).toBe(0);
  });

  test("works on the text of a handoff, a review and a run", async () => {
    const { owner, coordinator: author, remote } = await teamWithOwner();
    const id = await newBean(author);
    await author.sh("git add -A; git commit -qm Bean; git push -q");
    author.write("../plan.yml", planOf({ steps: [{ check: "false" }] }));
    const run = await author.ok("run", "start", "--plan", "../plan.yml", "--as", "codex");
    author.write("paging.txt", "exclusive\n");
    await author.baton("run", "attempt", run, "--approach", `Try ${SECRET}`);
    await author.ok("review", "capture", "--summary", `Uses ${SECRET}`);
    await author.ok("handoff", id, "Fix the login.", "--detail", `It is ${SECRET}`, "--push");
    const events = (await remote.git("grep", "-l", SECRET, "refs/baton/ledger")).match(/\w{64}(?=\.json)/g);
    expect(events).toHaveLength(3);
    expect((await owner.json("purge", events[0], "--why", `Uses ${SECRET}; It is ${SECRET}`, ...OWNER)).code).toBe(
      "USAGE",
    );
    for (const event of events) await owner.ok("purge", event, ...WHY, ...OWNER);
    expect(await reaches(remote)).toBe(false);

    await author.ok("sync");
    expect(await remote.sh("git log -p refs/baton/ledger")).not.toContain(SECRET);
    expect(await author.ok("run", "show", run)).toContain("purged");
    expect(await author.ok("review", "revision", "list")).toContain("[purged]");
    expect(await owner.ok("handoff", "--list")).toContain(id);
    expect((await owner.json("check", "--ledger")).exit).toBe(0);
  });

  test("names the commit on a run's branch that it had not fetched, and the run goes on without a purged snapshot", async () => {
    const { owner, coordinator: agent } = await teamWithOwner();
    agent.write("../plan.yml", planOf({ steps: [{ check: "true" }, { check: "false" }] }));
    const run = await agent.ok("run", "start", "--plan", "../plan.yml", "--as", "codex");
    await agent.sh(
      `echo one > one.txt; baton run attempt ${run} --approach 'Used hunter22x'; echo two > two.txt; baton run stop ${run}`,
    );
    const [event] = (await agent.git("grep", "-l", "hunter22x", "refs/baton/ledger")).match(/\w{64}(?=\.json)/);
    expect((await owner.json("purge", event, ...WHY, ...OWNER)).copies).toMatchObject([{ kind: "commit" }]);

    const [snapshot] = (await owner.ok("run", "show", run)).match(/(?<=snapshots\/)\w+/);
    await owner.ok("purge", snapshot, ...WHY, ...OWNER);
    expect(await owner.ok("run", "show", run)).toContain("has since been **purged**");
    await owner.sh(`baton run decide ${run} --option 1; baton run resume ${run} --restore --as codex`);
    expect((await agent.json("run", "deliver", run)).missing).toEqual([]);
  });

  test("exits 4 and changes nothing where the remote refuses force", async () => {
    const { id, event, owner, remote } = await leaked();
    await hook(remote, "pre-receive", "echo 'No force here'; exit 1");
    const tip = await remote.git("rev-parse", "refs/baton/ledger");
    const result = await owner.baton("purge", event, ...WHY, ...OWNER);
    expect(result).toMatchObject({ code: 4, stderr: expect.stringMatching(/No force here.*nothing was purged/s) });
    for (const place of [remote, owner]) expect(await place.git("rev-parse", "refs/baton/ledger")).toBe(tip);
    expect((await lines(owner, id)).join()).toContain(SECRET);
  });
});

describe.concurrent("nobody without the owner's key can purge", () => {
  test("by the command", async () => {
    const { event, owner, coordinator, executor, remote, erin } = await leakedBesideErin();
    const besideExecutor = executor.with({ BATON_SIGNING_KEY: seedOf(owner, "actor:git-email:dana@example.com") });
    const tries = [
      [executor, ["--as", "executor"], "NOT_YOUR_ROLE"],
      [erin, [], "NOT_YOUR_ROLE"],
      [coordinator, OWNER, "NOT_SIGNED"],
      [owner.with({ BATON_SIGNING: "0" }), OWNER, "NOT_SIGNED"],
      [owner, [], "CONFIRMATION_NEEDED"],
      [besideExecutor, OWNER, "CONFIRMATION_NEEDED"],
    ];
    for (const [place, flags, code] of tries) {
      const result = await place.json("purge", event, ...WHY, ...flags);
      expect([result.exit, result.code]).toEqual([3, code]);
    }
    expect(await reaches(remote)).toBe(true);
  });

  test("by a tombstone that is written by hand", async () => {
    const { id, event, owner, executor, remote, erin } = await leakedBesideErin();
    const { type, subject, actor, at, parents, payload } = await executor.json("event", event);
    const copy = { id: event, type, subject, actor, at, parents, payload: { ...payload, text: "[purged]" } };
    const dana = "actor:git-email:dana@example.com";
    const forgeries = [
      [dana, undefined, copy],
      [dana, seedOf(executor, actor), copy],
      ["actor:git-email:erin@example.com", seedOf(erin, "actor:git-email:erin@example.com"), copy],
      [dana, seedOf(owner, dana), { ...copy, payload: { ...payload, text: "Something else" } }],
    ];
    for (const [index, [by, seed, forged]] of forgeries.entries()) {
      const fields = { why: `${index}`, event: forged, signers: null, replaces: [] };
      const text = eventText({ type: "purge.event", subject: `purge:${subject}`, actor: by, payload: fields });
      const stem = stemOf(`purge:${subject}`, text);
      const signature = seed && signMessage(Buffer.from(text), Buffer.from(seed, "hex"));
      await overwrite(remote, {
        [`${stem}.json`]: text,
        ...(signature && { [signatureOf(stem, signature)]: signature }),
      });
    }
    await executor.ok("sync");
    expect((await lines(executor, id)).join()).toContain(SECRET);
    expect(await reaches(remote)).toBe(true);
    const { ledger_issues } = await executor.json("check", "--ledger");
    expect(ledger_issues.map(({ kind }) => kind)).toEqual(Array(4).fill("bad-tombstone"));
  });
});

/** Two handoffs with the same leaked file, and the owner's purge of the first one's snapshot. */
function purgedSnapshot() {
  return prebuilt(["purgedSnapshot"], async () => {
    const story = await teamWithOwner();
    const { owner, coordinator: author } = story;
    const id = await newBean(author);
    await author.sh("git add -A; git commit -qm Bean; git push -q");
    author.write("login.txt", `${SECRET}\n`);
    const snapshots = [];
    for (const sentence of ["Fix the login.", "Fix the login again."]) {
      author.write("paging.txt", sentence);
      await author.ok("handoff", id, sentence, "--push");
      const all = (await author.git("for-each-ref", "--format=%(objectname)", "refs/baton/snapshots")).split("\n");
      snapshots.push(all.find((each) => !snapshots.includes(each)));
    }
    return { ...story, id, author, snapshots, first: await owner.json("purge", snapshots[0], ...WHY, ...OWNER) };
  });
}

test.concurrent("purging a snapshot removes it everywhere, and names the one that shares its files", async () => {
  const { id, owner, author, remote, snapshots, first, clone } = await purgedSnapshot();
  expect(first.copies).toMatchObject([
    { kind: "snapshot", where: snapshots[1], description: expect.stringContaining("login.txt") },
  ]);
  expect((await owner.json("purge", snapshots[1], ...WHY, ...OWNER)).copies).toEqual([]);
  await author.ok("sync");
  for (const place of [remote, author, owner]) expect(await reaches(place)).toBe(false);
  expect(author.read("login.txt")).toBe(`${SECRET}\n`);
  expect(await (await clone("next", "--no-local")).json("resume", id)).toMatchObject({
    code: "SNAPSHOT_MISSING",
    error: expect.stringContaining("purged"),
  });
});

for (const { version, binary } of await releases()) {
  describe.skipIf(!binary).concurrent(`what a clone on ${version} brings back`, () => {
    test("is removed again at the next exchange, with a warning, if it is an event", async () => {
      const { id, event, owner, coordinator, executor, remote } = await leaked();
      await owner.ok("purge", event, ...WHY, ...OWNER);
      await running(binary, executor).ok("progress", id, "From the old version");
      expect(await reaches(remote)).toBe(true);

      await remote.git("config", "receive.denyDeletes", "true");
      await hook(remote, "update", 'git merge-base --is-ancestor "$2" "$3"');
      const refused = await coordinator.baton("note", id, "Still works");
      expect(refused).toMatchObject({ code: 0, stderr: expect.stringContaining("Removing it failed") });
      expect((await lines(coordinator, id)).join()).not.toContain(SECRET);
      expect((await coordinator.json("check", "--ledger")).ledger_issues).toMatchObject([{ kind: "purged-event" }]);

      await hook(remote, "update", "");
      const { stdout, stderr } = await coordinator.baton("log", id);
      expect(stderr).toContain("It is removed again");
      expect(stdout).toMatch(/\[purged\].*From the old version.*Still works/s);
      for (const place of [remote, coordinator]) expect(await reaches(place)).toBe(false);
    });

    test("and if it is a snapshot", async () => {
      const { owner, author, remote, snapshots } = await purgedSnapshot();
      const onRemote = () => remote.git("for-each-ref", `refs/baton/snapshots/${snapshots[0]}`);
      await running(binary, author).ok("sync");
      expect(await onRemote()).not.toBe("");
      expect((await owner.baton("status")).stderr).toContain("1 purged snapshot again");
      expect(await onRemote()).toBe("");
    });
  });
}

test("of every type of event, a purge leaves only ids, names and states", async () => {
  const { remote } = await opened(join(PROJECT, "test/fixtures/format-1"));
  const events = (await remote.sh("git grep -h '^{' refs/baton/ledger -- '*.json'"))
    .split("\n")
    .map((line) => JSON.parse(line));
  const left = new Set();
  for (const event of events)
    JSON.stringify(withoutTexts(event, { hasEnded: true }).payload, (key, value) => {
      const strings = [value].flat().filter((each) => typeof each === "string");
      // A sentence has a space in it.
      if (!/^\d+$/.test(key) && strings.some((each) => each.includes(" "))) left.add(`${event.type} ${key}`);
      return value;
    });
  // A later assignment is compared with the limits, and a nudge's sentence is Baton's own.
  expect([...left].sort()).toEqual(["relay.assign limits", "relay.nudge sentence"]);
});
