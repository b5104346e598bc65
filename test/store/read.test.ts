import { expect, test } from "bun:test";
import { symlinkSync, utimesSync } from "node:fs";
import { takenIdChecker } from "../../src/beans/folder.ts";
import { fileOf, project } from "./project.ts";

test("show prints the JSON of beans, with its keys in order", async () => {
  const times = "created_at: 2026-01-02 03:04\nupdated_at: 2026-01-02T03:04:05.5+01:00";
  const here = await project({
    a: `tags: x\n${times}\norder: V\nparent: t-b\nblocking: [t-b]\nblocked_by: [t-c]`,
    b: "",
  });
  expect(Object.entries(await here.json("show", "a"))).toEqual(
    Object.entries({
      id: "t-a",
      slug: "x",
      path: "t-a--x.md",
      title: "a",
      status: "todo",
      type: "task",
      priority: "normal",
      tags: ["x"],
      created_at: "2026-01-02T03:04:00Z",
      updated_at: "2026-01-02T03:04:05.5+01:00",
      order: "V",
      body: "\nBody of a.",
      parent: "t-b",
      blocking: ["t-b"],
      blocked_by: ["t-c"],
      etag: await here.ok("show", "a", "--etag-only"),
    }),
  );
  utimesSync(here.path(fileOf("b")), 86_400, 86_400);
  expect((await here.json("show", "a", "t-b"))[1].created_at).toBe("1970-01-02T00:00:00Z");
  const [[brief], [full]] = [await here.json("list"), await here.json("list", "--full")];
  expect(brief).toEqual({ ...full, body: undefined });
  expect(full).toEqual(await here.json("show", "a"));
});

test("show prints the file, the body or a page", async () => {
  const here = await project({ a: 'title: "\\e[31mred\\nline"', b: "" });
  expect((await here.baton("show", "a", "--raw")).stdout).toBe(here.read(fileOf("a")));
  expect((await here.baton("show", "a", "b", "--body-only")).stdout).toBe("\nBody of a.\n---\n\n\nBody of b.");
  expect(await here.ok("show", "a")).toMatch(/^t-a {2}red line\nstatus +todo\n.*\n\nBody of a\.$/s);
  expect(await here.ok("list")).toBe("t-a  todo  task  normal  red line\nt-b  todo  task  normal  b");
  expect((await here.json("show", "a", "--raw")).exit).toBe(2);
});

test("an id is matched whole, and one unknown id fails the call", async () => {
  const here = await project({ xabc: "" });
  expect(await here.json("show", "xabc", "abc")).toMatchObject({ exit: 1, code: "NOT_FOUND" });
  expect((await here.json("update", "xab", "-s", "draft")).code).toBe("NOT_FOUND");
});

test("filters pass any value of one flag, and every flag", async () => {
  const here = await project({
    a: "type: bug\ntags: [x, y]\nblocking: [t-b]",
    b: "priority: high\ntags: [y]\nparent: t-c",
    c: "type: epic\nstatus: draft",
  });
  const cases = {
    "-t bug -t epic": "a c",
    "-t bug -t epic -s todo": "a",
    "--no-status todo": "c",
    "--no-type task": "a c",
    "-p normal": "a c",
    "--no-priority normal": "b",
    "--tag y --no-tag x": "b",
    "--has-parent": "b",
    "--no-parent --no-blocking": "c",
    "--parent c": "b",
    "--has-blocking": "a",
  };
  for (const [flags, ids] of Object.entries(cases)) {
    expect([flags, await here.ids("--sort", "id", ...flags.split(" "))]).toEqual([flags, ids]);
  }
  expect(await here.json("list", "-s", "none", "-q")).toEqual([]);
});

test("blocking and closing pass down to children, and missing or closed blockers do not block", async () => {
  const here = await project({
    a: "blocking: [t-b]",
    b: "",
    c: "parent: t-b",
    d: "blocked_by: [t-gone, t-e]\nstatus: done",
    e: "status: completed",
    f: "parent: t-e",
    g: "status: in-progress\nblocked_by: [t-a]",
    h: "parent: t-h",
  });
  expect(await here.ids("--is-blocked", "--sort", "id")).toBe("b c g");
  expect(await here.ids("--ready", "--sort", "id")).toBe("a d h");
  expect((await here.json("list", "--ready", "--is-blocked")).exit).toBe(2);
});

test("beans sort by status, order, priority, type and title, or by one key", async () => {
  const here = await project({
    a: "status: done\ncreated_at: 2001-01-01",
    b: "title: Z\ncreated_at: 2002-01-01\nupdated_at: 2020-01-01",
    c: "created_at: 2003-01-01",
    d: "type: bug\ncreated_at: 2004-01-01",
    e: "priority: high\ncreated_at: 2005-01-01",
    f: "order: a\npriority: low\ncreated_at: 2006-01-01",
    g: "order: V\npriority: odd\ncreated_at: 2007-01-01",
    h: "status: in-progress\ncreated_at: 2008-01-01",
  });
  expect(await here.ids()).toBe("h g f e d c b a");
  expect(await here.ids("--sort", "other")).toBe("h g f e d c b a");
  expect(await here.ids("--sort", "created")).toBe("h g f e d c b a");
  expect(await here.ids("--sort", "updated")).toBe("b h g f e d c a");
  expect(await here.ids("--sort", "status")).toBe("a h b c d e f g");
  expect(await here.ids("--sort", "priority")).toBe("e a b c d g h f");
});

test("archived beans and old file names are read; notes and dot-folders are not", async () => {
  const here = await project({ a: "" });
  for (const name of ["archive/t-b--x.md", "deep/er/t-c.old.md", "d-oldest.md", ".drafts/t-e--x.md", "t-f--x.txt"]) {
    here.write(`beans/${name}`, here.read(fileOf("a")));
  }
  for (const name of ["README.md", "archive/README.md", "how-to.md", "t-g--bare.md"])
    here.write(`beans/${name}`, "# Hi\n");
  expect(await here.baton("list", "-q", "--sort", "id")).toMatchObject({
    stdout: "d\nt-a\nt-b\nt-c\nt-g\n",
    stderr: "",
  });
  expect((await here.json("show", "README")).code).toBe("NOT_FOUND");
  expect((await here.json("update", "b", "-s", "draft")).bean.path).toBe("archive/t-b--x.md");
});

test("an unparsable bean is named in a warning, hides no other, and still blocks", async () => {
  const here = await project({ a: "", b: "blocked_by: [t-bad]", bad: "title: a: b" });
  const { code, stdout, stderr } = await here.baton("list", "-q");
  expect({ code, stdout }).toEqual({ code: 0, stdout: "t-a\nt-b\n" });
  expect(stderr).toContain("warning: beans/t-bad--x.md:5: invalid YAML");
  expect(await here.ids("--ready")).toBe("a");
  expect(await here.baton("show", "a")).toMatchObject({ code: 0, stderr: "" });
  expect((await here.json("show", "bad")).error).toContain("t-bad--x.md:5");
});

test("a conflicted bean is listed as such, and not written to", async () => {
  const here = await project({ a: "<<<<<<< HEAD\ntype: bug\n=======\ntype: epic\n>>>>>>> work" });
  expect(await here.ok("list")).toMatch(/^t-a +conflicted /);
  expect(await here.json("list")).toMatchObject([{ id: "t-a", conflicted: true }]);
  expect(await here.ids("--ready")).toBe("");
  expect(await here.json("update", "a", "-s", "draft")).toMatchObject({ exit: 1, code: "CONFLICTED" });
});

test("two files with one id are both listed, and any use of the id names both", async () => {
  const here = await project({ a: "", b: "" });
  here.write("beans/archive/t-a--y.md", here.read(fileOf("a")));
  expect(await here.ids()).toBe("a a b");
  const error = "2 files have the id t-a: beans/archive/t-a--y.md and beans/t-a--x.md";
  for (const words of ["show a", "update a -s draft", "update b --blocking a", "create x --parent a"]) {
    expect(await here.json(...words.split(" "))).toMatchObject({ code: "DUPLICATE_ID", error });
  }
});

test("a link is followed only inside the store", async () => {
  const here = await project({ a: "" });
  here.write("outside/t-o--x.md", here.read(fileOf("a")));
  here.write("beans/.kept/real", here.read(fileOf("a")));
  symlinkSync("../outside/t-o--x.md", here.path(fileOf("out")));
  symlinkSync("../outside", here.path("beans/folder"));
  symlinkSync("nowhere", here.path(fileOf("dangling")));
  symlinkSync(".kept/real", here.path(fileOf("in")));
  expect(await here.ids()).toBe("a in");
  expect((await here.json("update", "out", "-s", "draft")).error).toContain("leads out of the store");
  await here.ok("update", "in", "-s", "draft");
  expect(here.read("beans/.kept/real")).toContain("status: draft");
});

test.each(["[a]-", "{a,b}-", "é-", ".t-", "!*-", "a b-"])(
  "a bean with the prefix %s is found by either form of its id, at any depth",
  async (prefix) => {
    const here = await project();
    here.write(".beans.yml", `beans:\n  path: beans\n  prefix: "${prefix}"\n`);
    here.write(`beans/old.md/deep/${prefix}k3x9--a.md`, "---\ntitle: Deep\n---\n");
    here.write(`beans/.hidden/${prefix}k3x9--a.md`, "---\ntitle: Hidden\n---\n");
    for (const id of ["k3x9", `${prefix}k3x9`])
      expect(await here.json("show", id)).toMatchObject({ title: "Deep", path: `old.md/deep/${prefix}k3x9--a.md` });
  },
);

test("an id is taken in any letter case and folder, but not by a longer one", async () => {
  const here = await project({ abcd: "" });
  here.write("beans/archive/T-K3X9--a.md", "");
  const isTaken = (id) => takenIdChecker(here.path("beans"))(id);
  expect(["t-k3x9", "T-ABCD", "t-abc", "t-zzzz"].map(isTaken)).toEqual([true, true, false, false]);
});

test("a named pipe in a bean's place is named, and not read", async () => {
  const here = await project({ a: "" });
  await here.sh(`mkfifo ${fileOf("pipe")}`);
  expect(await here.json("show", "pipe")).toMatchObject({ code: "INVALID_BEAN" });
});
