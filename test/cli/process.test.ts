import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { BINARY, machine } from "../kit/sandbox.ts";
import { fileOf, project } from "../store/project.ts";

/** All that a command writes to a pseudo-terminal. */
async function onTerminal(place, ...args) {
  const chunks = [];
  const closed = Promise.withResolvers();
  const terminal = { data: (_, chunk) => chunks.push(Buffer.from(chunk)), exit: closed.resolve };
  const child = Bun.spawn([BINARY, ...args], { cwd: place.directory, env: place.env, terminal });
  await Promise.all([child.exited, closed.promise]);
  child.terminal.close();
  return Buffer.concat(chunks).toString().replaceAll("\r\n", "\n");
}

describe.concurrent("errors", () => {
  test("wrong usage exits 2 and writes only to stderr", async () => {
    expect(await machine().baton("list", "--redy")).toEqual({
      code: 2,
      stdout: "",
      stderr: "error: unknown flag --redy\nhint: did you mean --ready?\n",
    });
  });

  test.each([
    [["list", "--redy"], {}, 2, "USAGE", "--redy"],
    [["lsit"], {}, 2, "USAGE", "lsit"],
    [["list"], { BATON_REMOTE_TIMEOUT: "soon" }, 2, "USAGE", "BATON_REMOTE_TIMEOUT"],
    [["list", "-C", "nowhere"], {}, 1, "NOT_FOUND", "nowhere"],
  ])("with --json, %j %j fails in one document", async (words, variables, exit, code, cause) => {
    const place = machine().with(variables);
    const { stdout, ...rest } = await place.baton(...words, "--json");
    expect(rest).toEqual({ code: exit, stderr: "" });
    expect(JSON.parse(stdout)).toEqual({
      success: false,
      code,
      error: expect.stringContaining(cause),
      hint: expect.any(String),
    });
  });
});

describe.concurrent("starting", () => {
  test("-C moves the command, and the files that its flags name", async () => {
    const here = await project();
    here.write("body.md", "Read from the other directory.");
    const { bean } = await here.at("..").json("-C", "demo", "create", "Moved", "--body-file", "body.md");
    expect(here.read(`beans/${bean.path}`)).toContain("Read from the other directory.");
  });

  test("--version may follow other flags", async () => {
    const here = machine();
    expect(await here.ok("-C", ".", "--version")).toBe(await here.ok("--version"));
  });

  test("a .env and a bunfig.toml that Bun would obey are ignored", async () => {
    const here = machine();
    await here.git("init", "-q");
    here.write(".env", "BATON_ACTOR_ID=actor:agent:dotenv\n");
    here.write("bunfig.toml", 'preload = ["./preload.js"]\n');
    here.write("preload.js", 'require("node:fs").writeFileSync("loaded", process.env.BATON_ACTOR_ID);');
    expect((await here.json("key", "init")).actor).toBe("actor:git-email:dana@example.com");
    expect(existsSync(here.path("loaded"))).toBe(false);

    here.write("empty.js", "");
    await here.run([process.execPath, "empty.js"]);
    expect(here.read("loaded")).toBe("actor:agent:dotenv");
  });
});

describe.concurrent("output", () => {
  const HOSTILE = "a\x1b[2Jb\x1b]0;title\x07c\x9bd\x08e\u202ef";

  async function hostileBean() {
    const here = await project();
    here.write(fileOf("x"), `---\ntitle: ${JSON.stringify(HOSTILE)}\nstatus: todo\n---\n\n${HOSTILE}\n`);
    return here;
  }

  test.each([["list"], ["show", "x"], ["show", "x", "--body-only"], ["show", HOSTILE]].map((words) => [words]))(
    "escapes in text are inert on a terminal: %j",
    async (words) => {
      const shown = await onTerminal((await hostileBean()).with({ NO_COLOR: "1" }), ...words);
      expect(shown).toContain("abcdef");
      expect(shown).not.toMatch(/[^\P{C}\n]/u);
    },
  );

  test("Baton's own colours reach a terminal, and never a pipe", async () => {
    const here = await hostileBean();
    expect(await onTerminal(here, "show", "x")).toStartWith("\x1b[1mt-x  abcdef\x1b[22m\n");
    expect(await here.ok("show", "x")).toStartWith("t-x  abcdef\n");
  });

  test("JSON keeps the text, with every control written as an escape", async () => {
    const json = await (await hostileBean()).ok("show", "x", "--json");
    expect(JSON.parse(json).title).toBe(HOSTILE);
    expect(json).not.toMatch(/[^\P{C}\n]/u);
  });

  test("a pipe gets all of a long result, and a reader that leaves early is no error", async () => {
    const here = await project();
    const file = `---\ntitle: Long\nstatus: todo\n---\n\n${"A line.\n".repeat(50_000)}`;
    here.write(fileOf("x"), file);
    expect(Number(await here.sh("baton show x --raw | wc -c"))).toBe(file.length);
    expect(await here.sh('{ baton show x --raw; echo "exit $?" > ended; } 2> errors | true; cat errors ended')).toBe(
      "exit 0",
    );
  });
});
