import { expect, test } from "bun:test";
import fc from "fast-check";
import { beanTimes } from "#beans";
import { readDocument } from "../../src/beans/file/document.ts";
import { computeEtag } from "../../src/beans/file/etag.ts";
import { beanFileName, idOfFileName, splitFileName } from "../../src/beans/file/name.ts";
import { generateId } from "../../src/beans/id.ts";
import { splitSections } from "../../src/markdown/sections.ts";
import { BatonError } from "../../src/system/error.ts";
import { decodeText, loadEncodings } from "../../src/system/text.ts";

const PLAIN = "---\n# t-aaaa\ntitle: Café\nstatus: todo\n---\n\nBody\n";
const CONFLICT = "<<<<<<< HEAD\nstatus: todo\n||||||| base\nstatus: draft\n=======\nstatus: completed\n>>>>>>> work\n";

function read(content: string | Uint8Array) {
  return readDocument(Buffer.from(content), "x.md");
}

test.each([
  ["LF", PLAIN],
  ["CRLF", PLAIN.replaceAll("\n", "\r\n")],
  ["mixed line ends", PLAIN.replace("todo\n", "todo\r\n")],
  ["a BOM", `\ufeff${PLAIN}`],
  ["UTF-16LE", Buffer.from(`\ufeff${PLAIN}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${PLAIN}`, "utf16le").swap16()],
  ["blank lines above the fence", `\n \n${PLAIN}`],
  ["spaces after the fences", PLAIN.replaceAll("---", "--- ")],
  ["---yaml", PLAIN.replace("---", "---yaml")],
  ["a long run of blank lines", PLAIN.replace("status", `${"\n".repeat(200_000)}status`)],
])("a bean with %s is read", (_, content) => {
  const { fields, body } = read(content);
  expect(fields).toMatchObject({ title: "Café", status: "todo", type: "task", priority: "normal", tags: [] });
  expect(body).toBe("\nBody\n");
});

test("the fast path for UTF-8 decodes as the library does", () => {
  const bytes = fc.array(fc.constantFrom("efbbbf", "fffe", "feff", "c3a9", "c3", "41", "00", "eda080"), {
    maxLength: 4,
  });
  for (const each of fc.sample(bytes, { seed: 1, numRuns: 1000 }).map((hex) => Buffer.from(hex.join(""), "hex")))
    expect(decodeText(each)).toBe(loadEncodings().legacyHookDecode(each));
});

test("a long run of blank lines inside a value is kept", () => {
  const gap = "\n".repeat(200);
  expect(read(`---\nnote: |\n  🚀${gap}  b${gap}---\n`).header.note).toBe(`🚀${gap}b\n`);
});

test("a section's title is the heading's plain text, as stored events have it", () => {
  const titles = splitSections("## *A* `b` &amp; [c](d)\u00a0\n```\n## Code\n```\n> ## Quote\n\nE\nf\n---\n");
  expect(titles.map(({ title }) => title)).toEqual(["", "A b & c", "E f"]);
});

test("link definitions directly above an underlined heading are in no section's digest", () => {
  const [above, section] = splitSections("Text\n\n[a]: b\n[c]: d\nTitle\n---\n");
  expect([above.content, section.title]).toEqual(["Text\n\n", "Title"]);
});

test("odd values are kept as written, and unknown keys are in the header", () => {
  const { fields, header } = read("---\ntitle: 2026-01-02\nstatus: done\ntags: a\nblocking: [1e23, 0123]\npr: 12\n---");
  expect(fields).toMatchObject({ title: "2026-01-02", status: "done", tags: ["a"], blocking: ["1e23", "0123"] });
  expect(header.pr).toBe("12");
});

test("a file with no fence is all body, and an indented fence closes nothing", () => {
  expect(read("# Notes\n---\n")).toMatchObject({ fields: { title: "" }, body: "# Notes\n---\n" });
  expect(read("---\nnote: |\n  ---\ntitle: x\n---\n").fields.title).toBe("x");
  expect(read("---\n---\nBody").body).toBe("Body");
});

test.each([
  ["\n---\nstatus: todo\ntitle: a: b\n---\n", "x.md:4: invalid YAML"],
  ["---\nstatus: todo\ntitle: [a]\n---\n", "x.md:3: title must be text"],
  ["---\ntags:\n  - a: b\n---\n", "x.md:2: tags must be a list of words"],
  ["---\n- a\n---\n", "x.md:2: the front matter is not a map"],
  ["---\ntitle: x\n", "x.md:1: the front matter is not closed"],
  ["---\ntitle: x\n----\n", "x.md:3: the front matter is not closed"],
  ["---", "x.md:1: the front matter is not closed"],
  ["+++\ntitle = 'x'\n+++\n", "only YAML is read"],
])("%j is refused by line", (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test("JavaScript front matter is refused and never run", () => {
  for (const fence of ["---js", "--- javascript", "---JS"]) {
    expect(() => read(`${fence}\n{ title: (globalThis.frontMatterRan = "x") }\n---\n`)).toThrow("only YAML is read");
  }
  expect(globalThis.frontMatterRan).toBeUndefined();
});

test("a bean or front matter over its limit is refused by name", () => {
  expect(() => read(PLAIN + "x".repeat(8 * 1024 * 1024))).toThrow("limit of 8 MiB");
  expect(() => read(`---\n${"# note\n".repeat(40_000)}---\n`)).toThrow("limit of 256 KiB");
});

test("a conflicted bean is read as its first side, and marked", () => {
  expect(read(`---\ntitle: x\n${CONFLICT}---\n`)).toMatchObject({ conflictLine: 3, fields: { status: "todo" } });
  expect(read(PLAIN + CONFLICT)).toMatchObject({ conflictLine: 8, body: `\nBody\n${CONFLICT}` });
  expect(read(`<<<<<<< a\n${PLAIN}=======\n${PLAIN}>>>>>>> b\n`)).toMatchObject({
    conflictLine: 1,
    fields: { title: "Café" },
  });
  expect(read(`---\ntitle: a: b\n${CONFLICT}---\n`).conflictLine).toBe(3);
});

test("markers in a code fence, and a heading's underline, are no conflict", () => {
  expect(read(`${PLAIN}\`\`\`\n${CONFLICT}\`\`\`\nTitle\n=======\n`).conflictLine).toBeUndefined();
});

test("any text is either read or refused with the file's name", () => {
  const piece = fc.constantFrom(
    "---\n",
    "---",
    "\n",
    "\r\n",
    "title: ",
    "tags:",
    "  - ",
    "[",
    "{",
    "}",
    "&a ",
    "*a",
    "? ",
    "|",
    "'",
    "x",
    CONFLICT,
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      try {
        return typeof read(`---\n${pieces.join("")}\n---\n`).fields.title === "string";
      } catch (error) {
        return error instanceof BatonError && /^x\.md:\d+: /.test(error.message);
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("the etag is FNV-1a 64", () => {
  const times = "created_at: 2026-01-02T03:04:05Z\nupdated_at: 2026-01-02T03:04:05Z\n";
  const bean = `---\n# t-aaaa\ntitle: x\nstatus: todo\ntype: task\npriority: normal\n${times}---\n\nhi\n`;
  expect(computeEtag(Buffer.from(bean))).toBe("ffafd4e8ed06d6fb");
  expect(computeEtag(new Uint8Array())).toBe("cbf29ce484222325");
});

test.each([
  ["app-k3x9--fix-login.md", "app-k3x9", "fix-login"],
  ["app-k3x9.fix-login.md", "app-k3x9", "fix-login"],
  ["k3x-fix-login.md", "k3x", "fix-login"],
  ["k3x9.md", "k3x9", ""],
])("%s holds the id %s", (name, id, slug) => {
  expect(splitFileName(name)).toEqual({ id, slug });
});

test("a slug is never empty, and is cut between characters", () => {
  expect(beanFileName("t-a", " Fix: the_login -- now! ")).toBe("t-a--fix-the-login-now.md");
  expect(beanFileName("t-a", "?!")).toBe("t-a--bean.md");
  expect(beanFileName("t-a", "語".repeat(30))).toBe(`t-a--${"語".repeat(16)}.md`);
});

test("a new id reloads from its file name, whatever the prefix and title", () => {
  const prefix = fc.string({ unit: fc.constantFrom(..."a.- é") });
  fc.assert(
    fc.property(prefix, fc.string({ unit: "grapheme" }), (prefix, title) => {
      const id = generateId(
        { prefix, length: 4 },
        () => false,
        () => 0.5,
      );
      expect(idOfFileName(beanFileName(id, title))).toBe(id);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("an id grows longer when every short one is taken", () => {
  const taken = Array.from({ length: 36 }, (_, digit) => `t-${digit.toString(36).toUpperCase()}`);
  expect(
    generateId({ prefix: "t-", length: 1 }, (id) => taken.some((each) => each.toLowerCase() === id), Math.random),
  ).toMatch(/^t-[0-9a-z]{2}$/);
});

test("a bean's time counts exactly if its day exists", () => {
  for (let index = 0; index < 14 * 33; index++) {
    const [month, day] = [Math.floor(index / 33), index % 33].map((part) => String(part).padStart(2, "0"));
    const at = `2026-${month}-${day}T00:00:00Z`;
    const exists = new Date(at).toJSON()?.startsWith(at.slice(0, 10));
    const { created } = beanTimes({ document: { fields: { created_at: at, updated_at: "" } } });
    expect(created, at).toBe(exists ? at : undefined);
  }
});
