import { describe, expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { signMessage } from "../../src/identity/sshsig.ts";
import { assigned, CHECK, lines, newBean, prebuilt, team } from "../kit/team.ts";
import { eventFile, eventText, LEDGER, ledgerFiles, overwrite, signatureOf, stemOf } from "./tree.ts";

const [FIRST, SECOND, THIRD] = ["1", "2", "3"].map((nonce) => eventFile({ nonce }));

function pathsOf(...files) {
  return files.flatMap(Object.keys).sort();
}

function twoEventsSynced() {
  return prebuilt("two events synced", async () => {
    const crew = await team();
    await overwrite(crew.remote, FIRST);
    await overwrite(crew.remote, SECOND);
    await crew.coordinator.ok("sync");
    return crew;
  });
}

describe.concurrent("sync", () => {
  test("lines written apart merge into one channel, in one order", async () => {
    const { coordinator, executor, id } = await assigned();
    await executor.ok("sync");
    await coordinator.ok("note", id, "Mind the cache", "--offline");
    await executor.ok("report", id, "blocked", "No mirror", "--offline");
    expect(await coordinator.json("sync")).toMatchObject({ sent: 1, received: 0 });
    expect(await executor.json("sync")).toMatchObject({ sent: 1, received: 1 });
    const [here, there] = await Promise.all([lines(coordinator, id), lines(executor, id)]);
    expect(here).toEqual(there);
    expect(here.slice(1).sort()).toEqual(["blocked No mirror", "note Mind the cache"]);
  });

  test("ledgers with no common history merge, and events of an unknown type are passed on", async () => {
    const { coordinator, remote, clone } = await team();
    const other = await clone();
    await Promise.all([overwrite(remote, FIRST), overwrite(coordinator, SECOND), overwrite(other, THIRD)]);
    await Promise.all([coordinator.ok("sync"), other.ok("sync")]);
    expect(await ledgerFiles(remote)).toEqual(pathsOf(FIRST, SECOND, THIRD));
    await other.ok("sync");
    expect(await other.json("sync")).toMatchObject({ sent: 0, received: 0 });
    expect(await other.git("rev-parse", LEDGER)).toBe(await remote.git("rev-parse", LEDGER));
  });

  const [path] = pathsOf(SECOND);
  test.each([
    ["deleted", (remote) => remote.git("update-ref", "-d", LEDGER), "deleted and lost 2 events"],
    ["wound back", (remote) => remote.git("update-ref", LEDGER, `${LEDGER}^`), "rewritten and lost 1 event"],
    ["robbed by a later commit", (remote) => overwrite(remote, { [path]: null }), "rewritten and lost 1 event"],
    ["spoilt by a later commit", (remote) => overwrite(remote, { [path]: "{}" }), "rewritten and lost 1 event"],
  ])("a remote ledger that was %s is reported and restored", async (_, damage, warning) => {
    const { coordinator, remote } = await twoEventsSynced();
    const whole = await remote.git("ls-tree", "-r", LEDGER);
    await damage(remote);
    expect(await coordinator.baton("sync")).toMatchObject({ code: 0, stderr: expect.stringContaining(warning) });
    expect(await remote.git("ls-tree", "-r", LEDGER)).toBe(whole);
  });

  test("a spoilt copy in a clone is mended, and never replaces the remote's", async () => {
    const { coordinator, remote } = await team();
    await overwrite(remote, SECOND);
    await overwrite(coordinator, { [path]: "{}" });
    await coordinator.ok("sync");
    for (const place of [remote, coordinator]) expect(await place.git("show", `${LEDGER}:${path}`)).toBe(SECOND[path]);
  });

  test("a report that cannot reach the remote exits 4, is kept, and is delivered once", async () => {
    const { coordinator, executor, url, id } = await assigned();
    await executor.ok("sync");
    renameSync(url, `${url}.away`);
    const first = await executor.json("report", id, "blocked", "No mirror");
    expect(first).toMatchObject({ code: "UNREACHABLE", delivered: false, hint: expect.stringContaining("baton sync") });
    const again = await executor.json("report", id, "blocked", "No mirror");
    expect([first.exit, again.exit, again.event]).toEqual([4, 4, first.event]);
    expect(await executor.json("log", id)).toMatchObject({ stale: true, events: [{}, { id: first.event }] });

    renameSync(`${url}.away`, url);
    expect((await executor.json("sync")).sent).toBe(1);
    expect((await executor.json("sync")).sent).toBe(0);
    expect((await lines(coordinator, id)).slice(1)).toEqual(["blocked No mirror"]);
  });
});

describe.concurrent("reading", () => {
  test("damaged events are set aside with a warning, an unknown one in silence, and none harms another", async () => {
    const { coordinator, remote, id } = await assigned();
    const subject = `bean:${id}`;
    const foreign = eventText({ subject: "bean:other" });
    await overwrite(remote, {
      ...eventFile({ subject }),
      ...eventFile({ subject, type: "relay.note" }),
      [`${stemOf(subject, "{")}.json`]: "{",
      [`${stemOf(subject, "something else")}.json`]: eventText({ subject }),
      [`${stemOf(subject, foreign)}.json`]: foreign,
      [`${stemOf(subject, "")}.txt`]: "",
    });
    const { code, stderr } = await coordinator.baton("note", id, "Still here");
    const problems = ["payload.assignment", "Invalid JSON", "match its name", "another subject", "not an event"];
    expect(code).toBe(0);
    expect(stderr.match(/^warning: set aside /gm)).toHaveLength(problems.length);
    for (const problem of problems) expect(stderr).toContain(problem);
    expect((await lines(coordinator, id)).slice(1)).toEqual(["note Still here"]);
  });

  test("an event whose signature does not fit changes no state, until one that fits arrives", async () => {
    const { coordinator, remote, id } = await assigned();
    const [{ id: assignment }] = (await coordinator.json("log", id)).events;
    const payload = {
      assignment,
      claim: "0123456789abcdef",
      inputs: [],
      title: "Fix paging",
      tip: "0".repeat(40),
      committer: "",
    };
    const claim = eventText({ subject: `bean:${id}`, type: "relay.claim", parents: [assignment], payload });
    const stem = stemOf(`bean:${id}`, claim);
    const [wrong, right] = [`${claim} `, claim].map((text) => signMessage(Buffer.from(text), new Uint8Array(32)));

    await overwrite(remote, { [`${stem}.json`]: claim, [signatureOf(stem, wrong)]: wrong });
    expect(await coordinator.json("log", id)).toMatchObject({
      state: "assigned",
      holder: null,
      events: [{}, { verification: "invalid", disregarded: "its signature does not fit it" }],
    });
    await overwrite(remote, { [signatureOf(stem, right)]: right });
    expect(await coordinator.json("log", id)).toMatchObject({ state: "claimed", holder: "actor:agent:a" });
  });
});

describe.concurrent("where the ledger is", () => {
  test("worktrees share it", async () => {
    const { coordinator, id } = await assigned();
    await coordinator.git("worktree", "add", "-q", "../second", "main");
    await coordinator.at("../second").ok("note", id, "From next door", "--offline");
    expect(await coordinator.ok("log", id, "--offline")).toContain("note From next door");
  });

  test.each([
    ["BATON_REFS_PREFIX", { BATON_REFS_PREFIX: "refs/heads/baton/" }, "refs/overruled/"],
    ["refs.prefix", {}, "refs/heads/baton"],
  ])("%s moves it", async (_, variables, configured) => {
    const { coordinator, remote } = await team({ ".baton/config.yml": `refs:\n  prefix: ${configured}\n` });
    await coordinator.with(variables).ok("assign", await newBean(coordinator), "--check", CHECK);
    expect((await remote.git("for-each-ref", "--format=%(refname)")).split("\n")).toEqual(
      ["baton/ledger", "main", "work"].map((branch) => `refs/heads/${branch}`),
    );
    expect((await coordinator.with({ BATON_REFS_PREFIX: "baton" }).json("sync")).code).toBe("INVALID_CONFIG");
  });
});
