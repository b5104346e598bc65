import { describe, expect, test } from "bun:test";
import { batonCommand, renderCommand, renderStep } from "../../src/system/next-step.ts";
import { joinRunsWithClaims } from "../../src/tasks/bean-run/join.ts";
import { findNeeds, isOwnNeed } from "../../src/tasks/needs.ts";
import { CHECKER, CLOUD, LAPTOP, NOW, relay, revision, run, view } from "./builders.ts";

const turnOf = (role) => ({ role, why: "see to it", commands: [] });
const needsOf = (parts) => findNeeds(view(parts), NOW);

describe("the needs", () => {
  const parts = {
    relays: [
      relay("working"),
      relay("ready", { turn: turnOf("verifier") }),
      relay("escalated", { turn: turnOf("owner"), state: "escalated" }),
      relay("silent", { turn: turnOf("coordinator"), failure: "silent" }),
      relay("asking", { turn: turnOf("owner"), exceptions: [{ state: "waiting" }] }),
    ],
    runs: [
      run("r-busy", "running"),
      run("r-finished", "finished"),
      run("r-quiet", "running", { heard_at: "2026-03-01T09:00:00Z" }),
      run("r-decided", "decided", { stop: { decision: { option: 2 }, ref: "refs/kept" } }),
      run("r-stopped", "stopped", { stop: { options: [{ label: "Yes", consequence: "six change" }] } }),
    ],
    revisions: [
      revision("open", { modes: ["advisory", "operative"] }),
      revision("old", { modes: ["operative"], state: "superseded" }),
    ],
  };

  test("come most urgent first, and leave out what is moving or has ended", () => {
    expect(needsOf(parts).map(({ kind, about }) => `${kind}: ${about.id}`)).toEqual([
      "exception: asking",
      "stopped run: r-stopped",
      "question: rev:open",
      "overdue: silent",
      "escalated: escalated",
      "relay: ready",
      "decided run: r-decided",
      "quiet run: r-quiet",
    ]);
  });

  test("are an actor's own only where they wait for it, and never the owner's decisions", () => {
    const own = (actor) => needsOf(parts).flatMap((need) => (isOwnNeed(need, actor) ? need.about.id : []));
    expect([CLOUD, CHECKER, LAPTOP].map(own)).toEqual([["silent"], ["ready"], ["r-decided"]]);
  });

  test("have a stopped run once, however long its executor has been silent", () => {
    const relays = [relay("k3x9", { claim: "c2", turn: turnOf("coordinator"), failure: "silent" })];
    const runs = ["c1", "c2"].map((claim) => run(`r-${claim}`, "stopped", { bean: "k3x9", claim }));
    expect(needsOf(joinRunsWithClaims({ relays, runs }))).toMatchObject([{ about: { id: "r-c2" }, bean: "k3x9" }]);
  });

  test("of a run have its commands, and a choice for each option", () => {
    const [stopped, decided] = needsOf({ runs: parts.runs });
    expect(stopped.step.commands.at(-1).words.at(-1)).toEqual({ placeholder: "N" });
    expect(stopped.choices.map((choice) => [choice.label, renderCommand(choice)])).toEqual([
      ["Yes: six change", "baton run decide r-stopped --option 1"],
    ]);
    expect(renderStep(decided.step)).toEqual({
      text: "option 2 was chosen; laptop goes on",
      commands: ["baton run resume r-decided --restore"],
    });
  });
});

describe("a next step", () => {
  const commands = [
    { words: ["git", "pull"] },
    { ...batonCommand("reid", "a --as b.md"), runAs: "coordinator" },
    { ...batonCommand("verify", "k3x9"), runAs: "verifier" },
  ];
  const turn = { role: "coordinator", why: "mend it", commands };
  const shown = (options) => renderStep(relay("k3x9", { turn, ...options }).step);

  test("quotes each word and placeholder for the shell", () => {
    const command = batonCommand("note", "$(id)", { placeholder: "what to do now" });
    expect(renderCommand(command)).toBe(`baton note '$(id)' "what to do now"`);
  });

  test("has only the viewer's own commands, among them the verifier's for an owner who may land", () => {
    const own = ["git pull", 'baton reid "a --as b.md"'];
    expect(shown({ viewer: CLOUD })).toEqual({ text: "the coordinator, cloud: mend it", commands: own });
    expect(shown({ viewer: CLOUD, target: "main" }).commands).toEqual([...own, "baton verify k3x9"]);
    expect(shown({ viewer: CHECKER }).commands).toEqual(["baton verify k3x9"]);
    expect(shown({ viewer: "actor:agent:other", target: "main" }).commands).toEqual([]);
  });

  test("hides another role's commands from the executor, also under a shared name", () => {
    expect(shown({ viewer: LAPTOP }).commands).toEqual([]);
    const shared = { actors: { coordinator: CLOUD, verifier: CLOUD, executor: CLOUD }, claim: "c1" };
    expect(shown({ ...shared, claims: ["c1"] }).commands).toEqual([]);
    expect(shown(shared).commands).toHaveLength(3);
  });

  test("to deliver offline work is shown to anybody, and needs someone", () => {
    for (const role of ["executor", "coordinator"]) {
      const delivery = { role, why: "deliver it", commands: [batonCommand("sync")], isDelivery: true };
      const { step, needsSomeone } = relay("k3x9", { turn: delivery, viewer: LAPTOP });
      expect([renderStep(step).commands, needsSomeone]).toEqual([["baton sync"], true]);
    }
  });
});
