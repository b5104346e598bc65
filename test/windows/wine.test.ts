// The Windows build itself. Git and sh are Linux's, behind wine/bridge.c.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { testsAll } from "../kit/depth.ts";
import { machine } from "../kit/sandbox.ts";
import { hasWine, startWine, windowsPath } from "./wine/rig.ts";

if (testsAll && !hasWine) console.warn("wine or mingw-w64 is missing, so the tests of the Windows build are skipped");

describe.skipIf(!testsAll || !hasWine)("under wine", () => {
  let wine: Awaited<ReturnType<typeof startWine>>;
  beforeAll(async () => {
    wine = await startWine({ baton: "src/main.ts", smoke: "scripts/smoke.ts" });
  }, 600_000);
  afterAll(() => wine.stop(), 60_000);

  /** Wine cannot use the sockets that Bun gives a child for its output, so that goes through a pipe. */
  function run(place, program, words, variables = {}) {
    const settings = { ...wine.variables, WINEHOME: place.home, TMPDIR: undefined, ...variables };
    const argv = ["bash", "-o", "pipefail", "-c", 'wine "$@" 2>&1 | cat', "wine", wine.program(program), ...words];
    return place.with(settings).run(argv);
  }

  test("the script that the workflow runs on Windows passes", async () => {
    const { code, stdout } = await run(machine(wine.folder, "runner"), "smoke", [windowsPath(wine.program("baton"))]);
    expect(code, stdout).toBe(0);
    expect(stdout.match(/^ok: /gm)).toHaveLength(7);
  }, 900_000);

  test("an agent that npm installed gets its words unchanged, and a bare batch file is given no commands", async () => {
    const place = machine(wine.folder);
    const baton = (...words) => run(place, "baton", words);
    const tools = place.at("../tools");
    tools.write("agent.cmd", "@exit 9\r\n");
    tools.write("agent", `#!/bin/sh\nprintf '%s\\n' "$@" > words.txt\n`);
    tools.write("batch.cmd", "@exit 9\r\n");
    await place.sh(
      `chmod +x ../tools/agent; git init -q; git init -q --bare ../demo.git; git remote add origin ${join(place.home, "src/demo.git")}`,
    );
    await baton("init");
    await place.sh("git add -A; git commit -qm Start; git push -qu origin main");
    async function work(...agent) {
      const id = /^Created (\S+)/.exec((await baton("create", "Write the words", "-d", "One on a line.")).stdout)[1];
      await baton("assign", id, "--into", "main", "--check", `words=grep -q ${id} words.txt`);
      const WINEPATH = `${wine.variables.WINEPATH};${windowsPath(tools.directory)}`;
      const words = ["work", id, "--executor", "agent", "--attempts", "1", "--land", "--", ...agent, id];
      return { id, ...(await run(place, "baton", words, { WINEPATH })) };
    }
    const awkward = `it's "a" && %PATH% \\\\ *`;
    const done = await work("agent", awkward);
    expect(done.code, done.stdout).toBe(0);
    expect(await place.git("show", "origin/main:words.txt")).toBe(`${awkward}\n${done.id}`);
    expect((await work("batch", "a && b")).stdout).toContain("is a batch file");

    const withoutGit = await run(place, "baton", ["list"], { WINEPATH: undefined });
    expect(withoutGit.stdout).toContain("the ledger was not read: cannot start git");
  }, 900_000);
});
