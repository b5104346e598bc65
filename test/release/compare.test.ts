// A comparison that cannot fail pins nothing.
import { describe, expect, test } from "bun:test";
import { lostFromAnswer, lostFromCommand, lostFromTools, lostShortFlags, shapeOf } from "./compare.ts";

describe("comparing answers", () => {
  const document = { code: "STOP", error: "Old words", notes: [{ id: "a", at: null }] };
  const lost = (change, exit = 3) =>
    lostFromAnswer({ exit: 3, document: shapeOf(document) }, { exit, document: { ...document, ...change } });

  test("allows new keys, new items and other words", () => {
    expect(lost({ error: "New words", hint: "", notes: [{ kind: 1 }, { id: "b", at: null, by: "dana" }] })).toEqual([]);
  });

  test.each([
    ["a removed key", { notes: [{ at: null }] }, "lacks $.notes[].id (string)"],
    ["a key that was null and is left out", { notes: [{ id: "a" }] }, "lacks $.notes[].at (null)"],
    ["another type", { error: ["Old words"] }, "lacks $.error (string)"],
    ["another error code", { code: "HALT" }, "has the code HALT, not STOP"],
  ])("finds %s", (_, change, loss) => {
    expect(lost(change)).toEqual([loss]);
  });

  test("finds another exit code", () => {
    expect(lost({}, 1)).toEqual(["exits 1, not 3"]);
  });
});

describe("comparing MCP tools", () => {
  const properties = { id: { type: "string" }, tag: { type: "array", items: { type: "string", enum: ["a", "b"] } } };
  const tool = {
    name: "show",
    annotations: { readOnlyHint: true },
    inputSchema: { type: "object", properties, required: ["id"] },
  };
  function lost(change) {
    const current = structuredClone(tool);
    change(current.inputSchema.properties, current);
    return lostFromTools([tool], [current, { ...tool, name: "added" }]);
  }

  test("allows new tools, properties, choices and descriptions, and fewer requirements", () => {
    const change = (each, { inputSchema }) => {
      each.full = { type: "boolean" };
      each.id.description = "The bean";
      each.tag.items.enum.push("c");
      inputSchema.required = [];
    };
    expect(lost(change)).toEqual([]);
  });

  test.each([
    ["show is gone", (_, current) => Object.assign(current, { name: "view" })],
    ["show is no longer read-only", (_, current) => delete current.annotations],
    ["show.tag is gone", (each) => delete each.tag],
    ["show.id is number, not string", ({ id }) => Object.assign(id, { type: "number" })],
    ["show.id now takes only x", ({ id }) => Object.assign(id, { enum: ["x"] })],
    ["show.id has a new pattern", ({ id }) => Object.assign(id, { pattern: "^x" })],
    ["show.tag[] no longer takes b", ({ tag }) => tag.items.enum.pop()],
    ["show.tag is now required", (_, { inputSchema }) => inputSchema.required.push("tag")],
  ])("finds that %s", (loss, change) => {
    expect(lost(change)).toEqual([loss]);
  });
});

describe("comparing commands", () => {
  const command = {
    name: "list",
    aliases: ["ls"],
    flags: [
      { flag: "ready" },
      { flag: "status", short: "s", values: ["todo", "draft"] },
      { flag: "tag", values: ["1"], repeats: true },
    ],
    operands: [{ values: ["id"], required: true }, { values: ["text"] }],
  };
  const refusing = (pattern) => lostFromCommand(command, (words) => !pattern.test(words.join(" ")));

  test("allows a parser that takes each argument, though not all at once", async () => {
    expect(await refusing(/--ready.*--status/)).toEqual([]);
  });

  test.each([
    ["a removed command", /^list/, "list id"],
    ["a removed alias", /^ls/, "ls id"],
    ["a removed flag", /--ready/, "list id --ready"],
    ["a removed short flag", / -s /, "list id -s todo"],
    ["a removed choice", /draft/, "list id --status=draft"],
    ["a removed operand", /text/, "list id text"],
    ["a flag that no longer repeats", /--tag.*--tag/, "list id --tag=1 --tag=1"],
    ["a flag that has become required", /^(?!.*--tag)/, "list id"],
  ])("finds %s", async (_, pattern, line) => {
    expect(await refusing(pattern)).toEqual([`refuses: baton ${line}`]);
  });

  test("finds a short flag that stands for another, in any layout of help", () => {
    for (const help of ["  -s, --status=<STATUS>", "[--status|-s STATUS]"])
      expect(lostShortFlags(command, help)).toEqual([]);
    expect(lostShortFlags(command, "-s, --sort KEY\n--status STATUS")).toEqual([
      "-s of list no longer stands for --status",
    ]);
  });
});
