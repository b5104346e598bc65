import { expect, test } from "bun:test";
import fc from "fast-check";
import { readDocument } from "../../src/beans/file/document.ts";
import { setText } from "../../src/beans/file/header.ts";
import { readPlainBean } from "../../src/beans/file/plain.ts";
import { setPlainText } from "../../src/beans/file/plain-edit.ts";
import { readFullYaml, readSimpleYaml, readYaml } from "../../src/system/yaml.ts";

test("scalars are the text written, at any depth", () => {
  const text = "title: 2026-01-02\nparent: 1e23\npins:\n  - {id: 0123, at: 5891e22, ok: true}\nn: !!int 1.10\n";
  expect(readYaml(text, "x.yml")).toEqual({
    title: "2026-01-02",
    parent: "1e23",
    pins: [{ id: "0123", at: "5891e22", ok: "true" }],
    n: "1.10",
  });
});

test("only an empty value and a bare null are null", () => {
  expect(readYaml("a:\nb: ~\nc: null\nd: 'null'\ne: ''\n", "x.yml")).toEqual({
    a: null,
    b: null,
    c: null,
    d: "null",
    e: "",
  });
  expect(readYaml("# nothing\n", "x.yml")).toBeNull();
});

test("the last of two equal keys wins, and no key reaches the prototype", () => {
  const data = readYaml("a: 1\na: 2\n__proto__: {b: 3}\n", "x.yml");
  expect(data.a).toBe("2");
  expect(data.b).toBeUndefined();
});

test("an error names the file and the line", () => {
  expect(() => readYaml("a: 1\ntitle: a: b\n", "x.yml")).toThrow("x.yml:2: invalid YAML");
  expect(() => readYaml("a: 1\n---\nb: 2\n", "x.yml")).toThrow("x.yml:2: a second YAML document");
  expect(() => readYaml("a: &a [*a]\n", "x.yml")).toThrow("x.yml:1: the alias *a");
});

test("nesting is read to 64 levels and refused beyond", () => {
  const flow = (depth: number) => `${"[".repeat(depth)}x${"]".repeat(depth)}`;
  const block = (depth: number) =>
    `${Array.from({ length: depth }, (_, level) => `${" ".repeat(level)}a:`).join("\n")} x`;
  for (const nested of [flow, block]) {
    expect(JSON.stringify(readYaml(nested(64), "x.yml"))).toContain('"x"');
    expect(() => readYaml(nested(65), "x.yml")).toThrow("deeper than the limit of 64");
  }
  expect(() => readYaml(flow(100_000), "x.yml")).toThrow("deeper than the limit of 64");
});

test("size is limited, before and after aliases are expanded", () => {
  expect(() => readYaml(`a: ${"x".repeat(256 * 1024)}`, "x.yml")).toThrow("over the limit of 256 KiB");
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
  expect(() => readYaml(["a0: &a0 x", ...levels].join("\n"), "x.yml")).toThrow("aliases expand past");
  expect(readYaml("a: &a [x]\nb: *a\n", "x.yml")).toEqual({ a: ["x"], b: ["x"] });
});

test("readSimpleYaml agrees with readFullYaml, or declines", () => {
  const piece = fc.constantFrom(..."ab1 :#-'\"\\[]{},&*!|>%@`?~é🚀\t\r\u00a0\u2003", "null", "''", ": ", " #", "---");
  const scalar = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""));
  const value = fc.oneof(
    fc.constant("x"),
    scalar,
    scalar.map((text) => `'${text}'`),
    scalar.map((text) => `"${text}"`),
  );
  const key = fc.constantFrom("a", "b", "null", "constructor", "c-d");
  const content = fc.oneof(
    fc.tuple(key, value).map(([name, text]) => `${name}: ${text}`),
    key.map((name) => `${name}:`),
    value.map((text) => `- ${text}`),
    fc.constantFrom("", "# note", "x"),
  );
  const line = fc.tuple(fc.constantFrom("", "", "", " ", "  ", "  ", "    "), content).map((parts) => parts.join(""));
  const texts = fc
    .sample(fc.array(line, { maxLength: 5 }), { seed: 1, numRuns: 30_000 })
    .map((lines) => `a:\n${lines.join("\n")}`);
  const accepted = texts.filter((text) => readSimpleYaml(text) !== undefined);
  expect(accepted.length).toBeGreaterThan(5000);
  for (const text of accepted) {
    expect({ text, data: readSimpleYaml(text) }).toEqual({
      text,
      data: readFullYaml({ text, name: text, firstLine: 1 }),
    });
  }
});

test("readPlainBean agrees with readDocument, or declines", () => {
  const lines = [
    "---",
    "---",
    "--- ",
    "----",
    "# id",
    "",
    "title: A",
    "title: 'é: b'",
    "title:",
    "status: todo",
    "status: ~",
    "type: ''",
    "priority: high",
  ].concat([
    "tags:",
    "  - a",
    "- ''",
    "tags: a",
    "blocking:",
    "blocked_by:",
    "parent: p",
    "order: 1",
    "created_at: x",
    "updated_at: y",
    "  x: y",
    "a\r",
    "<<<<<<< a",
    "\ufeff",
  ]);
  let quick = 0;
  const files = fc.tuple(
    fc.array(fc.constantFrom(...lines), { maxLength: 5 }),
    fc.array(fc.constantFrom(...lines), { maxLength: 3 }),
    fc.nat(9),
  );
  const agrees = fc.property(files, ([header, body, odd]) => {
    const bytes = Buffer.from(
      [odd === 0 ? body[0] : "---", ...header, "---", ...body].join("\n"),
      odd === 1 ? "latin1" : "utf8",
    );
    const plain = readPlainBean(bytes);
    if (plain === undefined) return;
    quick++;
    const { fields, body: text, conflictLine } = readDocument(bytes, "a.md");
    expect([plain.fields, plain.body.toString(), undefined]).toEqual([fields, text, conflictLine]);
  });
  fc.assert(agrees, { seed: 3, numRuns: 5000 });
  expect(quick).toBeGreaterThan(300);
});

test("setPlainText agrees with setText, or declines", () => {
  const lines = [
    "# id",
    "",
    "  # note",
    "title: A",
    "title: 'é: b'",
    "title:",
    'status: "todo"',
    "status: ~",
    "type: bug # why",
    "tags:",
    "  - a",
    "- b",
  ].concat(["other: x", "  type: inner", "updated_at: 2026-03-04T05:06:07Z", "priority: low", " priority: high"]);
  const values = ["todo", "A", "on", "it's: so", "2026-03-04T05:06:07Z", "two\nlines", ""];
  const keys = ["title", "status", "type", "priority", "updated_at"];
  let quick = 0;
  const agrees = fc.property(
    fc.array(fc.constantFrom(...lines), { maxLength: 5 }),
    fc.constantFrom(...keys),
    fc.constantFrom(...values),
    (header, key, value) => {
      const text = header.map((line) => `${line}\n`).join("");
      const edited = setPlainText(text, key, value);
      if (edited === undefined) return;
      quick++;
      expect(edited).toBe(setText({ text, name: "a.md" }, key, value).text);
    },
  );
  fc.assert(agrees, { seed: 4, numRuns: 4000 });
  expect(quick).toBeGreaterThan(300);
});
