import { beforeAll, describe, expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { machine, sandbox } from "../kit/sandbox.ts";
import { repository } from "../kit/team.ts";
import { ESCAPES, embedRepository, hostileRepository, link, SECRET, traps } from "./hostile-repository.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must not be printed
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]/;

/** Every file and link under `root`, but for the reader's `.git`, Baton's home and the remote that `sync` pushes to. */
function filesIn(root, place) {
  const own = [place.path(".git"), `${place.home}/.local`, `${place.home}/.cache`, `${root}/acme`];
  const find = `find ${root} ${own.map((path) => `-path ${path} -prune -o`).join(" ")}`;
  return place.sh(`${find} -type f -exec cksum {} + | sort; ${find} ! -type f -print | sort`);
}

/** What went wrong in each command, by its words. */
async function harmOf({ root, reader }, commands) {
  const harm = [];
  const before = await filesIn(root, reader);
  const outputs = [];
  for (const words of commands) {
    const { stdout, stderr } = await reader.baton(...words);
    const output = stdout + stderr;
    const found = {
      "printed an escape": CONTROL.test(output),
      "copied a file": output.includes(SECRET),
      "ran a program": existsSync(`${root}/outside/marker`),
      crashed: output.includes("a fault in Baton"),
      "was misused": output.includes("--help` shows"),
    };
    rmSync(`${root}/outside/marker`, { force: true });
    for (const [what, happened] of Object.entries(found)) if (happened) harm.push(`${words.join(" ")}: ${what}`);
    outputs.push(output);
  }
  if ((await filesIn(root, reader)) !== before) harm.push("a file was written");
  return { harm, outputs };
}

function split(...lines) {
  return lines.map((line) => line.split(" "));
}

describe("a clone full of traps", () => {
  let story = {};
  beforeAll(async () => {
    story = await hostileRepository();
  });

  test("is read without harm, though its text is shown", async () => {
    const { id, runId, event } = story;
    const showing = split(
      ...["list", "list --json", "list -S trap", "show text", "roadmap", "check", "prime", "sync"],
      ...["status", "status --json", `log ${id}`, `sentence ${id}`, `event ${event}`, "handoff --list"],
      ...["review revision list", "review revision show --format text", "review history", "review observation list"],
      ...["run list", `run show ${runId}`],
    );
    const others = split(
      ...["show link", "show code", "show tag", "check --ledger", "key list", "form list", `form show ${id}`],
      ...[`audit ${id}`, `fetch ${id}`, `show ${id}`, "review diff", "review diff --live", "review association list"],
      ...["review validation list", "review input-request list", "review assessment show"],
    );
    const completing = ["completion", "bash", "--line=baton show "];
    const { harm, outputs } = await harmOf(story, [...showing, ...others, completing]);
    expect(harm).toEqual([]);
    expect(showing.filter((_, index) => !outputs[index].includes("trap"))).toEqual([]);
    expect(outputs.at(-1)).toContain("demo-text");
  });

  test("follows no address, ref or path that an event forges", async () => {
    const commands = story.forged.flatMap((id) => ["log", "audit", "fetch"].map((name) => [name, "--", id]));
    const { harm, outputs } = await harmOf(story, commands);
    expect(harm).toEqual([]);
    expect(outputs[2]).toContain("Collected demo-cmd");
  });

  test("gives a board that holds its text as data", async () => {
    expect((await harmOf(story, split("board --out .git/board.html"))).harm).toEqual([]);
    const page = story.reader.read(".git/board.html");
    expect([page.includes("trap"), page.includes(SECRET), page.includes("` </script>")]).toEqual([true, false, false]);
  });

  test("applies its bundles without harm, whatever their manifests name", async () => {
    const { reader, remote, run, marker, text } = story;
    const commit = await remote.git("rev-parse", "work");
    const ledger = await remote.git("rev-parse", "refs/baton/ledger");
    const plain = { v: 1, repo: text, made_at: "2026-03-04", ledger, snapshots: [commit], inputs: [], journals: [] };
    const changes = [
      {
        inputs: [{ url: marker, ref: "main", commit }],
        journals: [{ v: 1, id: "../../../../../../outside/marker", key: marker, serial: 1, events: [text] }],
      },
      { inputs: [{ url: `ext::${run} bundle`, ref: "main", commit }] },
      { branches: [{ name: "../../../../../../../outside/marker", commit }] },
      { default_branch: `--output=${marker}${ESCAPES}` },
    ];
    for (const [index, change] of changes.entries()) {
      remote.write("manifest.json", JSON.stringify({ ...plain, branches: [{ name: "brought", commit }], ...change }));
      await remote.sh(`tree=$(printf '100644 blob %s\\tmanifest.json\\n' $(git hash-object -w manifest.json) | git mktree)
        git update-ref refs/baton-bundle/manifest $(git commit-tree -m Manifest $tree)
        git bundle create -q ${reader.path(`.git/${index}.bundle`)} --all`);
    }
    const applying = changes.map((_, index) => ["bundle", "apply", `.git/${index}.bundle`]);
    const { harm, outputs } = await harmOf(story, [...applying, ["sync"]]);
    expect(harm).toEqual([]);
    expect(outputs.map((output) => output.includes("is not a bundle of"))).toEqual([false, true, true, true, false]);
    expect(await reader.git("rev-parse", "origin/brought")).toBe(commit);
  });

  test("would show each kind of harm, if there were any", async () => {
    const shell = { ...story.reader, baton: (script) => story.reader.run(["sh", "-c", script]) };
    const harms = {
      "git log -1": "printed an escape",
      "cat beans/demo-link--a.md": "copied a file",
      "git show origin/work -- .env > /dev/null": "ran a program",
      "git -C embedded status > /dev/null 2>&1": "ran a program",
      [`git ls-remote 'ext::${story.run}' 2> /dev/null`]: "ran a program",
      [`${process.execPath} -e 0`]: "ran a program",
    };
    const scripts = [...Object.keys(harms), "echo > beans/folder/new"].map((script) => [script]);
    expect((await harmOf({ ...story, reader: shell }, scripts)).harm).toEqual([
      ...Object.entries(harms).map(([script, what]) => `${script}: ${what}`),
      "a file was written",
    ]);
  });
});

describe("a clone with one trap", () => {
  async function cloned(lay) {
    const root = sandbox();
    const maker = machine(root, "maker");
    lay(maker, traps(root));
    const { url } = await repository(root, "demo", { "beans/demo-a--a.md": "---\ntitle: A\n---\n" }, maker);
    const reader = machine(root, "reader");
    await reader.git("clone", "-q", url, ".");
    return { root, reader };
  }
  const store = (maker, path = "beans") => maker.write(".beans.yml", `beans:\n  path: ${path}\n  prefix: demo-\n`);

  test.each([
    ["an absolute store path", (maker, { outside }) => store(maker, outside.directory)],
    ["a store path that climbs out", (maker) => store(maker, "../../../outside")],
    ["a linked store", (maker, { outside }) => link(maker, ".beans", outside.directory)],
    ["a linked .beans.yml", (maker, { outside }) => link(maker, ".beans.yml", outside.path("settings.yml"))],
    ["a linked config.yml", (maker, { outside }) => link(maker, ".baton/config.yml", outside.path("settings.yml"))],
  ])("refuses %s", async (_, lay) => {
    const { harm, outputs } = await harmOf(await cloned(lay), split("list", "show demo-priv", "prime", "log a"));
    expect(harm).toEqual([]);
    expect(outputs.join()).toContain("leads out of the working tree");
  });

  test("leaves the reader's branch alone, where its config puts the ledger there", async () => {
    const { reader } = await cloned((maker) => {
      store(maker);
      maker.write(".baton/config.yml", "refs:\n  prefix: refs/heads/\n");
    });
    await reader.sh("git switch -qc ledger; git commit -q --allow-empty -m Private");
    const before = await reader.sh("git for-each-ref; git ls-remote origin");
    for (const command of ["status", "sync"]) expect((await reader.json(command)).code).toBe("INVALID_CONFIG");
    expect(await reader.sh("git for-each-ref; git ls-remote origin")).toBe(before);
  });

  test("reads a store outside the working tree when the reader names it", async () => {
    const { reader } = await cloned((maker) => store(maker, "../../../outside"));
    expect(await reader.ok("list", "--config", ".beans.yml")).toContain(SECRET);
    expect(await reader.with({ BEANS_PATH: "../../../outside" }).ok("list")).toContain(SECRET);
  });

  test("takes no template from .git, whose config may hold a token", async () => {
    const story = await cloned((maker) => {
      store(maker);
      link(maker, ".baton/templates/prime.md", "../../.git/config");
    });
    await story.reader.git("config", "http.extraHeader", SECRET);
    expect((await harmOf(story, [["prime"]])).harm).toEqual([]);
  });

  test("writes no board through a link", async () => {
    const story = await cloned((maker, { outside }) => {
      store(maker);
      link(maker, "board.html", outside.path("empty.html"));
      link(maker, "out", outside.directory);
    });
    expect((await harmOf(story, split("board --out board.html", "board --out out/board.html"))).harm).toEqual([]);
  });

  test("starts no git in a store that poses as a repository", async () => {
    const story = await cloned((maker, { run }) => {
      store(maker);
      embedRepository(maker, "beans", run);
      maker.write("beans/demo-b--b.md", "---\ntitle: B\n---\n```\n<<<<<<< a\n```\n");
      maker.write("beans/index", emptyIndex());
    });
    expect((await harmOf(story, split("list", "show b", "check", "prime", "status"))).harm).toEqual([]);
  });
});

function emptyIndex() {
  const header = Buffer.from("DIRC\0\0\0\x02\0\0\0\0");
  return Buffer.concat([header, Bun.SHA1.hash(header)]);
}
