import { describe, expect, test } from "bun:test";
import { beforeNextPush, counting } from "../kit/network.ts";
import {
  assigned,
  CHECK,
  claimed,
  enrolledOwner,
  everythingIn,
  hook,
  lines,
  newBean,
  OWNER,
  prebuilt,
} from "../kit/team.ts";
import { releases, running } from "../release/releases.ts";

async function inboxes(remote) {
  return (await remote.git("for-each-ref", "refs/baton/ledger-inbox/")).split("\n").filter(Boolean).length;
}

/** The executor posts a progress line, and the coordinator's note gets to the ledger first. */
function afterLostRace() {
  return prebuilt("progress after a lost race", async () => {
    const story = await claimed();
    const { id, executor, coordinator } = story;
    const run = await counting(executor);
    await beforeNextPush(executor, coordinator, `baton note ${id} First`);
    expect(await run("progress", id, "Found it")).toEqual({ code: 0, connections: 3 });
    return story;
  });
}

/** A report that lost the race has left a secret in an inbox. The owner has the key that a purge needs. */
function secretInInbox() {
  return prebuilt("secret in an inbox", async () => {
    const story = await claimed();
    const { id, coordinator, executor } = story;
    const owner = await enrolledOwner(story);
    await beforeNextPush(executor, coordinator, `baton note ${id} First`);
    const { event } = await executor.json("report", id, "started", "The word is swordfish");
    return { ...story, owner, event };
  });
}

describe.concurrent("a writer that loses the race for the ledger", () => {
  test("leaves a progress line in an inbox, which everyone reads and later pushes fold in and delete", async () => {
    const { id, remote, coordinator, executor, published, clone } = await afterLostRace();
    expect(await inboxes(remote)).toBe(1);
    expect(await published(id)).toContain("Found it");
    expect(await lines(await clone("reader"), id)).toContain("progress Found it");
    await coordinator.ok("note", id, "Second");
    await coordinator.ok("note", id, "Third");
    expect(await inboxes(remote)).toBe(0);
    expect(await lines(await clone("later"), id)).toContain("progress Found it");
    await executor.ok("sync");
    expect(await executor.git("for-each-ref", "refs/baton-remotes/")).not.toContain("inbox");
  });

  test("claims its own branch with three connections", async () => {
    const { id, sentence, coordinator, executor, remote, clone } = await assigned();
    await coordinator.sh("git switch -qc other main; git push -qu origin other");
    const other = await newBean(coordinator, "Other", "-d", "Do it.");
    await coordinator.ok("assign", other, "--check", CHECK);
    const run = await counting(executor);
    await beforeNextPush(executor, coordinator, `baton note ${other} First`);
    expect(await run("claim", sentence)).toEqual({ code: 0, connections: 3 });
    expect(await inboxes(remote)).toBe(1);
    expect(await coordinator.json("audit", id)).toMatchObject({ findings: [], unchecked: [] });
    expect((await (await clone("rival")).baton("claim", sentence)).code).toBe(3);
  });

  test("is told when a cancellation has made its line late", async () => {
    const { id, coordinator, executor } = await claimed();
    await beforeNextPush(executor, coordinator, `baton cancel ${id} --why Dropped`);
    expect((await executor.baton("progress", id, "Found it")).stderr).toContain("changes nothing; it is late");
  });

  test("goes by the ledger where the remote refuses inboxes", async () => {
    const { id, remote, coordinator, executor, clone } = await claimed();
    await hook(remote, "update", 'case "$1" in *inbox*) exit 1;; esac');
    await beforeNextPush(executor, coordinator, `baton note ${id} First`);
    await executor.ok("progress", id, "Found it");
    expect(await inboxes(remote)).toBe(0);
    expect(await lines(await clone("reader"), id)).toContain("progress Found it");
  });

  test("still gets through where a hook refuses every push that deletes, and a purge fails while the text stays", async () => {
    const { id, remote, coordinator, executor, clone, owner, event } = await secretInInbox();
    await coordinator.ok("note", id, "Second");
    await hook(remote, "pre-receive", "! grep -q ' 00000000*0 '");
    await owner.ok("note", id, "Third", ...OWNER);
    await executor.ok("progress", id, "Found it");
    expect(await inboxes(remote)).toBe(1);
    expect(await lines(await clone("reader"), id)).toEqual(expect.arrayContaining(["note Third", "progress Found it"]));
    const where = await remote.git("for-each-ref", "--format=%(refname)", "refs/baton/ledger-inbox/");
    const purge = () => owner.json("purge", event, "--why", "A secret", ...OWNER);
    const refused = {
      exit: 4,
      code: "PUSH_REFUSED",
      copies: expect.arrayContaining([expect.objectContaining({ kind: "inbox", where })]),
    };
    expect(await purge()).toMatchObject({ ...refused, already: false });
    expect(await purge()).toMatchObject({ ...refused, already: true });
    await hook(remote, "pre-receive", "true");
    expect(await purge()).toMatchObject({ exit: 0, already: true, copies: [] });
    expect(await inboxes(remote)).toBe(0);
  });

  test("leaves nothing that a purge misses", async () => {
    const { remote, executor, owner, event } = await secretInInbox();
    expect(await inboxes(remote)).toBe(1);
    await owner.ok("purge", event, "--why", "A secret", ...OWNER);
    expect(await inboxes(remote)).toBe(0);
    await executor.ok("sync");
    await remote.git("gc", "-q", "--prune=now");
    expect(await everythingIn(remote)).not.toContain("swordfish");
  });
});

/** A claimed bean in a ledger whose latest events are about four beans. */
function busy() {
  return prebuilt("busy ledger", async () => {
    const story = await claimed();
    for (let count = 0; count < 3; count++)
      await story.coordinator.ok("assign", await newBean(story.coordinator), "--check", CHECK);
    return story;
  });
}

async function ledgerText(remote) {
  return remote.git("grep", "-h", "relay.", "refs/baton/ledger");
}

describe.concurrent("a note in a busy ledger", () => {
  test("takes an inbox along in its two connections, and takes none once the ledger is quiet", async () => {
    const { id, remote, coordinator } = await busy();
    expect(await (await counting(coordinator))("note", id, "First")).toEqual({ code: 0, connections: 2 });
    expect(await inboxes(remote)).toBe(1);
    await coordinator.with({ BATON_NOW: "2026-03-04T06:00:00Z" }).ok("note", id, "Second");
    expect(await inboxes(remote)).toBe(0);
    expect(await ledgerText(remote)).toContain("First");
  });

  test("reaches the ledger itself with four connections after a lost race", async () => {
    const { id, remote, coordinator, executor } = await busy();
    const run = await counting(coordinator);
    await beforeNextPush(coordinator, executor, `baton progress ${id} Found`);
    expect(await run("note", id, "Go on")).toEqual({ code: 0, connections: 4 });
    expect(await ledgerText(remote)).toContain("Go on");
  });

  test("sends none of the ledger's history again after a lost race", async () => {
    const { id, remote, coordinator, executor } = await busy();
    const first = await remote.git("rev-list", "--max-parents=0", "refs/baton/ledger");
    await remote.sh("git gc -q; git config receive.unpackLimit 1; mkdir packed; cp objects/pack/*.idx packed");
    await beforeNextPush(coordinator, executor, `baton progress ${id} Found`);
    await coordinator.ok("note", id, "Go on");
    const received = await remote.sh(
      "cd objects/pack; for each in *.idx; do [ -e ../../packed/$each ] || git show-index < $each; done",
    );
    expect(received).toContain(await remote.git("rev-parse", "refs/baton/ledger"));
    expect(received).not.toContain(first);
  });

  test("waits once for a later writer, and takes that one's line along if it was stopped", async () => {
    const { id, remote, coordinator, executor } = await busy();
    const run = await counting(coordinator);
    const stopped = `baton progress ${id} Found; baton report ${id} blocked Stuck --offline
      git push -q origin "$(git commit-tree -m Inbox refs/baton/ledger^{tree})":refs/baton/ledger-inbox/followed-9`;
    await beforeNextPush(coordinator, executor, stopped);
    expect(await run("note", id, "Go on")).toEqual({ code: 0, connections: 5 });
    expect((await ledgerText(remote)).match(/Go on|Stuck/g).sort()).toEqual(["Go on", "Stuck"]);
  });

  test("gets through where a hook refuses every push with an inbox", async () => {
    const { id, remote, coordinator } = await busy();
    await hook(remote, "pre-receive", "! grep -q inbox");
    expect(await (await counting(coordinator))("note", id, "Go on")).toEqual({ code: 0, connections: 3 });
    expect([await inboxes(remote), await ledgerText(remote)]).toEqual([0, expect.stringContaining("Go on")]);
  });
});

for (const { version, binary } of await releases()) {
  test.concurrent.skipIf(!binary)(
    `release ${version} gets a note that lost a race, and a line once it is folded in`,
    async () => {
      const { id, coordinator, executor, clone } = await afterLostRace();
      const old = running(binary, await clone("old"));
      await beforeNextPush(coordinator, executor, `baton report ${id} blocked Stuck`);
      await coordinator.ok("note", id, "Use the other index");
      expect(await lines(old, id)).toEqual(
        expect.arrayContaining(["note Use the other index", "blocked Stuck", "progress Found it"]),
      );
    },
  );
}
