import { describe, expect, test } from "bun:test";
import { expandActor, shortActor } from "../../src/identity/actor-id.ts";
import { machine } from "../kit/sandbox.ts";

test.each([
  ["laptop", "actor:agent:laptop", "laptop"],
  ["Dana@Example.com", "actor:git-email:dana@example.com", "dana@example.com"],
  ["actor:agent:ci@night", "actor:agent:ci@night", "actor:agent:ci@night"],
  ["actor:team:docs", "actor:team:docs", "actor:team:docs"],
])("%s is %s, and is shown as %s", (typed, full, short) => {
  expect(expandActor(typed)).toBe(full);
  expect(shortActor(full)).toBe(short);
});

test.each(["", "two words", "actor:agent:", "red\x1b[31m", "did:key:short", "x".repeat(250)])(
  "%j is no actor",
  (typed) => {
    expect(expandActor(typed)).toBeUndefined();
  },
);

describe.concurrent("who is acting", () => {
  const BOTH = { BATON_ACTOR_ID: "actor:agent:first", SHORE_ACTOR_ID: "actor:agent:second" };

  test.each([
    ["--as comes first", ["--as", "laptop"], BOTH, "actor:agent:laptop", /^$/],
    ["then BATON_ACTOR_ID", [], BOTH, "actor:agent:first", /^$/],
    ["then SHORE_ACTOR_ID", [], { ...BOTH, BATON_ACTOR_ID: "" }, "actor:agent:second", /^$/],
    ["then git's e-mail address", [], {}, "actor:git-email:dana@example.com", /^$/],
    [
      "a malformed variable is ignored with a warning",
      [],
      { ...BOTH, BATON_ACTOR_ID: "laptop" },
      "actor:agent:second",
      /^warning: BATON_ACTOR_ID="laptop" is ignored/,
    ],
  ])("%s", async (_, flags, variables, actor, warning) => {
    const dana = machine().with(variables);
    await dana.git("init", "-q");
    const { stdout, stderr } = await dana.baton("key", "init", "--json", ...flags);
    expect(JSON.parse(stdout).actor).toBe(actor);
    expect(stderr).toMatch(warning);
  });

  test("a malformed --as is wrong usage", async () => {
    const refusal = await machine().json("key", "init", "--as", "two words");
    expect([refusal.exit, refusal.error]).toEqual([2, '--as "two words" is not an actor']);
  });
});
