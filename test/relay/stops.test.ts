import { describe, expect, test } from "bun:test";
import { machine } from "../kit/sandbox.ts";
import {
  assigned,
  beanPath,
  CHECK,
  claimed,
  commitFix,
  editBean,
  lines,
  newBean,
  pushFix,
  readied,
  repository,
  team,
} from "../kit/team.ts";
import { OTHER_BEAN } from "./stories.ts";

function expectStop(result, exit, code, words) {
  expect({ exit: result.exit, code: result.code }).toEqual({ exit, code });
  expect(result.error).toContain(words);
  expect(result.hint).not.toBe("");
}

describe.concurrent("a claim stops", () => {
  test("in the wrong repository", async () => {
    const { root, sentence } = await assigned();
    const { maker } = await repository(root, "other", { "a.txt": "a\n" });
    expectStop(await maker.json("claim", sentence), 3, "WRONG_REPOSITORY", "names acme/demo, and this is acme/other");
    expectStop(await machine(root, "nowhere").json("claim", sentence), 3, "WRONG_REPOSITORY", "is not in one");
  });

  test("in the wrong checkout, and says so on the channel", async () => {
    const { executor, coordinator, sentence, id, url } = await assigned(["--check", CHECK, "--checkout", "~/src/demo"]);
    await executor.git("clone", "-q", url, "../demo-backup");
    const backup = executor.at("../demo-backup");
    expectStop(await backup.json("claim", sentence), 3, "WRONG_CHECKOUT", "demo-backup");
    expect(await backup.git("branch", "--show-current")).toBe("main");
    expect((await lines(coordinator, id)).at(-1)).toStartWith("blocked claim: wrong checkout");
    await executor.ok("claim", sentence);
  });

  test("on a bean that was never assigned, or was removed, and creates none", async () => {
    const { executor, coordinator, sentence, id } = await assigned();
    expectStop(await executor.json("claim", sentence.replace(id, "demo-zzzz")), 3, "BEAN_MISSING", "demo-zzzz");
    await coordinator.sh("git rm -qr beans; git commit -qm Tidy; git push -q");
    expectStop(await executor.json("claim", sentence), 3, "BEAN_MISSING", "missing from work");
    expect(await executor.git("status", "--porcelain")).toBe("");
  });

  test("on a bean that is there twice, naming both files", async () => {
    const { executor, coordinator, sentence, id } = await assigned();
    const path = beanPath(coordinator, id);
    await coordinator.sh(`cp ${path} beans/${id}--again.md; git add -A; git commit -qm Again; git push -q`);
    expectStop(await executor.json("claim", sentence), 3, "DUPLICATE_ID", `beans/${id}--again.md and ${path}`);
  });

  test("on a second file with its id that only the executor has, and keeps that file", async () => {
    const { executor, sentence, id } = await assigned();
    executor.write(`beans/${id}--mine.md`, "---\ntitle: Mine\n---\n");
    expectStop(await executor.json("claim", sentence), 3, "DUPLICATE_ID", `${id}--mine.md`);
    expect(executor.read(`beans/${id}--mine.md`)).toContain("Mine");
  });

  test("on a contract that was edited after it was assigned", async () => {
    const { executor, coordinator, sentence, id } = await assigned();
    editBean(coordinator, id, (text) => text.replace("Page 2 repeats", "Page 3 repeats"));
    await coordinator.sh("git commit -qam Edit; git push -q");
    expectStop(await executor.json("claim", sentence), 3, "CONTRACT_ALTERED", "## Task");
  });

  test("on a copy of an input that is behind its pin, until a clean one is made", async () => {
    const crew = await team();
    const catalogue = await repository(crew.root, "catalogue", { "entries.txt": "a\n" });
    const executor = await crew.clone();
    await executor.git("clone", "-q", catalogue.url, "../catalogue");
    await catalogue.maker.sh("echo b >> entries.txt; git commit -qam More; git push -q");
    const pin = await catalogue.maker.git("rev-parse", "HEAD");
    const id = await newBean(crew.coordinator);
    const input = ["--pin", `catalogue=git:${catalogue.url}#main`, "--copy", "catalogue=../catalogue"];
    const sentence = await crew.coordinator.ok("assign", id, "--check", CHECK, ...input);

    const stopped = await executor.json("claim", sentence);
    expectStop(stopped, 3, "PIN_MISMATCH", 'input "catalogue" does not match its pin');
    expect(stopped.inputs[1]).toMatchObject({ expected: pin, have: catalogue.head, status: "mismatch" });
    expect(await crew.published(id)).toContain("status: todo");
    expect((await lines(crew.coordinator, id)).at(-1)).toContain(`expected ${pin.slice(0, 7)}`);

    expect(await executor.ok("inputs", id, "--clone", "../fresh")).toContain(`have ${pin.slice(0, 7)}`);
    expect((await executor.json("claim", sentence)).inputs[1].copy).toBe(executor.path("../fresh/catalogue"));
  });

  test("rather than lose a local change that the handed branch would overwrite", async () => {
    const { executor, coordinator, sentence } = await assigned();
    await coordinator.sh("echo theirs > paging.txt; git commit -qam Theirs; git push -q");
    executor.write("paging.txt", "mine\n");
    expectStop(await executor.json("claim", sentence), 3, "LOCAL_WORK", "without losing work");
    expect(executor.read("paging.txt")).toBe("mine\n");
  });

  test("for anyone but the executor that the bean names", async () => {
    const { executor, sentence } = await assigned(["--check", CHECK, "--executor", "laptop"]);
    expectStop(await executor.json("claim", sentence, "--as", "desktop"), 3, "NOT_YOUR_ROLE", "(laptop)");
  });

  test("when the remote cannot be reached, and is then no claim", async () => {
    const { executor, sentence, id, url } = await assigned();
    await executor.sh(`mv ${url} ${url}.away`);
    expectStop(await executor.json("claim", sentence), 4, "UNREACHABLE", "cannot reach");
    await executor.sh(`mv ${url}.away ${url}`);
    expect((await executor.json("log", id)).state).toBe("assigned");
  });
});

describe.concurrent("an assignment stops", () => {
  test("on a contract with no channel, and leaves the file alone", async () => {
    const { coordinator, remote } = await team();
    const id = await newBean(coordinator, "Fix paging", "-d", "Fix it.\n\n## Report to\n\nStop and report the counts.");
    const before = coordinator.read(beanPath(coordinator, id));
    expectStop(await coordinator.json("assign", id, "--check", CHECK), 1, "INVALID_CONTRACT", "names no channel");
    expect(coordinator.read(beanPath(coordinator, id))).toBe(before);
    expect(await remote.git("log", "--format=%s", "work")).toBe("Start");
  });

  test("while the branch has commits that the executor could not see", async () => {
    const { coordinator } = await team();
    await commitFix(coordinator);
    const result = await coordinator.json("assign", await newBean(coordinator), "--check", CHECK);
    expectStop(result, 3, "UNPUSHED_WORK", "1 commit that the executor could not see");
  });

  test("on a likely secret, unless it is allowed", async () => {
    const { coordinator, published } = await team();
    const id = await newBean(coordinator);
    const check = `tests=TOKEN=ghp_${"a1".repeat(18)} true`;
    const refused = await coordinator.json("assign", id, "--check", check);
    expectStop(refused, 3, "SECRET", "GitHub token");
    expect(JSON.stringify(refused)).not.toContain("a1a1a1");
    await coordinator.ok("assign", id, "--check", check, "--allow-secret");
    expect(await published(id)).toContain("a1a1a1");
  });
});

describe.concurrent("the executor", () => {
  test("cannot close the bean, by verify or by update", async () => {
    const { executor, id, published } = await readied();
    const refused = await executor.json("verify", id);
    expectStop(refused, 3, "NOT_YOUR_ROLE", "only the verifier");
    expectStop(await executor.json("update", id, "-s", "completed"), 3, "NOT_YOUR_ROLE", "its status");
    expect(await published(id)).toContain("status: in-progress");
    expect(await executor.git("status", "--porcelain")).toBe("");
  });

  test("cannot verify from the tree that holds the claim, even as the named verifier", async () => {
    const { executor, clone, id } = await readied(["--check", CHECK, "--executor", "codex", "--verifier", "codex"]);
    expectStop(await executor.json("verify", id), 3, "NOT_YOUR_ROLE", "closing its own work");
    expect((await (await clone("second-run")).json("verify", id, "--as", "codex")).state).toBe("closed");
  });

  test("may add to its bean, but may not change the contract or touch another", async () => {
    const { executor, id } = await claimed(undefined, OTHER_BEAN);
    await executor.ok("update", id, "--body-append", "## Notes\n\nIt is in the query.");
    const edit = ["--body-replace-old", "grep -q exclusive paging.txt", "--body-replace-new", "true"];
    expectStop(await executor.json("update", id, ...edit), 3, "NOT_YOUR_ROLE", "Done when");
    expectStop(await executor.json("create", "Fix paging"), 3, "HOLDING_CLAIM", "create no bean");
    expectStop(await executor.json("update", "aaaa", "-p", "high"), 3, "HOLDING_CLAIM", "demo-aaaa");
  });

  test("is not ready with a fix that was never pushed", async () => {
    const { executor, id, published } = await claimed();
    executor.write("paging.txt", "exclusive\n");
    expect((await executor.json("ready", id)).unpushed).toEqual(["changed paging.txt"]);
    await commitFix(executor);
    expectStop(await executor.json("ready", id), 3, "UNPUSHED_WORK", "not pushed");
    expectStop(await executor.json("ready", id, "--leave-behind"), 5, "CHECK_FAILED", "tests failed");
    expect(await executor.git("log", "-1", "--format=%s")).toBe("Fix paging");
    expect(await published(id)).not.toContain("- ready-to-close");
  });

  test("is not ready with a check that passes only in the tree that it was built in", async () => {
    const { executor, coordinator, id, published } = await claimed(["--check", "built=cat out/index.txt"]);
    executor.write("out/index.txt", "built\n");
    const failed = await executor.json("ready", id);
    expectStop(failed, 5, "CHECK_FAILED", "built failed on a fresh clone");
    expect(failed.results).toMatchObject([{ name: "built", status: "failed", exit_code: 1 }]);
    expect((await lines(coordinator, id)).at(-1)).toStartWith("blocked ready: built failed");
    expect(await published(id)).not.toContain("## Evidence");
  });

  test("cannot pass by editing the check", async () => {
    const { executor, coordinator, id } = await claimed();
    editBean(executor, id, (text) => text.replace("grep -q exclusive paging.txt", "true"));
    await executor.sh("git commit -qam 'Ease the check'; git push -q");
    expectStop(await executor.json("ready", id), 3, "CONTRACT_ALTERED", "## Done when");

    editBean(executor, id, (text) => text.replace("    - handoff\n", "    - handoff\n    - ready-to-close\n"));
    await executor.sh("git commit -qam 'Tag it by hand'; git push -q");
    expectStop(await coordinator.json("verify", id), 5, "CHECK_FAILED", "failed on tests");
    expect((await coordinator.json("show", id)).body).toContain("- [ ] tests: `grep -q exclusive paging.txt`");
  });

  test("cannot pass by editing the pinned checker", async () => {
    const flags = ["--pin", "checker=file:verify.sh", "--check", "index=sh verify.sh"];
    const { executor, coordinator, id } = await claimed(flags, { "verify.sh": "exit 1\n" });
    await executor.sh("echo 'exit 0' > verify.sh; git commit -qam 'Ease the checker'; git push -q");
    expectStop(await executor.json("ready", id), 5, "CHECK_FAILED", "pin checker failed");
    await executor.ok("ready", id, "--unchecked", "only the verifier can run it");
    const failed = await coordinator.json("verify", id);
    expectStop(failed, 5, "CHECK_FAILED", "pin checker");
    expect(failed.results.map(({ status }) => status)).toEqual(["failed", "not-run"]);
  });
});

describe.concurrent("the coordinator", () => {
  test("cannot edit or assign the bean after the claim", async () => {
    const { coordinator, executor, id } = await claimed();
    const before = coordinator.read(beanPath(coordinator, id));
    expectStop(await coordinator.json("update", id, "-d", "New instructions"), 3, "ASSIGNED", "handed over");
    const again = await coordinator.json("assign", id, "--check", "tests=true");
    expectStop(again, 3, "ALREADY_CLAIMED", "claimed by executor");
    expect(again.hint).toContain(`baton note ${id}`);
    expect(coordinator.read(beanPath(coordinator, id))).toBe(before);
    await pushFix(executor);
  });

  test("cannot verify work that is not ready", async () => {
    const { coordinator, id } = await claimed();
    expectStop(await coordinator.json("verify", id), 3, "NOT_READY", "still at work");
  });
});
