import { describe, expect, test } from "bun:test";
import { machine, sandbox } from "../kit/sandbox.ts";
import { prebuilt, repository } from "../kit/team.ts";
import { planOf } from "../runs/story.ts";

function monorepo() {
  return prebuilt("storeInSubfolder", async () => {
    const root = sandbox();
    const files = {
      "apps/web/.beans.yml": "beans:\n  path: beans\n  prefix: web-\n",
      "apps/web/beans/web-k3x9--paging.md": "---\ntitle: Paging\nstatus: todo\ntype: task\n---\n\nFix it.\n",
      "apps/api/main.txt": "main\n",
    };
    const { url, maker } = await repository(root, "demo", files);
    return { root, url, remote: maker.at(url), maker };
  });
}

describe.concurrent("with the store in a subfolder", () => {
  test("a store command elsewhere names the store, and does not advise making another", async () => {
    const { maker } = await monorepo();
    expect(await maker.at("apps/api").json("list")).toMatchObject({
      code: "NO_BEANS_DIR",
      hint: expect.stringContaining("`-C ../web`"),
    });
  });

  test.each([".", "apps/api"])("handoffs, reviews, forms and runs work from %s", async (folder) => {
    const { maker, clone } = await monorepo();
    const author = maker.at(folder);
    maker.write("apps/web/wip", "wip\n");
    expect((await author.json("handoff", "k3x9", "Fix", "it.", "--push")).payload.seam.anchor_bead).toBe("web-k3x9");
    const other = await clone();
    const next = other.at(folder);
    await next.ok("resume", "k3x9");
    expect(other.read("apps/web/wip")).toBe("wip\n");
    await next.sh(`baton review capture --bean k3x9
      baton form new completion --from k3x9 | baton form save completion - --bean k3x9 --slug paging`);
    expect((await next.json("form", "list", "--bean", "k3x9")).forms).toHaveLength(1);
    other.write("../plan.yml", planOf());
    await other.sh("git add -A; git commit -qm Wip");
    expect((await next.json("run", "start", "--plan", other.path("../plan.yml"), "--bean", "k3x9")).bean).toBe(
      "web-k3x9",
    );
  });

  test("the bean chooses among several stores, and without one the error does", async () => {
    const { maker } = await monorepo();
    await maker.at("apps/api").ok("init");
    const unsure = await maker.json("handoff", "Fix it.", "--yes", "--push");
    expect([unsure.code, unsure.hint]).toEqual(["WHICH_STORE", expect.stringContaining("-C apps/")]);
    const { payload } = await maker.at("apps/api").json("handoff", "k3x9", "Fix it.");
    expect(payload.references).toEqual(["apps/web/beans/web-k3x9--paging.md"]);
  });
});

test("a handoff with --push fails where there is no store to anchor it to", async () => {
  const place = machine(sandbox());
  await place.git("init", "-q");
  const failed = await place.json("handoff", "Fix it.", "--push");
  expect([failed.exit, failed.code, place.read(failed.path)]).toEqual([
    1,
    "NOTHING_PUSHED",
    expect.stringContaining("Fix it."),
  ]);
});
