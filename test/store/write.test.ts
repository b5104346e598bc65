import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { updateBean } from "../../src/beans/change/update.ts";
import { findBean, lockPathOf, openStore } from "../../src/beans/store.ts";
import { BINARY, machine, NOW, PROJECT } from "../kit/sandbox.ts";
import { fileOf, project } from "./project.ts";

function storeOf(here: { directory: string; home: string }) {
  return openStore({
    directory: here.directory,
    settings: { cacheHome: join(here.home, ".cache/baton"), executable: process.execPath },
    progress: { doing() {} },
    rerun: { recall: () => [], note() {} },
  });
}

test("create writes the file that beans would, with full ids in its links", async () => {
  const here = await project({ e: "type: epic", a: "", b: "" });
  const flags = "-t bug -p high --tag a,b --tag 12 --parent e --blocking a --blocked-by t-b".split(" ");
  const { bean, message } = await here.json("new", "Fix:", "login", "-d", "one\\ntwo\\\\n", ...flags);
  expect([message, bean.path, bean.body]).toEqual(["Bean created", `${bean.id}--fix-login.md`, "one\ntwo\\n"]);
  expect(here.read(`beans/${bean.path}`)).toBe(`---
# ${bean.id}
title: 'Fix: login'
status: todo
type: bug
priority: high
tags:
    - a,b
    - "12"
created_at: ${NOW}
updated_at: ${NOW}
parent: t-e
blocking:
    - t-a
blocked_by:
    - t-b
---

one
two\\n
`);
  expect(await here.ok("show", bean.id, "--etag-only")).toBe(bean.etag);
});

test("create takes its defaults from the config", async () => {
  const here = await project();
  here.write(
    ".beans.yml",
    "beans: {path: beans, prefix: my--app-, id_length: 6, default_status: draft, default_type: bug}",
  );
  const { bean } = await here.json("c");
  expect(bean).toMatchObject({
    id: expect.stringMatching(/^my-app-\w{6}$/),
    title: "Untitled",
    status: "draft",
    type: "bug",
  });
  expect(bean).not.toContainAnyKeys(["priority", "body", "tags"]);
  expect(here.read(`beans/${bean.path}`)).toEndWith("Z\n---\n\n");
  expect((await here.json("show", bean.id.slice(-6))).id).toBe(bean.id);
  expect(await here.ok("create", "x", "--prefix", "ops-")).toStartWith("Created ops-");
});

test("create never draws an id that the archive or an unparsable file has", async () => {
  const here = await project();
  const seeded = here.with({ BATON_SEED: "1" });
  const { bean } = await seeded.json("create", "x");
  await here.sh(`cd beans; mkdir archive; rm ${bean.path}; echo --- > archive/${bean.path}`);
  expect((await seeded.json("create", "x")).bean.id).not.toBe(bean.id);
});

test("a body from stdin or a file is taken as it is", async () => {
  const here = await project({ a: "" });
  here.write("body.txt", "a\\n\r\nb\r\n");
  expect((await here.json("update", "a", "--body-file", "body.txt")).bean.body).toBe("\na\\n\nb");
  await here.run([BINARY, "u", "a", "-d", "-"], "x\\t");
  await here.run([BINARY, "u", "a", "--body-append", "-"], "y\n");
  expect(here.read(fileOf("a"))).toEndWith("---\n\nx\\t\n\ny\n");
});

test("update replaces before it appends, and takes the replacement literally", async () => {
  const here = await project({ a: "" });
  const flags = ["--body-replace-old", "Body", "--body-replace-new", "$& text", "--body-append", "- Body"];
  expect(await here.ok("update", "a", ...flags)).toBe("Updated t-a t-a--x.md");
  expect(here.read(fileOf("a"))).toEndWith("---\n\n$& text of a.\n\n- Body\n");
});

test("update adds, removes and clears, and leaves the rest of the file", async () => {
  const yaml = "priority: low\ntags: [x, y] # why\npr: 12\nparent: t-e\nblocking:\n  - t-gone\nblocked_by: t-b";
  const here = await project({ a: yaml, b: "", c: "" });
  const flags =
    "--tag z --tag x --remove-tag y --remove-parent --blocking c --remove-blocking gone --remove-blocked-by b";
  const { bean } = await here.json("update", "a", "--title", "New", "-t", "bug", "-p", "", ...flags.split(" "));
  expect(bean).not.toContainAnyKeys(["priority", "parent", "blocked_by"]);
  expect(here.read(fileOf("a"))).toBe(
    `---\n# t-a\ntitle: New\nstatus: todo\ntype: bug\ntags: [x, z] # why\nupdated_at: ${NOW}\npr: 12\nblocking:\n  - t-c\n---\n\nBody of a.\n`,
  );
});

test("each refusal has the code of beans, and writes nothing", async () => {
  const here = await project({
    a: "blocking: [t-b]",
    b: "",
    c: "blocked_by: [t-b]",
    e: "type: epic\nparent: t-f",
    f: "type: feature",
  });
  const before = await here.sh("cat beans/*");
  const cases = [
    ["create x -s done", "INVALID_STATUS", 'invalid status "done"'],
    ["create x -t chore", "VALIDATION_ERROR", "invalid type"],
    ["create x -p soon", "VALIDATION_ERROR", "invalid priority"],
    ["create x --prefix ../", "VALIDATION_ERROR", "cannot begin a file name"],
    ["create x --parent a", "FILE_ERROR", "of type task, as its parent"],
    ["create x -t milestone --parent e", "FILE_ERROR", "a milestone cannot have a parent"],
    ["create x --blocking gone", "FILE_ERROR", "was not found"],
    ["create x --blocking a --blocked-by c", "FILE_ERROR", "cycle"],
    ["create x --body-file gone", "FILE_ERROR", "there is no file"],
    ["create x -d x --body-file y", "USAGE", "exclude each other"],
    ["update a", "VALIDATION_ERROR", "no change"],
    ["update a -s done", "VALIDATION_ERROR", "invalid status"],
    ["update a --blocking a", "VALIDATION_ERROR", "linked to itself"],
    ["update c --blocking a", "VALIDATION_ERROR", "t-c blocks t-a blocks t-b blocks t-c"],
    ["update a --blocked-by c", "VALIDATION_ERROR", "t-c blocks t-a blocks t-b blocks t-c"],
    ["update f --parent e", "VALIDATION_ERROR", "t-f → t-e → t-f"],
    ["update a -t epic --parent f", "VALIDATION_ERROR", "of type feature, as its parent"],
    ["update a --body-replace-old zz --body-replace-new x", "VALIDATION_ERROR", "not found"],
    ["update a --body-replace-old o --body-replace-new x", "VALIDATION_ERROR", "occurs 2 times"],
    ["update a --body-replace-old o", "USAGE", "go together"],
    ["update a -d x --body-append y", "USAGE", "exclude each other"],
    ["update a --parent e --remove-parent", "USAGE", "exclude each other"],
    ["update a -s draft --if-match 0", "CONFLICT", "etag mismatch"],
  ];
  for (const [words, code, error] of cases) {
    const result = await here.json(...words.split(" "));
    const exit = code === "USAGE" ? 2 : 1;
    expect({ words, ...result, exit: result.exit }).toMatchObject({
      words,
      code,
      exit,
      error: expect.stringContaining(error),
    });
  }
  expect(await here.sh("cat beans/*")).toBe(before);
});

test("a link can be turned round in one update", async () => {
  const here = await project({ a: "blocking: [t-b]", b: "" });
  const { bean } = await here.json("update", "a", "--remove-blocking", "b", "--blocked-by", "b");
  expect([bean.blocking, bean.blocked_by]).toEqual([undefined, ["t-b"]]);
});

test("of several updates with one etag, one wins", async () => {
  const here = await project({ a: "" });
  here.write(".beans.yml", `${here.read(".beans.yml")}  require_if_match: true\n`);
  expect((await here.json("update", "a", "-s", "draft")).code).toBe("CONFLICT");
  const etag = await here.ok("show", "a", "--etag-only");
  const results = await Promise.all(
    [..."wxyz"].map((tag) => here.json("update", "a", "--tag", tag, "--if-match", etag)),
  );
  expect(results.map((result) => result.code ?? "ok").sort()).toEqual(["CONFLICT", "CONFLICT", "CONFLICT", "ok"]);
});

test("20 parallel appends all survive", async () => {
  const here = await project({ a: "" });
  const lines = Array.from({ length: 20 }, (_, index) => `line ${index}`);
  await Promise.all(lines.map((line) => here.ok("update", "a", "--body-append", line)));
  const { title, body } = await here.json("show", "a");
  expect(title).toBe("a");
  expect(body.split("\n\n").slice(1).sort()).toEqual(lines.sort());
  expect(readdirSync(here.path("beans"))).toEqual(["t-a--x.md"]);
});

test("outside git, parallel creates that draw the same id all get their own", async () => {
  const here = machine().with({ BATON_SEED: "1" });
  await here.ok("init");
  const results = await Promise.all(Array.from({ length: 8 }, () => here.json("create", "x")));
  expect(new Set(results.map(({ bean }) => bean.id)).size).toBe(8);
  expect(readdirSync(join(here.home, ".cache/baton")).filter((name) => name.endsWith(".lock"))).toHaveLength(1);
});

test("reads pass a held lock, and a write follows once its holder is killed", async () => {
  const here = await project({ a: "" });
  const lock = lockPathOf(storeOf(here));
  expect(lock).toStartWith(here.path(".git/baton"));
  const script = `import { withLock } from ${JSON.stringify(join(PROJECT, "src/system/disk/lock.ts"))};
    await withLock(${JSON.stringify(lock)}, () => { console.log("held"); return Bun.sleep(600_000); });`;
  const holder = Bun.spawn([process.execPath, "-e", script], { cwd: here.directory, stdout: "pipe" });
  try {
    await holder.stdout.getReader().read();
    const write = here.json("update", "a", "-s", "draft");
    expect((await here.json("show", "a")).status).toBe("todo");
    holder.kill("SIGKILL");
    expect((await write).bean.status).toBe("draft");
  } finally {
    holder.kill("SIGKILL");
  }
});

test("a guard sees the bean before and after, and can refuse the write", async () => {
  const here = await project({ a: "" });
  const store = storeOf(here);
  const now = () => new Date(NOW);
  async function guard(before, after) {
    throw new Error(`${before.document.fields.status} to ${after.fields.status}`);
  }
  await expect(updateBean(store, { id: "a", status: "draft" }, { now, guard })).rejects.toThrow("todo to draft");
  expect(findBean(store, "a").document.fields.status).toBe("todo");
  expect(await here.ids()).toBe("a");
});

test("update makes several replacements in order, all or none, and sets and clears the order", async () => {
  const here = await project({ a: "", b: "" });
  const replace = (old, text) => ["--body-replace-old", old, "--body-replace-new", text];
  await here.ok("update", "b", ...replace("Body", "Text"), ...replace("Text of", "All of"), "--order", "1");
  const saved = here.read(fileOf("b"));
  expect(saved).toEndWith('order: "1"\n---\n\nAll of b.\n');
  expect(await here.ids()).toBe("b a");
  const failed = await here.json("update", "b", ...replace("All", "None"), ...replace("All", "Some"));
  expect(failed.error).toStartWith("replacement 2 of 2: ");
  expect((await here.json("update", "b", ...replace("All", "None"), "--body-replace-old", "of")).exit).toBe(2);
  expect(here.read(fileOf("b"))).toBe(saved);
  await here.ok("update", "b", "--order", "");
  expect(await here.ids()).toBe("a b");
});
