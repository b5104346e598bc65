import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { assigned, beanPath, editBean } from "../kit/team.ts";
import { fileOf, project } from "./project.ts";

describe.concurrent("delete", () => {
  test("removes the links that lead to a bean, and no other byte", async () => {
    const here = await project({ a: "type: epic", b: "parent: t-a\npr: 12 # kept", c: "blocked_by: [t-a, t-b]" });
    const before = here.read(fileOf("b"));
    expect(await here.json("rm", "a")).toMatchObject({ success: true, bean: { id: "t-a" }, message: "Bean deleted" });
    expect(here.read(fileOf("b"))).toBe(before.replace("parent: t-a\n", ""));
    expect((await here.json("show", "c")).blocked_by).toEqual(["t-b"]);
    expect(await here.json("delete", "b", "c", "t-c")).toMatchObject({ count: 2, beans: [{}, {}] });
    expect(await here.json("list")).toEqual([]);
  });

  test("deletes nothing if one id is unknown, or if nobody can be asked", async () => {
    const here = await project({ a: "" });
    expect((await here.json("delete", "a", "zz")).code).toBe("NOT_FOUND");
    const unasked = await here.baton("delete", "a");
    expect(unasked.code).toBe(2);
    expect(unasked.stderr).toContain("baton delete --force a");
    expect(await here.ok("delete", "-f", "a")).toBe("Deleted t-a--x.md");
  });

  test("asks at a terminal", async () => {
    const here = await project({ a: "" });
    const declined = await here.terminal(["delete", "a"], { prompt: "Delete t-a", answer: "n" });
    expect([declined.code, await here.ids()]).toEqual([0, "a"]);
    await here.terminal(["delete", "a"], { prompt: "Delete t-a", answer: "y" });
    expect(await here.ids()).toBe("");
  });
});

describe.concurrent("archive", () => {
  test("moves closed beans from any folder, untouched, and they stay in use", async () => {
    const here = await project({ a: "status: completed", b: "blocked_by: [t-a]" });
    here.write("beans/old/t-c--x.md", "---\r\ntitle:   c\r\nstatus: scrapped\r\n---\r\n");
    expect(await here.json("archive")).toMatchObject({ success: true, message: "Archived 2 beans" });
    expect(here.read("beans/archive/t-c--x.md")).toBe("---\r\ntitle:   c\r\nstatus: scrapped\r\n---\r\n");
    expect(await here.ids("--ready")).toBe("b");
    expect((await here.json("update", "a", "-s", "todo")).bean.path).toBe("archive/t-a--x.md");
    expect((await here.json("archive")).archived).toEqual([]);
  });

  test("never replaces a file, and takes only the beans that are named", async () => {
    const here = await project({ a: "status: completed", b: "status: completed", c: "status: completed", d: "" });
    here.write("beans/archive/t-a--x.md", "---\ntitle: Earlier\n---\n");
    expect((await here.json("archive", "b")).archived).toEqual(["t-b"]);
    expect((await here.json("archive", "d")).error).toBe("t-d is neither completed nor scrapped");
    expect(await here.json("archive")).toMatchObject({ code: "DUPLICATE_ID", archived: ["t-c"] });
    expect(here.read("beans/archive/t-a--x.md")).toContain("Earlier");
  });

  test("and delete refuse a bean that is handed over, whatever its status says", async () => {
    const { coordinator, id } = await assigned();
    editBean(coordinator, id, (text) => text.replace("status: todo", "status: completed"));
    for (const words of [["archive"], ["delete", id]]) {
      const refused = await coordinator.json(...words);
      expect([refused.exit, refused.code]).toEqual([3, "ASSIGNED"]);
    }
    expect(existsSync(coordinator.path(beanPath(coordinator, id)))).toBe(true);
  });
});

describe.concurrent("check", () => {
  test("passes a sound store, in the JSON of beans", async () => {
    expect(await (await project({ a: "", b: "blocking: [t-a]" })).json("check")).toMatchObject({
      success: true,
      config_errors: null,
      bean_issues: { broken_links: [], self_links: [], cycles: [] },
    });
  });

  test("finds bad links and cycles, mixed ones too, and --fix removes the first two kinds", async () => {
    const here = await project({
      a: "parent: t-gone\nblocking: [t-a, t-b]\nblocked_by: [t-b]",
      b: "",
      c: "parent: t-d",
      d: "parent: t-c",
    });
    const cycles = [
      { link_type: "parent", path: ["t-c", "t-d", "t-c"] },
      { link_type: "blocking", path: ["t-a", "t-b", "t-a"] },
    ];
    const found = await here.json("check");
    expect([found.exit, found.success]).toEqual([1, false]);
    expect(found.bean_issues).toEqual({
      broken_links: [{ bean_id: "t-a", link_type: "parent", target: "t-gone" }],
      self_links: [{ bean_id: "t-a", link_type: "blocking" }],
      cycles,
    });
    expect(await here.json("check", "--fix")).toMatchObject({ fixed: 2, bean_issues: { broken_links: [], cycles } });
    expect((await here.json("show", "a")).blocking).toEqual(["t-b"]);
  });

  test("with --fix completes a short id, and warns of what only beans would fail on", async () => {
    const here = await project({ a: "tags: one", b: "blocked_by: [a]" });
    const { code, stderr } = await here.baton("check", "--fix");
    expect([code, (await here.json("show", "b")).blocked_by]).toEqual([0, ["t-a"]]);
    expect(stderr).toContain("tags is not a list");
  });

  test("warns of a misplaced setting, and of a folder that is not there", async () => {
    const here = await project({ a: "" });
    here.write(".beans.yml", "beans:\n  path: beens\nprefix: t-\n");
    expect((await here.baton("check")).stderr).toMatch(/prefix is ignored[\s\S]*no folder beens/);
  });

  test("names damaged files, odd values and bad settings, and keeps links to what it cannot read", async () => {
    const here = await project({ a: "title: a: b", b: "status: done\nblocked_by: [t-a]", c: "" });
    here.write("beans/t-c--again.md", "---\nstatus: todo\n---\n");
    here.write(".beans.yml", "beans:\n  path: beans\n  default_type: chore\n");
    here.write(".baton/config.yml", "assign:\n  dew: 1h\n");
    const { code, stdout } = await here.baton("check", "--fix");
    expect(code).toBe(1);
    for (const words of ["t-a--x.md:5", 'status is "done"', "t-c--again.md", '"chore"', "did you mean due"]) {
      expect(stdout).toContain(words);
    }
    expect(here.read(fileOf("b"))).toContain("[t-a]");
  });
});

test("whatever leaves an open bean under a closed one says so, and `check` still passes", async () => {
  const here = await project({ e: "type: epic", f: "type: feature\nparent: t-e", a: "parent: t-f", b: "" });
  const warning = async (...words) => {
    const { code, stderr } = await here.baton(...words);
    expect(code).toBe(0);
    return stderr;
  };
  expect(await warning("update", "e", "-s", "completed")).toMatch(
    /t-e is completed.* 2 open beans under it: t-f, t-a;/,
  );
  expect(await warning("update", "b", "--parent", "f")).toContain("3 open beans");
  expect(await warning("create", "Late", "--parent", "e")).toContain("4 open beans");
  expect(await warning("update", "a", "-s", "scrapped")).toBe("");
  await here.sh(/`(baton update .*)`/.exec(await warning("check"))[1]);
  expect(await warning("check")).toBe("");
  expect(await here.ids("--ready")).toContain("b");
});
