import { describe, expect, test } from "bun:test";
import { readyBeans } from "#beans";
import { buildQueue } from "../../src/tasks/queue.ts";
import { bean, CLOUD, handoff, LAPTOP, relay, revision, run, view } from "./builders.ts";

const ids = (items) => items.map(({ id }) => id);

describe("the view", () => {
  test("joins each part to its bean, and has the beans that only the ledger knows last", () => {
    const { tasks, runs } = view({
      beans: [bean("a"), bean("b")],
      relays: [relay("elsewhere"), relay("b")],
      handoffs: [handoff("a")],
      revisions: [revision("both", { beans: ["a", "b"] }), revision("neither")],
      runs: [run("r-1", "running", { bean: "b" }), run("r-2", "running")],
    });
    const parts = tasks.map((task) => [
      task.bean?.id,
      task.relay?.id,
      task.handoffs.length,
      ids(task.revisions),
      ids(task.runs),
    ]);
    expect(parts).toEqual([
      ["a", undefined, 1, ["both"], []],
      ["b", "b", 0, ["both"], ["r-1"]],
      [undefined, "elsewhere", 0, [], []],
    ]);
    expect(ids(runs)).toEqual(["r-1", "r-2"]);
  });
});

describe("the queue", () => {
  const beans = [
    bean("low", { priority: "low" }),
    bean("high", { priority: "high" }),
    bean("blocked", { blocked_by: ["low"] }),
    bean("draft", { status: "draft" }),
    bean("done", { status: "completed" }),
    bean("busy", { status: "in-progress" }),
    bean("handed", { tags: ["handoff"] }),
    bean("claimed", { tags: ["handoff"], status: "in-progress" }),
  ];

  test("has what is free by priority, and what is in progress, without what is handed over", () => {
    const { free, inProgress } = buildQueue(view({ beans }), CLOUD);
    expect([ids(free), ids(inProgress)]).toEqual([["high", "low"], ["busy"]]);
    expect(ids([...readyBeans(view({ beans }).files)])).toEqual(["low", "high", "handed"]);
  });

  test("offers an unclaimed relay to its executor, even when overdue, but not while it is stopped or blocked", () => {
    const turn = { role: "coordinator", why: "see to it", commands: [] };
    const relays = [
      relay("anybody's"),
      relay("laptop's", { executor: LAPTOP }),
      relay("overdue", { turn, failure: "silent" }),
      relay("stopped", { turn, failure: "stopped" }),
      relay("claimed", { state: "claimed" }),
      relay("waiting", { blockers: [{ id: "claimed" }] }),
    ];
    expect(ids(buildQueue(view({ relays }), LAPTOP).claimable)).toEqual(["anybody's", "laptop's", "overdue"]);
    expect(ids(buildQueue(view({ relays }), CLOUD).claimable)).toEqual(["anybody's", "overdue"]);
  });
});
