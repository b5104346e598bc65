import { expect, test } from "bun:test";
import fc from "fast-check";
import { canonicalJson, decodeEvent } from "../../src/ledger/event.ts";
import { folderOf, subjectOf } from "../../src/ledger/layout.ts";
import { causalOrder, newest } from "../../src/ledger/order.ts";
import { sha256 } from "../../src/system/token.ts";
import { eventText } from "./tree.ts";

const SEEDED = { seed: 8785, numRuns: 200 };

test.each([
  [
    "numbers and strings",
    String.raw`{"numbers":[333333333.33333329,1E30,4.50,2e-3,0.000000000000000000000000001],"string":"\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/","literals":[null,true,false]}`,
    "2d5e01a318d0f0879ab568c4be289c8b1f64ef8921a53c6277d5e069978baacb",
  ],
  [
    "the order of keys",
    String.raw`{"\u20ac":"Euro Sign","\r":"Carriage Return","\ufb33":"Hebrew Letter Dalet With Dagesh","1":"One","\ud83d\ude00":"Emoji: Grinning Face","\u0080":"Control","\u00f6":"Latin Small Letter O With Diaeresis"}`,
    "5e321556d22018a9656991a9e94f77ec175fa193e52a2429d312f8419ec8b08c",
  ],
])("canonical JSON agrees with the example of %s in RFC 8785", (_, input, digest) => {
  expect(sha256(canonicalJson(JSON.parse(input)))).toBe(digest);
});

test.each([
  ["8000000000000000", "0"],
  ["0000000000000001", "5e-324"],
  ["7fefffffffffffff", "1.7976931348623157e+308"],
  ["4340000000000000", "9007199254740992"],
  ["4430000000000000", "295147905179352830000"],
  ["44b52d02c7e14af6", "1e+23"],
  ["444b1ae4d6e2ef50", "1e+21"],
  ["3eb0c6f7a0b5ed8d", "0.000001"],
  ["3eb0c6f7a0b5ed8c", "9.999999999999997e-7"],
])("the double %s is written %s", (bits, text) => {
  expect(canonicalJson(Buffer.from(bits, "hex").readDoubleBE())).toBe(text);
});

test("keys that look like integers sort as text, and what has no canonical form is an error", () => {
  expect(canonicalJson({ 9: 2, 10: 1, "\r": 3 })).toBe('{"\\r":3,"10":1,"9":2}');
  expect(() => canonicalJson([Number.NaN])).toThrow();
  expect(() => canonicalJson(["\ud800"])).toThrow();
});

test("an event's id is the SHA-256 of its bytes, with any field that a later version adds", () => {
  const text = eventText({ later: true });
  expect(decodeEvent(Buffer.from(text), []).value.id).toBe(sha256(text));
});

test.each([
  ["another spacing", eventText({}).replace(",", ", "), "not canonical"],
  ["a repeated key", eventText({}).replace("{", '{"actor":"actor:agent:b",'), "not canonical"],
  ["half a character", eventText({}).replace('"0"', '"\\ud800"'), "not canonical"],
  ["a parent that is no id", eventText({ parents: ["HEAD"] }), "parents.0"],
  ["an actor that is no id", eventText({ actor: "dana" }), "actor"],
  ["a day that does not exist", eventText({ at: "2026-02-30T00:00:00Z" }), "at"],
])("an event with %s is malformed", (_, text, problem) => {
  expect(decodeEvent(Buffer.from(text), []).problem).toContain(problem);
});

test("an event is accepted exactly when its bytes are what the library writes", () => {
  const key = fc.constantFrom("a", "b", "B", "", "9", "10", "é", "😀", "\uffff", "toJSON");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("0", "-0", "1.0", "1e21", "1e+21", "1e999", "null", '"x"', '"\\u0078"', '"\\ud800"', '"\\\\ud"'),
      fc.array(tie("value"), { maxLength: 2 }).map((items) => `[${items}]`),
      fc.array(fc.tuple(key, tie("value")), { maxLength: 3 }).map((all) => `{${all.map(([k, v]) => `"${k}":${v}`)}}`),
    ),
  }));
  const byLibrary = (text) => Promise.try(() => canonicalJson(JSON.parse(text)) === text).catch(() => false);
  const texts = fc.sample(value, { seed: 1, numRuns: 3000 }).map((json) => eventText({ z: "?" }).replace('"?"', json));
  const accepted = texts.map((text) => decodeEvent(Buffer.from(text), []).problem === undefined);
  expect(new Set(accepted).size).toBe(2);
  return expect(Promise.all(texts.map(byLibrary))).resolves.toEqual(accepted);
});

test("any subject has a folder that stays in its shard and gives the subject back", () => {
  const names = fc.oneof(
    fc.constantFrom("..", ".git", "a/b", "a+b c", "%2F"),
    fc.string({ unit: "binary", minLength: 1 }),
  );
  fc.assert(
    fc.property(names, (name) => {
      expect(folderOf(`bean:${name}`)).toMatch(/^bean\/\w\w\/\w\w\/[\w%-]+$/);
      expect(subjectOf(folderOf(`bean:${name}`))).toBe(`bean:${name}`);
    }),
    SEEDED,
  );
});

/** `c<ab@2` is the event c with the parents a and b, at time 2. */
function graph(text) {
  return text.split(" ").map((word) => {
    const [, id, parents = "", at = ""] = /^(\w)(?:<(\w+))?(?:@(\d))?$/.exec(word);
    return { id, parents: [...parents], at };
  });
}

test.each([
  ["parents come first, whatever the clocks say", "a<b@1 b<c@2 c@3", "cba", "a"],
  ["the id breaks a tie, not the time", "r c<r@1 b<r@2", "rbc", "bc"],
  ["an event waits for all its parents", "a<bz b<r r z<r", "rbza", "a"],
  ["an event whose parent is missing goes last", "a<x r s<r", "rsa", "as"],
])("%s", (_, events, order, tips) => {
  expect(causalOrder(graph(events)).map(({ id }) => id)).toEqual([...order]);
  expect(newest(graph(events))).toEqual([...tips]);
});

test("a set of events has one order, parents first, in any order of arrival and with any of them lost", () => {
  const draft = fc.record({ links: fc.array(fc.nat(), { maxLength: 3 }), at: fc.constantFrom("1", "2", "3") });
  const arrivals = fc
    .array(draft, { maxLength: 25, size: "max" })
    .map((drafts) =>
      drafts.map(({ links, at }, index) => ({
        id: sha256(`${index}`),
        at,
        parents: index === 0 ? [] : links.map((link) => sha256(`${link % index}`)),
      })),
    )
    .chain((events) => fc.oneof(fc.constant(events), fc.subarray(events)))
    .chain((events) => fc.tuple(fc.constant(events), fc.shuffledSubarray(events, { minLength: events.length })));
  fc.assert(
    fc.property(arrivals, ([events, shuffled]) => {
      const ordered = causalOrder(shuffled);
      const ids = ordered.map(({ id }) => id);
      expect(ordered).toEqual(causalOrder(events));
      expect(ids.toSorted()).toEqual(events.map(({ id }) => id).sort());
      expect(ordered.filter(({ parents }, index) => parents.some((id) => ids.indexOf(id) > index))).toEqual([]);
    }),
    SEEDED,
  );
});
