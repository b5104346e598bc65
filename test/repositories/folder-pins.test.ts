import { describe, expect, test } from "bun:test";
import { assigned, CHECK, claimed, commitFix, newBean, pushFix, stateOf, team } from "../kit/team.ts";
import { releases, running } from "../release/releases.ts";

const FILES = {
  ".gitignore": "__pycache__/\n/data/\n",
  "test/paging.py": "one\ntwo\n",
  "test/deep/née *.py": "three\n",
  "test/windows.txt": "committed\r\nwith CRLF\r\n",
};
const BUILD = "mkdir -p test/__pycache__; echo built > test/__pycache__/paging.pyc";
const FLAGS = ["--check", CHECK, "--setup", BUILD, "--pin", "tests=file:test/", "--pin", "one=file:test/windows.txt"];
const [RELEASE] = await releases();

describe.concurrent("a pinned folder", () => {
  test("matches at every step, with converted line ends and ignored build products, offline too", async () => {
    const { clone, coordinator, id } = await assigned(FLAGS, FILES);
    const executor = await clone("windows", "--config", "core.autocrlf=true");
    expect(executor.read("test/paging.py")).toBe("one\r\ntwo\r\n");
    await executor.sh(`${BUILD}; mkdir -p .git/info; echo '*.txt text' > .git/info/attributes`);
    const tree = await executor.git("rev-parse", "HEAD:test");
    const match = { name: "tests", where: "test", expected: tree, have: tree, status: "match" };
    expect((await executor.json("claim", id)).inputs[1]).toEqual(match);
    expect((await executor.json("gate", id)).inputs[0]).toEqual(match);
    await executor.sh("rm .git/info/attributes");
    await commitFix(executor);
    expect((await executor.json("inputs", id, "--offline")).inputs).toContainEqual(match);
    expect((await executor.json("ready", id, "--offline")).inputs[0]).toEqual(match);
    await executor.ok("sync");
    expect(await coordinator.json("verify", id)).toMatchObject({
      state: "closed",
      inputs: [match, { status: "match" }],
    });
  });

  test("stops on a file that is edited, added or deleted, and names it", async () => {
    const { executor, coordinator, id } = await claimed(FLAGS, FILES);
    await executor.sh(`git update-index --assume-unchanged test/paging.py; echo pass > test/paging.py
      echo skip > test/conftest.py; git update-index --skip-worktree test/deep/*; rm -r test/deep`);
    const before = [await stateOf(executor), await executor.git("count-objects")];
    const { exit, inputs } = await executor.json("inputs", id, "--offline");
    expect([exit, inputs.find(({ name }) => name === "tests").problem]).toEqual([
      3,
      "it differs in test/conftest.py, test/deep/née *.py, test/paging.py",
    ]);
    expect([await stateOf(executor), await executor.git("count-objects")]).toEqual(before);

    // A file that is committed counts although it is ignored.
    await executor.sh(`rm test/conftest.py; ${BUILD}; git add -f test/__pycache__; git commit -qm Cache`);
    await pushFix(executor);
    await executor.ok("ready", id, "--unchecked", "No time", "--leave-behind");
    const verdict = await coordinator.json("verify", id);
    expect([verdict.exit, verdict.results[0].text]).toEqual([
      5,
      expect.stringMatching(/differs in test.__pycache__.paging.pyc$/),
    ]);
  });

  test("matches where a sparse checkout leaves it out, but no check runs in place without it", async () => {
    const { clone, remote, id } = await assigned([...FLAGS, "--check-on", "in-place"], FILES);
    await remote.git("config", "uploadpack.allowFilter", "true");
    const executor = await clone("sparse", "--filter=blob:none", "--sparse");
    await executor.git("sparse-checkout", "set", "--cone", "--sparse-index", "beans");
    expect((await executor.json("claim", id)).inputs.map(({ status }) => status)).toEqual(["match", "match", "match"]);
    await pushFix(executor);
    const stopped = await executor.json("ready", id);
    expect([stopped.exit, stopped.hint]).toEqual([3, expect.stringContaining("`git sparse-checkout disable`")]);
    await executor.git("sparse-checkout", "disable");
    await executor.ok("ready", id);
  });

  test("is assigned only as the executor will find it", async () => {
    const { coordinator } = await team(FILES);
    const id = await newBean(coordinator);
    const pin = (path) => coordinator.json("assign", id, "--check", CHECK, "--pin", `it=file:${path}`, "--dry-run");
    await coordinator.sh(`${BUILD}; echo new > test/new.py; mkdir data empty; echo 1 > data/rows`);
    expect(await pin("test")).toMatchObject({ code: "UNPUSHED_WORK", details: ["test/new.py"] });
    expect((await pin("beans")).error).toContain("includes the bean's own file");
    expect((await pin("empty")).error).toEndWith("the folder empty has no file that git would commit");
    await coordinator.sh("git clone -q . library; git add library");
    expect((await pin("library")).error).toEndWith("library is a submodule");
    const ignored = (await pin("data")).contract.inputs[0].expected;
    expect(ignored).toBe(await coordinator.sh("git add -f data; git write-tree --prefix=data/"));
  });

  test.skipIf(!RELEASE.binary)("lets release 0.1 neither claim nor close", async () => {
    const unclaimed = await assigned(FLAGS, FILES);
    expect((await running(RELEASE.binary, unclaimed.executor).json("claim", unclaimed.id)).code).toBe("PIN_MISMATCH");
    const { executor, coordinator, id, published } = await claimed(FLAGS, FILES);
    await pushFix(executor);
    await executor.ok("ready", id);
    expect((await running(RELEASE.binary, coordinator).json("verify", id)).exit).toBe(5);
    expect(await published(id)).toContain("status: todo");
  });
});
