import { describe, expect, test } from "bun:test";
import { machine } from "../kit/sandbox.ts";
import { repository, stateOf, team } from "../kit/team.ts";
import { AUTHOR, acting, captured, PARSER } from "./story.ts";

/** Every file with its kind and bytes, whatever git thinks of it. */
function filesIn(place) {
  return place.sh(`find . -path ./.git -prune -o ! -type d -print | sort | while IFS= read -r file; do
    if [ -L "$file" ]; then echo "$file -> $(readlink "$file")"; else echo "$file $([ -x "$file" ] && echo x) $(cksum < "$file")"; fi
  done`);
}

describe.concurrent("capture", () => {
  test("a tree is rebuilt byte for byte in another clone, after its branch is gone and git has collected garbage", async () => {
    const { coordinator, clone, remote } = await team({ "old.txt": PARSER, "tool.sh": "true\n", "gone.txt": "x\n" });
    const author = acting(coordinator, "codex");
    await author.sh(`git switch -qc topic; echo base > base.txt; git add base.txt; git commit -qm 'Never pushed'
      printf 'a\\r\\nb\\r\\n' > crlf.txt; printf 'no newline' > bare.txt; printf '\\000\\377\\001' > blob.bin
      git mv old.txt new.txt; chmod +x tool.sh; ln -s new.txt link; rm gone.txt
      echo 1 > 'naïve 文.txt'; echo 2 > 'a b.txt'; echo 3 > ./-n`);
    const [state, files] = [await stateOf(author), await filesIn(author)];
    const { revision, diffstat } = await author.review("capture");
    expect(diffstat).toMatchObject({
      fileCount: 10,
      addedFiles: 7,
      deletedFiles: 1,
      renamedFiles: 1,
      binaryFiles: 1,
      modeOnlyFiles: 1,
    });
    expect(await stateOf(author)).toBe(state);

    const collect = "git reflog expire --expire=now --all; git gc -q --prune=now";
    await author.sh(`git reset -q --hard; git clean -qfd; git switch -q main; git branch -qD topic; ${collect}`);
    const reviewer = acting(await clone("reviewer", "-c", "core.autocrlf=true"), "claude");
    await author.ok("sync");
    await remote.sh(collect);
    await reviewer.ok("sync");
    for (const place of [author, reviewer]) {
      await place.ok("review", "checkout", revision.id, "../rebuilt");
      expect(await filesIn(place.at("../rebuilt"))).toBe(files);
    }
    const anchored = await reviewer.review(
      "observation",
      "add",
      "--revision",
      revision.id,
      ...AUTHOR,
      "--title",
      "x",
      "--file=-n",
      "--start-line",
      "1",
    );
    expect(anchored.target).toMatchObject({ filePath: "-n" });
    expect(await reviewer.review("checkout", revision.id, "../rebuilt")).toMatchObject({ code: "EXISTS" });
  });

  test("two edits of one binary file are two revisions, and one change in two clones is one", async () => {
    const { coordinator, clone } = await team({ "logo.bin": "\0a" });
    const [one, other] = [
      acting(coordinator, "codex"),
      acting(await clone(), "claude").with({ BATON_NOW: "2027-01-01" }),
    ];
    function capture(place, content) {
      place.write("logo.bin", content);
      return place.json("review", "capture");
    }
    const [first, second, elsewhere] = [
      await capture(one, "\0b"),
      await capture(one, "\0c"),
      await capture(other, "\0c"),
    ];
    expect(second.revision.id).not.toBe(first.revision.id);
    expect(elsewhere.revision.id).toBe(second.revision.id);
    expect(await capture(one, "\0c")).toMatchObject({ eventsCreated: 0 });
    for (const place of [one, other, one]) await place.ok("sync");
    expect((await one.review("revision", "list")).revisionCount).toBe(2);
  });

  test("the index, a range and some paths can each be captured", async () => {
    const { author } = await captured();
    await author.sh("echo a > staged.txt; git add staged.txt; echo b > loose.txt");
    const paths = async (...flags) => {
      const { id } = (await author.review("capture", ...flags)).revision;
      return (await author.review("diff", id)).files.map(({ path }) => path);
    };
    expect(await paths("--staged")).toEqual(["staged.txt"]);
    expect(await paths("--unstaged")).toEqual(["src/parser.rs"]);
    expect(await paths("--path", "src", "--path", "loose.txt")).toEqual(["loose.txt", "src/parser.rs"]);
    await author.sh("git commit -qm One; git commit -qam Two");
    expect(await paths("--base", "HEAD~2", "--target", "HEAD~")).toEqual(["staged.txt"]);
    expect(await paths("--base", "HEAD~2")).toEqual(["src/parser.rs", "staged.txt"]);
  });

  test("a submodule is rebuilt, and its uncommitted edits are neither captured in silence nor measured", async () => {
    const { author, root } = await captured();
    const { url } = await repository(root, "lib", { "lib.txt": "one\n" });
    await author.sh(`git -c protocol.file.allow=always submodule -q add ${url} lib; echo two >> lib/lib.txt`);
    const { stdout, stderr } = await author.baton("review", "capture");
    expect(stderr).toContain("the submodule lib are left out");
    const run = (...flags) =>
      author.review(
        "validation",
        "run",
        "--revision",
        JSON.parse(stdout).revision.id,
        ...AUTHOR,
        "--check-name",
        "x",
        ...flags,
        "--",
        "cat lib/lib.txt",
      );
    expect(await run()).toMatchObject({ code: "DRIFT" });
    expect(await run("--fresh")).toMatchObject({ status: "passed", output: "one" });
  });

  test("says so where git converts line ends", async () => {
    const { author } = await captured();
    author.write(".gitattributes", "* text=auto\n");
    author.write("dos.txt", "a\r\n");
    expect((await author.baton("review", "capture")).stderr).toContain("converts the line ends of dos.txt");
  });

  test("works before the first commit, with no remote", async () => {
    const author = acting(machine(), "codex");
    await author.sh("git init -q; echo a > a.txt");
    expect((await author.review("capture")).diffstat).toMatchObject({ addedFiles: 1 });
    expect(await author.ok("review", "diff")).toContain("+a");
  });

  test("a reader whose snapshot was never sent is told who has to sync", async () => {
    const { author, id, clone } = await captured();
    await author.git("push", "-q", "origin", "refs/baton/ledger");
    const reviewer = acting(await clone("reviewer", "--single-branch"), "claude");
    await reviewer.ok("sync");
    expect(await reviewer.review("diff", id)).toMatchObject({
      code: "SNAPSHOT_MISSING",
      hint: expect.stringContaining("codex"),
    });
  });

  test("lists are as long for a large change as for a small one, and need none of its files", async () => {
    const sizes = [];
    for (const count of [1, 400]) {
      const { author, id, clone } = await captured();
      for (let index = 0; index < count; index++) author.write(`many/${index}.txt`, `${index}\n`.repeat(100));
      const { revision } = await author.review("capture", "--supersedes", id);
      await author.review("observation", "add", ...AUTHOR, "--title", "x");
      await author.git("push", "-q", "origin", "refs/baton/ledger");
      const reader = await clone("reader", "--single-branch");
      await reader.ok("sync");
      const lists = [
        "observation list",
        "validation list",
        "input-request list",
        "assessment show",
        "association list",
        "history",
      ];
      const outputs = lists.map((list) => reader.ok("review", ...list.split(" "), "--revision", revision.id));
      sizes.push((await Promise.all([...outputs, reader.ok("review", "revision", "list")])).join("").length);
    }
    // Only the digits of the counts differ.
    expect(sizes[1] - sizes[0]).toBeLessThan(30);
  });
});
