import { expect, test } from "bun:test";
import fc from "fast-check";
import { parse } from "yaml";
import { formatBean } from "../../src/beans/change/create.ts";
import { readDocument } from "../../src/beans/file/document.ts";
import { type BeanEdit, editDocument } from "../../src/beans/file/edit.ts";
import { writeScalar } from "../../src/beans/file/scalar.ts";

const NOW = new Date("2026-03-04T05:06:07Z");
const STAMP = "updated_at: 2026-03-04T05:06:07Z\n";

function edited(content: string | Uint8Array, edit: BeanEdit): Buffer {
  return Buffer.from(editDocument(readDocument(Buffer.from(content), "x.md"), edit, NOW));
}

const HAND_WRITTEN = `
---
# t-aaaa
title: "x"   # why
status:   todo
tags:
  - one
  # between
  - 'two'
pr: 12
updated_at: 2020-01-01T00:00:00Z
---

Body  
`;

test.each([
  ["LF", (text: string) => Buffer.from(text)],
  ["CRLF", (text: string) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["mixed line ends", (text: string) => Buffer.from(text.replace(/(status.*|Body.*)\n/g, "$1\r\n"))],
  ["a BOM", (text: string) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", (text: string) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["UTF-16BE", (text: string) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["bytes that are not UTF-8", (text: string) => Buffer.from(text.replace(/why|Body/g, "café"), "latin1")],
])("a new status changes two lines of a file with %s", (_, save) => {
  const expected = HAND_WRITTEN.replace("todo", "completed").replace(/updated_at.*\n/, STAMP);
  expect(edited(save(HAND_WRITTEN), { fields: { status: "completed" } })).toEqual(save(expected));
});

test.each([
  ['title: "x" # why\n', { title: "y" }, 'title: "y" # why\n'],
  ["title: 'x'\n", { title: "it's" }, "title: 'it''s'\n"],
  ["title: x\n  y\npr: 1\n", { title: "a: b" }, "title: 'a: b'\npr: 1\n"],
  ["title: > # why\n  x\n  y\n# next\n", { title: "z" }, "title: z # why\n# next\n"],
  ["title: # why\n", { title: "x" }, "title: x # why\n"],
  ["title: a\ntitle: b\n", { title: "c" }, "title: a\ntitle: c\n"],
  ["title: x\n", { title: "" }, 'title: ""\n'],
  ["# id\npr: 1\n", { title: "x" }, "# id\ntitle: x\npr: 1\n"],
  ["type: bug\ntags: [a]\n", { priority: "low" }, "type: bug\npriority: low\ntags: [a]\n"],
  ["priority: low\npriority: high\n", { priority: "" }, ""],
  ["title: x\n", { tags: ["a"] }, "title: x\ntags:\n    - a\n"],
  ["seen:\n- x\ntitle: x\n", { tags: ["a"] }, "seen:\n- x\ntitle: x\ntags:\n- a\n"],
  ["tags:\n  - a # why\n  - b\n# next\n", { tags: ["a", "c"] }, "tags:\n  - a # why\n  - c\n# next\n"],
  ["tags:\n  # why\n  - a\n", { tags: [] }, "  # why\n"],
  ["tags: # why\n", { tags: ["a"] }, "tags: # why\n    - a\n"],
  ["tags: a # why\n", { tags: ["a", "b"] }, "tags: [a, b] # why\n"],
  ["tags: []\n", { tags: ["a,b"] }, "tags: ['a,b']\n"],
  ['tags: [ a,  "b" ] # why\n', { tags: ["a", "b", "c"] }, 'tags: [ a,  "b", "c" ] # why\n'],
  ["tags: [a, b, c]\n", { tags: ["b"] }, "tags: [b]\n"],
  ["tags: [\n  a, # why\n  b,\n]\n", { tags: ["a", "c"] }, "tags: [\n  a, # why\n  c,\n]\n"],
])("%j with %j", (before, fields, after) => {
  expect(edited(`---\n${before}${STAMP}---\n`, { fields }).toString()).toBe(`---\n${after}${STAMP}---\n`);
});

test("a key is removed with all that is under it", () => {
  const before = `---\nhandoff:\n  checks:\n    - run: |\n        make\n# next\n${STAMP}---\n`;
  expect(edited(before, { removeKeys: ["handoff", "absent"] }).toString()).toBe(`---\n# next\n${STAMP}---\n`);
});

test("what a file lacks is added: updated_at, a last line end, or all the front matter", () => {
  expect(edited("---\n  title: x\n---", { body: "y\n" }).toString()).toBe(`---\n  title: x\n  ${STAMP}---\ny\n`);
  expect(edited("Notes\n", { fields: { status: "todo" } }).toString()).toBe(
    `---\n# x\nstatus: todo\n${STAMP}---\nNotes\n`,
  );
});

test("a body edited in two places keeps the line ends between them", () => {
  const header = `---\n${STAMP}---\n`;
  const after = edited(`${header}a\r\n\nb\r\n\r\nc\n\nd\r\n`, { body: "a\nnew\n\n\nb\n\nc\n\nD\nmore\n" });
  expect(after.toString()).toBe(`${header}a\r\nnew\r\n\r\n\nb\r\n\r\nc\n\nD\r\nmore\r\n`);
});

test("a stray CR at the end of a line is still there when the file is read again", () => {
  const header = `---\n${STAMP}---\n`;
  expect(edited(`${header}a\nb\r\n`, { body: "a\r\nb\n" }).toString()).toBe(`${header}a\r\r\nb\r\n`);
});

test("an edit that would reach another key, or a conflicted file, is refused", () => {
  const fields = { status: "draft" };
  expect(() => edited("---\nstatus: &s todo\nwas: *s\n---\n", { fields })).toThrow("change other keys");
  const markers = "<<<<<<< a\n=======\n>>>>>>> b\n";
  expect(() => edited(`---\n---\n${markers}`, { fields })).toThrow("x.md:3: the bean has merge-conflict markers");
  expect(() => edited("---\n---\n", { body: markers })).toThrow("would give x.md merge-conflict markers");
});

test("scalars are quoted as beans quotes them", () => {
  for (const text of ["it's", "a#b", "x [y]", 'say "q"', "-x", "a, b", "é語"]) expect(writeScalar(text)).toBe(text);
  for (const text of ["a: b", "a #b", "a:", "#a", "@a", "[a", '"a', "- a", "---", " a"]) {
    expect(writeScalar(text)).toBe(`'${text}'`);
  }
  for (const text of ["yes", "on", "y", "null", "~", "0123", "1e3", "0x1f", "1:20", "2026-01-02"]) {
    expect(writeScalar(text)).toBe(`"${text}"`);
  }
  expect(writeScalar("a\n---\t🚀")).toBe('"a\\n---\\t\\U0001F680"');
});

const awkward = fc.oneof(
  fc.string({ unit: "binary", minLength: 1, maxLength: 6 }),
  fc.string({
    unit: fc.constantFrom(..."a1 :#-'\"\\[],?.\n\u0085\u2028\ufeff", "---", "no"),
    minLength: 1,
    maxLength: 4,
  }),
);

test("a new bean reads back as given, in YAML 1.1 too", () => {
  fc.assert(
    fc.property(awkward, fc.array(awkward, { minLength: 1, maxLength: 3 }), (title, tags) => {
      const text = formatBean("t-aaaa", { title, tags }, "");
      expect(readDocument(Buffer.from(text), "x.md").header).toEqual({ title, tags });
      expect(parse(text.slice(4, -5), { version: "1.1" })).toEqual({ title, tags });
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("an edit reads back as given, and leaves every other line in place", () => {
  const titles = fc.constantFrom(
    "",
    "title: x\n",
    'title: "x" # c\n',
    "title: |\n  x\n",
    "title:\n  'x'\n",
    "title:\n",
  );
  const lists = fc.constantFrom(
    "",
    "tags:\n",
    "tags: a\n",
    "tags: [a,b , c]\n",
    "tags:\n- a\n- b\n",
    "tags: [\n  a,\n  b\n]\n",
    "tags:\n  [a, b]\n",
  );
  const tags = fc.array(fc.oneof(fc.constantFrom("a", "b", "c"), awkward), { maxLength: 4 });
  const body = fc.array(fc.constantFrom("", "a", "b", "---"), { maxLength: 6 }).map((lines) => lines.join("\n"));
  const end = fc.constantFrom("\n", "\r\n");
  fc.assert(
    fc.property(fc.record({ titles, lists, end, title: awkward, tags, old: body, body }), (drawn) => {
      const [top, middle, bottom] = ["---\n# id\nz:   {k: 1}\n", "# note\npr: 012 # c\n", `x:\n - y\n${STAMP}---\n`];
      const before = (top + drawn.titles + middle + drawn.lists + bottom + drawn.old).replaceAll("\n", drawn.end);
      const fields = { title: drawn.title, tags: drawn.tags };
      const after = edited(before, { fields, body: drawn.body });
      expect(readDocument(after, "x.md")).toMatchObject({ fields, body: drawn.body });
      const others = (top + middle + bottom).split("\n").slice(0, -1);
      const kept = after
        .toString()
        .split(drawn.end)
        .filter((line) => others.includes(line));
      expect(kept.slice(0, others.length)).toEqual(others);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("reading and writing back is the identity, and one field's edit changes only its line", () => {
  const lines = fc.shuffledSubarray([
    "# t-aaaa",
    "title:   'x: y'  # why",
    "tags: [a,   b]",
    "blocking:\n- t-b\n-   t-c",
    "note: >\n  folded\n\n  text",
    "created_at: 2026-01-02 03:04",
    '"quoted key": {a: 1}',
    "",
  ]);
  const saved = fc.constantFrom(
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
    (text) => Buffer.from(text.replace(/\n(?=[bt])/g, "\r\n")),
    (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  );
  fc.assert(
    fc.property(lines, saved, fc.constantFrom("", "\n\n"), fc.string(), (header, save, above, body) => {
      const file = (status) => save(`${above}---\n${[...header, `status: ${status}`].join("\n")}\n---\n${body}`);
      const document = readDocument(file("todo"), "x.md");
      expect(Buffer.from(editDocument(document, {}))).toEqual(file("todo"));
      expect(Buffer.from(editDocument(document, { fields: { status: "draft" } }))).toEqual(file("draft"));
    }),
    { seed: 3, numRuns: 500 },
  );
});

test.each([
  ["---\rtitle: x\rstatus: todo\r---\r", "bare carriage return"],
  ["<!-- c -->\n---\ntitle: x\nstatus: todo\n---\n", "does not open with"],
  ['{"title": "x", "status": "todo"}\n', "does not open with"],
  ["-\0-\0-\0\n\0", "not UTF-8"],
  ["---\ntitle: x\nstatus:todo\ntype: bug\n---\n", "a space after"],
  ["---\ntitle:\u00a0x\nstatus: todo\n---\n", "no-break space"],
  ["---\ntags:\n\t- a\n---\n", "not tabs"],
])("%j is refused with its cause", (text, cause) => {
  const refusal = (() => {
    try {
      return readDocument(Buffer.from(text), "x.md");
    } catch (error) {
      return error;
    }
  })();
  expect(`${refusal.message} ${refusal.hint}`).toContain(cause);
});
