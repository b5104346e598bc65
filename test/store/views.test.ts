import { describe, expect, test } from "bun:test";
import { machine } from "../kit/sandbox.ts";
import { fileOf, project } from "./project.ts";

const PLAN = {
  m: "type: milestone",
  e: "type: epic\nparent: t-m",
  a: "parent: t-e",
  b: "type: bug\nparent: t-e",
  done: "parent: t-e\nstatus: completed",
  f: "type: feature\nparent: t-m",
  loose: "",
  empty: "type: epic",
};

describe.concurrent("search", () => {
  test.each([
    ["UPLOAD", "a b"],
    ["upload proxy", "a"],
    ['"behind a proxy"', "a"],
    ['"a behind"', ""],
    ["title:upload", "a"],
    ['body:"upload fails"', "b"],
    ["t-b", "b"],
    ["retr*", "a"],
    ["upload -proxy", "b"],
    ["upload AND proxy OR again", "a b"],
    ["CAFÉ", "b"],
    ["c++ (", "b"],
  ])("for %j finds %j", async (query, ids) => {
    const here = await project();
    here.write(fileOf("a"), "---\ntitle: Retry uploads\n---\nOnly behind\na proxy.\n");
    here.write(fileOf("b"), "---\ntitle: The cafe\u0301\n---\nAn upload fails in C++ (again).\n");
    expect(await here.ids("-S", query, "--sort", "id")).toBe(ids);
  });
});

describe.concurrent("the roadmap", () => {
  test("groups open work under milestones and epics", async () => {
    const here = await project(PLAN);
    expect(await here.ok("roadmap", "--no-links")).toBe(
      [
        "# Roadmap",
        "## Milestone: m (t-m)",
        "> Body of m.",
        "### Epic: e (t-e)",
        "> Body of e.",
        "- **bug** b (t-b)\n- **task** a (t-a)",
        "### Miscellaneous",
        "- **feature** f (t-f)",
        "## No Milestone",
        "- **task** loose (t-loose)",
      ].join("\n\n"),
    );
    expect(await here.ok("roadmap")).toContain("([t-b](beans/t-b--x.md))");
    expect(await here.ok("roadmap", "--link-prefix", "https://example.com/b")).toContain("example.com/b/t-b--x.md");
  });

  test("has the JSON of beans, and its filters choose milestones", async () => {
    const here = await project(PLAN);
    const { milestones, unscheduled } = await here.json("roadmap", "--include-done");
    expect(milestones[0].epics[0].items.map(({ id }) => id)).toEqual(["t-b", "t-a", "t-done"]);
    expect(milestones[0].other).toMatchObject([{ id: "t-f" }]);
    expect(Object.keys(unscheduled)).toEqual(["other"]);
    expect(await here.json("roadmap", "--no-status", "todo")).toEqual({ milestones: [], unscheduled });
  });
});

describe.concurrent("on a terminal", () => {
  test("list is a coloured tree, with the ancestors of what matches", async () => {
    const here = await project({ ...PLAN, x: "parent: t-y", y: "parent: t-x" });
    const { screen } = await here.terminal(["list", "-t", "bug", "-t", "feature"]);
    expect(screen).toContain("\x1b[32mtodo");
    expect(Bun.stripANSI(screen).match(/^.*?t-\w+/gm)).toEqual(["t-m", "├─ t-e", "│  └─ t-b", "└─ t-f"]);
    const plain = await here.with({ NO_COLOR: "1" }).terminal(["list"]);
    expect(plain.screen).not.toContain("\x1b");
    expect(plain.screen.trimEnd().split("\n")).toHaveLength(10);
  });

  test.each([12, 31, 60])("list fits %i columns, wide characters included", async (cols) => {
    const here = await project({
      e: "type: epic",
      a: `parent: t-e\ntitle: ${"表示👩‍👩‍👧".repeat(30)}\ntags: [long-tag]`,
    });
    const lines = Bun.stripANSI((await here.terminal(["list"], { cols })).screen)
      .trimEnd()
      .split("\n");
    const widest = Math.max(...lines.map((line) => Bun.stringWidth(line)));
    expect(lines).toHaveLength(2);
    expect([cols - 1, cols]).toContain(widest);
  });

  test("show renders the markdown, and lets no escape of the bean's through", async () => {
    const here = await project();
    here.write(fileOf("a"), "---\ntitle: a\n---\n## Steps\n\n**Bold** &#27;[8m \x1b]0;title\x07\n\n- [ ] one\n");
    const { screen } = await here.terminal(["show", "a"]);
    expect(screen).toContain("\x1b[1mBold");
    for (const raw of ["**", "## ", "\x1b[8m", "\x1b]"]) expect(screen).not.toContain(raw);
    expect(await here.ok("show", "a")).toContain("**Bold**");
  });
});

test("prime prints a guide in a project, and nothing elsewhere", async () => {
  expect(await (await project()).ok("prime")).toContain("baton list --ready");
  expect(await machine().baton("prime")).toEqual({ code: 0, stdout: "", stderr: "" });
});

test.each(["serve", "tui"])("%s is unknown, and its hint names what to use", async (word) => {
  const refused = await machine().json(word);
  expect(refused.exit).toBe(2);
  expect(refused.hint).toContain("`baton list");
});
