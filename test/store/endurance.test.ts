import { expect, test } from "bun:test";
import { cpSync, existsSync, readdirSync, watch } from "node:fs";
import { BINARY, machine, realStore } from "../kit/sandbox.ts";
import { fileOf, project } from "./project.ts";

for (const [name, count, ready] of [
  ["hmans-beans", 254, 45],
  ["alex-heritier-dinocode", 225, 36],
]) {
  test.skipIf(!realStore(name))(`the store of ${name} lists whole, and an edit changes two lines`, async () => {
    const here = machine();
    cpSync(realStore(name), here.directory, { recursive: true });
    const beans = await here.json("list");
    expect([beans.length, (await here.json("list", "--ready")).length]).toEqual([count, ready]);
    const others = (text) => text.replace(/^(priority|updated_at): .*\n/gm, "");
    for (const { id, path } of beans) {
      const before = here.read(`.beans/${path}`);
      await here.ok("update", id, "-p", "critical");
      expect(others(here.read(`.beans/${path}`))).toBe(others(before));
    }
    expect(await here.json("list", "-p", "critical")).toHaveLength(count);
  });
}

test("two megabytes of JSON arrive whole through a slow pipe, and a closed pipe ends quietly", async () => {
  const here = await project();
  for (let n = 0; n < 40; n++) here.write(fileOf(`b${n}`), `---\ntitle: b\n---\n${"é line\n".repeat(7000)}`);
  const slow = await here.sh("baton list --json --full | (sleep 0.3; dd bs=997 2>/dev/null)");
  expect(Buffer.byteLength(slow)).toBeGreaterThan(2 ** 21);
  expect(JSON.parse(slow)).toHaveLength(40);
  const cut = await here.run(["sh", "-c", '{ baton list --json --full; echo "exit $?" >&2; } | head -1']);
  expect(cut).toEqual({ code: 0, stdout: "[\n", stderr: "exit 0\n" });
});

test.skipIf(!existsSync("/dev/full"))("JSON that a full disk cannot take is an error on stderr", async () => {
  const { stderr } = await (await project()).run(["sh", "-c", "baton list --json > /dev/full"]);
  expect(stderr).toMatch(/error: ENOSPC.*\nhint: make room on the disk.*\n$/);
});

test("a writer that is killed as it writes leaves the old file or the new one", async () => {
  const here = await project();
  const old = `---\ntitle: a\nupdated_at: ${here.env.BATON_NOW}\n---\n${"line\n".repeat(1_000_000)}`;
  for (let touches = 1; touches <= 4; touches++) {
    here.write(fileOf("a"), old);
    const writer = Bun.spawn([BINARY, "update", "a", "--title", "b"], { cwd: here.directory, env: here.env });
    let seen = 0;
    const watcher = watch(here.path("beans"), () => ++seen === touches && writer.kill("SIGKILL"));
    await writer.exited;
    watcher.close();
    expect([old, old.replace("title: a", "title: b")].includes(here.read(fileOf("a")))).toBe(true);
  }
  await here.ok("update", "a", "--title", "c");
  expect(readdirSync(here.path("beans"))).toEqual(["t-a--x.md"]);
});

test("an id that two merged branches both added is refused, naming both files", async () => {
  const here = await project({ a: "" });
  await here.sh(`git add -A; git commit -qm Start; git switch -qc other
    BATON_SEED=1 baton create One; git add -A; git commit -qm One; git switch -q main
    BATON_SEED=1 baton create Two; git add -A; git commit -qm Two; git merge -q other`);
  const { id } = (await here.json("list", "-S", "title:one"))[0];
  for (const words of [
    ["show", id],
    ["delete", id],
    ["update", "a", "--blocking", id],
    ["assign", id],
  ]) {
    expect((await here.json(...words)).error).toMatch(/--one\.md and .*--two\.md/);
  }
});

test("the store's commands never touch a remote", async () => {
  const here = await project({ a: "tags: [handoff]", b: "status: completed" });
  await here.sh("git remote add origin ssh://unused.invalid/x; git config core.sshCommand 'touch contacted; false'");
  await here.sh("baton list; baton show a; baton update a -p low; baton create c; baton archive; baton rm -f a");
  expect((await here.json("show", "zz")).code).toBe("NOT_FOUND");
  expect(readdirSync(here.directory)).not.toContain("contacted");
});

test("a conflict that git put inside a code fence is one all the same", async () => {
  const here = await project();
  here.write(fileOf("a"), "---\ntitle: a\nstatus: todo\n---\n```\nline\n```\n");
  const edit = (word) => `baton update a --body-replace-old line --body-replace-new ${word}; git commit -qam ${word}`;
  await here.sh(`git add -A; git commit -qm Start; git switch -qc other; ${edit("one")}
    git switch -q main; ${edit("two")}; ! git merge -q other`);
  expect((await here.json("update", "a", "-p", "low")).code).toBe("CONFLICTED");
});

test("input that never ends, or is not text, is refused by name", async () => {
  const here = await project();
  expect((await here.run(["sh", "-c", "yes | baton create x -d -"])).stderr).toContain("stdin is over the limit");
  here.write("latin.txt", Buffer.from("café", "latin1"));
  expect((await here.json("create", "x", "--body-file", "latin.txt")).error).toContain("latin.txt is not UTF-8");
});
