import { expect, test } from "bun:test";
import { existsSync, lstatSync, symlinkSync } from "node:fs";
import { machine } from "../kit/sandbox.ts";
import { fileOf, project } from "./project.ts";

test("init makes a store named for its directory, and only offers the line for agents", async () => {
  const here = machine(undefined, "dana");
  expect(await here.json("list")).toMatchObject({ exit: 1, code: "NO_BEANS_DIR", hint: "`baton init` makes one" });
  expect(await here.ok("init")).toContain('baton claim "<the sentence>"');
  expect(here.read(".beans.yml")).toContain("  path: beans\n  prefix: demo-\n");
  expect(existsSync(here.path("AGENTS.md"))).toBe(false);
  expect(await here.json("init")).toMatchObject({ success: true, path: here.path("beans") });
  expect(await here.ok("create", "x")).toMatch(/^Created demo-\w{4} /);
});

test("init uses an existing config or .beans as it is", async () => {
  const configured = await project();
  await configured.ok("init");
  expect(configured.read(".beans.yml")).toBe("beans:\n  path: beans\n  prefix: t-\n");
  const bare = machine();
  bare.write(".beans/a--x.md", "---\ntitle: x\n---\n");
  expect((await bare.json("init")).path).toBe(bare.path(".beans"));
  expect(existsSync(bare.path(".beans.yml"))).toBe(false);
});

test("init with --beans-path makes only that directory", async () => {
  const here = machine();
  await here.ok("init", "--beans-path", "tasks");
  expect(await here.sh("ls -A")).toBe("tasks");
});

test("--agents adds the line once, through a link, and keeps what the file has", async () => {
  const here = machine();
  here.write("RULES.md", "# Rules\r\nBe kind.");
  symlinkSync("RULES.md", here.path("AGENTS.md"));
  const { agents } = await here.json("init", "--agents");
  expect((await here.json("init", "--agents")).agents.state).toBe("present");
  expect(here.read("RULES.md")).toBe(`# Rules\r\nBe kind.\r\n\r\n${agents.line}\r\n`);
  expect(lstatSync(here.path("AGENTS.md")).isSymbolicLink()).toBe(true);
});

test("--agents does not write through a link that leaves the project", async () => {
  const here = machine();
  here.write("../notes.md", "mine\n");
  symlinkSync("../notes.md", here.path("AGENTS.md"));
  expect((await here.json("init", "--agents")).code).toBe("FILE_ERROR");
  expect(here.read("../notes.md")).toBe("mine\n");
});

test("the store is found from a subfolder, but not from a repository inside", async () => {
  const here = await project({ a: "" });
  await here.sh("mkdir -p src/deep inner; git -C inner init -q");
  expect(await here.at("src/deep").ok("ls", "-q")).toBe("t-a");
  expect((await here.at("inner").json("ls")).code).toBe("NO_BEANS_DIR");
});

test("a worktree inside the main one has its own store, though git carried no folder for it", async () => {
  const here = await project();
  await here.sh("git add . && git commit -qm start && git worktree add -q side");
  expect(await here.at("side").json("list")).toEqual([]);
  const { bean } = await here.at("side").json("create", "x");
  expect(await here.at("side").git("status", "--porcelain", "-uall")).toBe(`?? beans/${bean.path}`);
  expect(existsSync(here.path("beans"))).toBe(false);
});

test("--beans-path beats BEANS_PATH, which beats the config, and the prefix stays", async () => {
  const here = await project({ a: "" });
  here.write("one/t-b--x.md", here.read(fileOf("a")));
  here.write("two/t-c--x.md", here.read(fileOf("a")));
  here.write("etc/other.yml", "beans:\n  path: ../two\n");
  const withVariable = here.with({ BEANS_PATH: "one" });
  expect((await withVariable.json("show", "b")).id).toBe("t-b");
  expect(await withVariable.ok("ls", "-q", "--beans-path", "two")).toBe("t-c");
  expect(await here.ok("ls", "-q", "--config", "etc/other.yml")).toBe("t-c");
  expect((await here.json("ls", "--beans-path", "typo")).code).toBe("NO_BEANS_DIR");
  expect((await here.json("ls", "--config", "typo.yml")).code).toBe("NOT_FOUND");
});

test("a bad setting is named with its line", async () => {
  const here = await project();
  here.write(".beans.yml", "beans:\n  prefix: t-\n  id_length: many\n");
  expect((await here.json("list")).error).toContain(".beans.yml:3: beans.id_length must be a whole number");
});
