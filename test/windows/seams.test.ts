// What Baton does differently on Windows, as far as it can be run on any system. wine.test.ts runs the build itself.
import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { readEnvironment, retryWhileBusy, toolFoldersBeside } from "#system";
import { readResults } from "../../src/checks/results/read.ts";
import { newBean, team } from "../kit/team.ts";

test("on Windows, the variables that Baton reads are found in any case, and the others keep theirs", () => {
  const given = {
    Path: "C:\\bin",
    Temp: "C:\\t",
    baton_signing_key: "k",
    Git_Dir: "g",
    http_proxy: "p",
    Pathology: "x",
  };
  expect(readEnvironment(given, "win32")).toEqual({
    PATH: "C:\\bin",
    TEMP: "C:\\t",
    BATON_SIGNING_KEY: "k",
    GIT_DIR: "g",
    http_proxy: "p",
    Pathology: "x",
  });
  expect(readEnvironment(given, "linux")).toEqual(given);
});

test("sh is looked for only inside git's own installation", () => {
  const top = "C:\\Program Files\\Git";
  for (const folder of ["cmd", "bin", "usr\\bin", "mingw64\\bin", "clangarm64\\bin", "mingw64/libexec/git-core"])
    expect(toolFoldersBeside(`${top}\\${folder}`)).toEqual([`${top}\\bin`, `${top}\\usr\\bin`]);
  expect(toolFoldersBeside("C:\\Users\\dana\\scoop\\shims")).toEqual([]);
  expect(toolFoldersBeside("")).toEqual([]);
});

test("a busy file is tried again on Windows only, and the last error says why it may be busy", () => {
  function tries(codes, options) {
    let count = 0;
    retryWhileBusy(() => {
      const code = codes[count++];
      if (code) throw Object.assign(new Error(code), { code });
    }, options);
    return count;
  }
  expect(tries(["EPERM", "EBUSY", "EACCES"], { platform: "win32", patience: Number.POSITIVE_INFINITY })).toBe(4);
  expect(() => tries(["EPERM"], { platform: "win32", patience: 0 })).toThrow("another program has it open");
  expect(() => tries(["ENOENT"], { platform: "win32" })).toThrow(/^ENOENT$/);
  expect(() => tries(["EPERM"], { platform: "linux" })).toThrow(/^EPERM$/);
});

test("a test's name loses its clone's folder in each spelling that Windows has for it", () => {
  const printed = ["C:\\t\\demo\\a.js", "C:/t/demo/b.js", "file:///C:/t/demo/c.js", "/c/t/demo/d.js"];
  const output = `1..4\n${printed.map((name, index) => `ok ${index + 1} - ${name}\n`).join("")}`;
  const { tests } = readResults({ output, exitCode: 0, timedOut: false, directories: ["C:\\t\\demo"] });
  expect(tests.map(({ name }) => name)).toEqual(["a.js", "b.js", "c.js", "d.js"]);
});

test("where git is missing or fails, each guard that needs it says so, and doctor misses sh", async () => {
  const { coordinator } = await team();
  await coordinator.sh("git switch -q main");
  const [id, other] = [await newBean(coordinator), await newBean(coordinator, "Other", "-d", "Text")];
  await coordinator.sh("git add -A; git commit -qm Beans; git push -q");
  await coordinator.ok("assign", id, "--into", "main", "--check", "tests=true");
  await coordinator.ok("update", other, "-d", "```\n<<<<<<< ours\n```");
  const PATH = coordinator.path("../only");
  mkdirSync(PATH);
  const place = coordinator.with({ PATH });
  async function expectWarnings(cause) {
    await coordinator.sh("rm -rf .git/baton/cache");
    const { stderr } = await place.baton("update", other, "--tag", "x");
    expect(stderr).toMatch(new RegExp(`an assigned bean is not protected from this change: ${cause}`));
    expect(stderr).toMatch(new RegExp(`git did not say whether it is unmerged: ${cause}`));
    const listed = await place.baton("list");
    expect(listed).toMatchObject({ code: 0, stderr: expect.stringContaining("the ledger was not read") });
  }
  await expectWarnings("cannot start git");
  writeFileSync(`${PATH}/git`, "#!/bin/sh\necho 'fatal: dubious ownership' >&2; exit 128\n", { mode: 0o755 });
  await expectWarnings("git failed .*dubious ownership");

  await coordinator.sh("rm ../only/git");
  symlinkSync(Bun.which("git"), `${PATH}/git`);
  expect((await place.baton("doctor")).stdout).toMatch(/sh.*no check can run/);
});
