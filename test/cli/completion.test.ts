import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { readyToLand } from "../kit/landing.ts";
import { lacks } from "../kit/programs.ts";
import { machine } from "../kit/sandbox.ts";

const HOSTILE = "x-$(touch ran)";

async function project() {
  const place = machine();
  place.write(".beans.yml", "beans:\n  path: beans\n  prefix: demo-\n");
  for (const [id, status] of [
    ["demo-k3x9", "todo"],
    ["demo-k7aa", "completed"],
    ["demo-m2p7", "todo"],
    [HOSTILE, "todo"],
  ])
    place.write(`beans/${id}--a.md`, `---\ntitle: "Paging: the offset"\nstatus: ${status}\n---\n`);
  for (const name of ["plan-one.yml", "my plan.yml"]) place.write(name, "");
  return place;
}

/** What is typed, with a tab where Tab is pressed, and the arguments that the command then gets. */
const LINES = [
  ["cla\t", "claim"],
  ["review obs\tad\t--tit\t", "review observation add --title"],
  ["show demo-m\t", "show demo-m2p7"],
  ["show k\t", "show k3x9"],
  ["show k7\t", "show k7aa"],
  ["update k3x9 -s in-\t--parent=demo-m\t", "update k3x9 -s in-progress --parent=demo-m2p7"],
  ["report --item 'a b' k3x9 blo\t", "report --item a b k3x9 blocked"],
  ["run start --plan plan-\t", "run start --plan plan-one.yml"],
  ["run start --plan=my\\ p\t", "run start --plan=my plan.yml"],
  ["show x-\t", `show ${HOSTILE}`],
];

// Each defines `baton` as a function that records its arguments. The completion scripts call the program itself.
const SHELLS = {
  bash: { argv: ["--norc", "-i"], setUp: 'eval "$(baton completion bash)"; baton() { echo "$*" >> got; }' },
  zsh: {
    argv: ["-f", "-i"],
    setUp: 'autoload compinit; compinit -u; eval "$(baton completion zsh)"; baton() { echo "$*" >> got; }',
  },
  fish: {
    argv: ["--no-config", "-i"],
    setUp: 'baton completion fish | source; function baton; echo "$argv" >> got; end',
  },
};

describe.concurrent("Tab completes commands, flags, values, files and bean ids, and runs no file name, in", () => {
  for (const [shell, { argv, setUp }] of Object.entries(SHELLS)) {
    test.skipIf(lacks(shell))(shell, async () => {
      const place = await project();
      // Later versions of fish wait for the terminal to say what it is.
      const data = (terminal, chunk) => Buffer.from(chunk).includes("\x1b[0c") && terminal.write("\x1b[?1;0c");
      const child = Bun.spawn([shell, ...argv], {
        cwd: place.directory,
        env: { ...place.env, TERM: "xterm" },
        terminal: { cols: 200, rows: 50, data },
      });
      const got = () => (existsSync(place.path("got")) ? place.read("got").split("\n").slice(0, -1) : []);
      try {
        for (const [index, line] of [`${setUp}; baton ready`, ...LINES.map(([typed]) => `baton ${typed}`)].entries()) {
          child.terminal.write(`${line}\n`);
          while (got().length <= index) await Bun.sleep(20);
        }
      } finally {
        child.kill("SIGKILL");
        child.terminal.close();
      }
      expect(got().slice(1)).toEqual(LINES.map(([, args]) => args));
      expect(existsSync(place.path("ran"))).toBe(false);
    });
  }
});

test("candidates follow -C, and a line that makes no sense has none", async () => {
  const place = await project();
  const elsewhere = place.at(place.home);
  const offered = (line) => elsewhere.baton("completion", "zsh", `--line=${line}`);
  expect((await offered("baton -C ~/src/demo verify m")).stdout).toBe("m2p7\tPaging: the offset\n");
  for (const line of ["baton verify m", "baton nonsense ", "baton show --nope=", "baton 'show"])
    expect(await offered(line)).toMatchObject({ code: 0, stderr: "", ...(line !== "baton 'show" && { stdout: "" }) });
});

test("candidates include an open bean whose file is only on its own branch", async () => {
  const { coordinator, id } = await readyToLand();
  expect(await coordinator.git("ls-files", "beans")).not.toContain(id);
  expect(await coordinator.ok("completion", "zsh", "--line=baton note demo-")).toBe(`${id}\tone`);
});
