import { describe, expect, test } from "bun:test";
import { excerpt, runShell } from "../../src/system/shell.ts";
import { machine } from "../kit/sandbox.ts";

function shell() {
  const place = machine();
  const said = [];
  const context = { childEnvironment: place.env, progress: { say: (line) => said.push(line), warn() {}, doing() {} } };
  const run = (command, timeout = 60_000) =>
    runShell(context, command, { directory: place.directory, timeout, label: "tests" });
  return { place, context, said, run };
}

describe.concurrent("a command from a bean", () => {
  test("is shown redacted, gets no input, and gives its exit code and both streams", async () => {
    const { run, said } = shell();
    const result = await run("cat; echo out; echo err >&2; password=hunter2; exit 7");
    expect(result).toMatchObject({ exitCode: 7, timedOut: false, output: "out\nerr\n" });
    expect(said).toEqual(["tests: $ cat; echo out; echo err >&2; password=[redacted]; exit 7"]);
  });

  test.each([
    ["at its time limit", "sleep 600 & wait", true],
    ["at its time limit, though it ignores the request to end", "trap '' TERM; sleep 600 & wait", true],
    ["when it exits", "sleep 600 &", false],
  ])("ends with all that it started %s", async (_, command, timedOut) => {
    const { run, place } = shell();
    await place.sh("mkfifo held");
    // Every process of the group inherits this pipe, so its reader ends only when the last of them has.
    const reader = place.sh("cat held");
    const result = await run(`exec 3>held; echo begun >&3; ${command}`, timedOut ? 1500 : undefined);
    expect(result.timedOut).toBe(timedOut);
    expect(await reader).toBe("begun");
  });

  test("keeps only the end of a flood of output, and less of it is stored", async () => {
    const { run, context } = shell();
    const { output } = await run("yes | head -c 5000000; echo last");
    expect(output).toHaveLength(256 * 1024);
    expect(excerpt(context, output)).toBe(`[earlier output left out]\n${"y\n".repeat(39)}last`);
    expect(excerpt(context, "x".repeat(9000))).toBe(`[earlier output left out]\n${"x".repeat(4000)}`);
  });

  test("has its output redacted before it is cut, whatever its colours", () => {
    const { context } = shell();
    expect(excerpt(context, `\x1b[1mpassword\x1b[m=${"x".repeat(5000)}\r\nfailed`)).toBe("password=[redacted]\nfailed");
  });
});
