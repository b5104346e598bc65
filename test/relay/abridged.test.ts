// A relay that is read without its old progress lines gives the answers of the whole one, whatever happens to it later.
import { expect, test } from "bun:test";
import { buildContext } from "../../src/cli/context.ts";
import { signMessage } from "../../src/identity/sshsig.ts";
import { verifiedSigners } from "../../src/identity/trust.ts";
import { createEvent } from "../../src/ledger/create.ts";
import { openLedger } from "../../src/ledger/ledger.ts";
import { newest } from "../../src/ledger/order.ts";
import { readSubject, readSubjects } from "../../src/ledger/read.ts";
import { trailersFor } from "../../src/ledger/sync/trailers.ts";
import { skimSubjects } from "../../src/ledger/views/skim.ts";
import { importEvents } from "../../src/ledger/write.ts";
import { counted, replay } from "../../src/relay/rules/replay.ts";
import { silenceDeadline } from "../../src/relay/rules/silence.ts";
import { storeChangesReader } from "../../src/relay/status/store-changes.ts";
import { readAbridged, withoutOldProgress } from "../../src/relay/store/abridged/read.ts";
import { eventsInLongRange } from "../../src/relay/store/branch/long-range.ts";
import { undeliveredEvents, withEvents } from "../../src/relay/store/journal.ts";
import { relayFromEvents } from "../../src/relay/store/load.ts";
import { loadEventsByBean } from "../../src/relay/store/load-all.ts";
import { withPostedLines } from "../../src/relay/store/write/bean-sections.ts";
import { machine } from "../kit/sandbox.ts";
import { claimed, statusOf } from "../kit/team.ts";
import { emptyHistory, historyIn } from "../rules/builders.ts";

const ID = "demo-k3x9";

function post(history, count, options = {}) {
  for (let line = 0; line < count; line++) {
    const hour = history.events.length;
    history.setHour(hour).write("executor", "progress", { text: `Step ${hour}` }, options);
  }
}

/** Another clone, which has only the first `count` events. */
function behind(history, count) {
  const other = emptyHistory();
  other.receive(history.events.slice(0, count));
  return other;
}

/** A relay of 30 lines that has been read once. `read` checks an abridged read, and gives how many lines it left out. */
async function longRelay({ terms, ...signing } = {}) {
  const place = machine();
  await place.git("init", "-q");
  const start = { words: [], directory: place.directory, environment: place.env };
  const ledger = await openLedger(buildContext(start, {}, { warn() {} }));
  const history = historyIn("claimed", { enrolled: ["executor"], terms });
  post(history, 30, signing);
  const oldFile = withPostedLines("## Progress\n", history.events.slice(0, 8));
  const abridged = () => readAbridged(ledger, ID, async () => history.trusts);
  function answers(events) {
    const replayed = replay(ID, events, history.trusts);
    return {
      relay: replayed.relay,
      lines: replayed.history.flatMap(({ event, objection }) =>
        [...(event.omitted ?? []), event.id].map((id) => [id, objection?.code]),
      ),
      silence: silenceDeadline(replayed),
      file: withPostedLines(oldFile, counted(replayed)),
      nextParents: newest(events),
    };
  }
  async function read(events = history.events) {
    await importEvents(ledger, events);
    const whole = await readSubject(ledger, `bean:${ID}`);
    const [first, again] = [await abridged(), await abridged()];
    for (const each of [first, again]) expect(answers(each)).toEqual(answers(whole));
    return whole.length - again.length;
  }
  expect(await read()).toBe(10);
  return { place, ledger, history, read, abridged };
}

test("new lines are folded too, but not a handoff, a line that does not count, or the last before a note", async () => {
  const { history, read } = await longRelay();
  post(history, 5);
  expect(await read()).toBe(15);
  history.write("coordinator", "note");
  post(history, 2);
  history.write("executor", "progress", { handoff: "a".repeat(64) });
  post(history, 1, { damaged: true });
  post(history, 22);
  expect(await read()).toBe(34 + 1 + 2);
});

test.each([
  ["a note", 6, ["coordinator", "note"], 3],
  ["a note on the latest lines", 30, ["coordinator", "note"], 10],
  ["a release that makes the latest lines late", 27, ["executor", "release"], 5],
])("%s arrives from a clone that was behind", async (_, seen, step, omitted) => {
  const { history, read } = await longRelay();
  history.receive(behind(history, seen).play(step).events);
  expect(await read()).toBe(omitted);
});

test("the key is revoked, and only some of its lines are kept", async () => {
  const { history, read } = await longRelay({ terms: { require_signed: ["executor"] } });
  history.revoke(
    "executor",
    history.events.slice(0, 7).map(({ id }) => id),
  );
  expect(await read()).toBe(0);
});

test("a line that was left out gets a signature that does not fit it", async () => {
  const { history, read } = await longRelay({ key: null });
  const [, claim, , , line] = history.events;
  expect(await read([{ ...line, signatures: claim.signatures }])).toBe(8);
});

test("the ledger loses a line, and with it the parent of the next", async () => {
  const { place, ledger, history, read } = await longRelay();
  await place.git("update-ref", "-d", ledger.ref);
  expect(await read(history.events.toSpliced(4, 1))).toBe(0);
});

test("a journal and a commit may carry events from among those that were left out", async () => {
  const { ledger, history, abridged } = await longRelay();
  const recorded = await abridged();
  const journal = withEvents({ id: ID, serial: 0 }, history.events.slice(2, 5));
  expect([undeliveredEvents(journal).length, undeliveredEvents(journal, recorded)]).toEqual([3, []]);
  const unrecorded = behind(history, 6).play(["executor", "release"]).events.slice(-1);
  const local = await relayFromEvents(ledger, ID, { recorded, unrecorded, published: [] });
  expect([local.relay.state, counted(local).length]).toEqual(["assigned", 7]);
});

test.each([
  ["plain lines", () => {}, 29],
  ["a note and more lines", (history) => [history.write("coordinator", "note"), post(history, 3)], 29 + 2],
  ["a handoff", (history) => history.write("executor", "progress", { handoff: "a".repeat(64) }), 0],
  ["a concurrent note", (history) => history.receive(behind(history, 30).play(["coordinator", "note"]).events), 0],
])("a first read of a ledger with %s skips only lines that decide nothing", async (_, change, skipped) => {
  const { ledger, history } = await longRelay();
  change(history);
  await importEvents(ledger, history.events);
  const skimmed = (await loadEventsByBean(withoutOldProgress(ledger))).get(ID);
  expect(history.events.length - skimmed.length).toBe(skipped);
  const [quick, whole] = [skimmed, await readSubject(ledger, `bean:${ID}`)].map((events) =>
    replay(ID, events, history.trusts),
  );
  expect([quick.relay, silenceDeadline(quick)]).toEqual([whole.relay, silenceDeadline(whole)]);
});

test("a large ledger is skimmed in batches to the same events, and the same signatures hold", async () => {
  const { ledger } = await longRelay();
  const seed = new Uint8Array(32).fill(1);
  const events = [];
  for (let index = 0; index < 1000; index++) {
    const sign = async (bytes) => signMessage(index % 7 === 0 ? Buffer.from("other") : bytes, seed);
    const seen = events.slice(index - (index % 10));
    const subject = `sample:${Math.floor(index / 10)}`;
    events.push(
      await createEvent(ledger.context, { type: "x", subject, actor: "actor:agent:a", seen, payload: {}, sign }),
    );
  }
  await importEvents(ledger, events);
  const skimmed = await skimSubjects(ledger, "sample", () => new Map());
  expect([...skimmed]).toEqual([...(await readSubjects(ledger, "sample"))]);
  expect(events.map((event) => verifiedSigners(event).length)).toEqual(events.map((_, at) => Number(at % 7 !== 0)));
});

test("a first status counts the line before one that is forged", async () => {
  const { id, executor, clone } = await claimed();
  for (const hour of ["06", "07", "08"])
    await executor.with({ BATON_NOW: `2026-03-04T${hour}:00:00Z` }).ok("progress", id, hour, "--offline");
  const start = {
    words: [],
    directory: executor.directory,
    environment: { ...executor.env, BATON_NOW: "2026-03-04T09:00:00Z" },
  };
  const ledger = await openLedger(buildContext(start, {}, { warn() {} }));
  const seen = (await readSubject(ledger, `bean:${id}`)).filter(({ type }) => type !== "relay.baseline");
  const { type, subject, actor, payload, signatures } = seen.at(-1);
  await importEvents(ledger, [
    await createEvent(ledger.context, { type, subject, actor, seen, payload, sign: async () => signatures[0] }),
  ]);
  await executor.ok("sync");
  const reader = await clone("reader");
  const { due } = await statusOf(reader, id);
  expect([due.slice(10), due]).toEqual(["T08:00:00Z", (await reader.json("status", id)).handoffs[0].due]);
});

test("what is kept of a long branch gains its new commits, and loses those that a rewrite drops", async () => {
  const { place, ledger, history } = await longRelay();
  const [assignment, claim] = history.events;
  async function commit(count, message) {
    const one = () =>
      `commit refs/heads/work\ncommitter A <a@example.com> now\ndata <<END\n${message}\nEND\nM 644 inline beans/${ID}--a.md\ndata <<END\n${crypto.randomUUID()}\nEND\n`;
    place.write("import", Array.from({ length: count }, one).join(""));
    await place.sh(`{ git rev-parse -q --verify work | sed 's|^|reset refs/heads/work\\nfrom |'; cat import; } |
      git fast-import --quiet --date-format=now`);
    return place.git("rev-parse", "work");
  }
  const published = (event) => `Publish\n\n${trailersFor(`bean:${ID}`, event)}`;
  const from = await commit(1, "Start");
  async function found(to) {
    const events = await eventsInLongRange(ledger.repository, { ending: "", from, to });
    const { editedByHand } = await storeChangesReader(ledger.repository)({ from, to, store: "beans" });
    return [events.map(({ type }) => type), [...editedByHand]];
  }
  await commit(1, published(assignment));
  const clean = await commit(100, published());
  expect(await found(clean)).toEqual([["relay.assign"], []]);
  expect(await place.sh("ls .git/baton/cache/ranges | wc -l")).toBe("2");
  expect(await found(await commit(1, "By hand"))).toEqual([["relay.assign"], [ID]]);
  expect(await found(await commit(1, published(claim)))).toEqual([["relay.claim", "relay.assign"], [ID]]);
  await place.git("update-ref", "refs/heads/work", clean);
  expect(await found(await commit(1, published()))).toEqual([["relay.assign"], []]);
});
