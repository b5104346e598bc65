import { expect, test } from "bun:test";
import { decisionsFirst } from "../../src/ledger/order.ts";
import { ASSIGN, CLAIM, emptyHistory, failing, READY } from "./builders.ts";

const amendment = (name) => ["coordinator", "note", { checks: [{ name, value: "true" }] }];

/** A verdict on every item that the verifier knows of. */
function verdict({ contract }, passed) {
  const results = contract.items.map(({ name }) => ({
    name,
    status: passed || name !== "tests" ? "passed" : "failed",
  }));
  return ["verifier", "verify", { ...failing(), passed, results }];
}

test("no merge of lines changes whether a published decision counts, in 40 random histories", () => {
  const published = new Set();
  for (let seed = 0; seed < 40; seed++) {
    let draws = 0;
    const pick = (choices) => choices[Bun.hash.xxHash32(`${seed}:${draws++}`) % choices.length];
    const [remote, ...clones] = [emptyHistory().play(ASSIGN), emptyHistory(), emptyHistory()];
    const decisions = [remote.lastId];
    /** Writes a step in a clone, and gives whether it counted there. A command would have refused one that does not. */
    function write(history, step) {
      const trial = emptyHistory().setHour(draws++);
      trial.receive(history.events);
      trial.write(...step);
      if (!trial.counted().includes(trial.lastId)) return false;
      history.receive(trial.events);
      return true;
    }
    for (let step = 0; step < 24; step++) {
      const clone = pick(clones);
      if (pick([true, false])) clone.receive(remote.events);
      if (clone.relay) write(clone, pick([amendment(`check${step}`), ["owner", "deny"], ["coordinator", "note"]]));
      const { relay } = remote;
      if (relay.needsRetryGrant || (relay.claim && pick([true, false, false, false]))) {
        write(remote, ["coordinator", "request", { allow: relay.needsRetryGrant ? "retry" : "cancel" }]);
        write(remote, ["owner", "grant"]);
        clone.receive(remote.events);
        write(clone, ["owner", "deny"]);
      }
      const steps = [["coordinator", "cancel"], verdict(relay, pick([true, false, false])), READY, CLAIM, ASSIGN];
      const next = { assigned: [3], claimed: [0, 2], "ready-to-close": [0, 1] }[relay.state] ?? [4];
      const taken = next.map((index) => steps[index]).find((each) => write(remote, each));
      if (taken) {
        decisions.push(remote.lastId);
        published.add(taken[1]);
      }
      const before = remote.relay.state;
      if (pick([true, false])) remote.receive(pick(clones).events);
      expect(remote.relay.state).toBe(before);
      expect(remote.counted()).toEqual(expect.arrayContaining(decisions));
    }
  }
  expect([...published].sort()).toEqual(["assign", "cancel", "claim", "ready", "verify"]);
});

test.each([
  ["a decision goes before a concurrent line, whatever their ids", { a: "", b: "a", Z: "a" }, "a Z b!"],
  ["a line that a decision follows goes before it", { a: "", y: "a", b: "a", Z: "y" }, "a y Z b!"],
  ["a line that follows a decision has missed nothing", { A: "", b: "A", C: "b", d: "C" }, "A b C d"],
  ["a line that follows a late line is late too", { A: "", b: "A", c: "b", D: "A" }, "A D b! c!"],
  ["a late line stays late when a later decision follows it", { A: "", b: "A", C: "A", D: "bC" }, "A C b! D"],
  ["a decision with a missing parent goes after all that it may have seen", { A: "", b: "A", C: "x" }, "A b C"],
])("%s", (_, graph, expected) => {
  const events = Object.entries(graph).map(([id, parents]) => ({ id, at: "", parents: [...parents] }));
  for (const given of [events, events.toReversed()]) {
    const placed = decisionsFirst(given, ({ id }) => (/[A-Z]/.test(id) ? 1 : 0));
    expect(placed.map(({ event, missed }) => event.id + (missed.length > 0 ? "!" : "")).join(" ")).toBe(expected);
  }
});
