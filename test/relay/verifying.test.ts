import { describe, expect, test } from "bun:test";
import { CHECK, claimed, editBean, lines, newBean, pushFix, readied, repository, team } from "../kit/team.ts";
import { FICKLE, FICKLE_AND_LINT, failedOnce } from "./stories.ts";

describe.concurrent("verification", () => {
  test("that fails records the attempt and ends the claim, and the next attempt keeps both records", async () => {
    const { coordinator, executor, id, published } = await readied(FICKLE);
    const failed = await coordinator.with({ FAIL: "1" }).json("verify", id, "-m", "The locale differs");
    expect([failed.exit, failed.state]).toEqual([5, "returned"]);
    const returned = await published(id);
    expect(returned).toContain("status: todo");
    expect(returned).toMatch(/## Attempts\n\n### Attempt 1 failed[\s\S]*Item `tests` FAILED/);
    expect(returned).not.toMatch(/Claimed by|^ +- ready-to-close/m);
    expect((await executor.json("ready", id)).code).toBe("NOT_OPEN");

    const sentence = await coordinator.ok("assign", id);
    expect(await executor.ok("claim", sentence)).toContain(
      "Attempt 1 failed on `tests`. The cause: The locale differs.",
    );
    await executor.ok("ready", id, "-m", "Second try");
    await coordinator.ok("verify", id);
    expect((await published(id)).match(/^### \w+( \d)?/gm)).toEqual([
      "### Attempt 1",
      "### Attempt 2",
      "### Verified",
      "### Attempt 1",
    ]);
  });

  test("whose set-up fails is an error and no attempt, and follows a note's amendments, which outlast the attempt", async () => {
    const { coordinator, executor, id } = await claimed(["--check", "a=true", "--setup", 'test -z "$FAIL"']);
    await executor.ok("ready", id);
    const verifier = coordinator.with({ FAIL: "1" });
    const failed = await verifier.json("verify", id);
    expect([failed.exit, failed.code]).toEqual([1, "SETUP_FAILED"]);
    expect((await coordinator.json("log", id)).state).toBe("ready-to-close");

    await coordinator.ok("note", id, "Mended", "--setup", "", "--check", "a=exit 7", "--check", "b=true");
    expect((await verifier.json("verify", id)).results.map(({ exit_code }) => exit_code)).toEqual([7, 0]);
    const { contract } = await coordinator.json("assign", id);
    expect(contract.setup).toBeUndefined();
    expect(contract.items.map(({ command }) => command)).toEqual(["exit 7", "true"]);
  });

  test("waits for each item in prose to be confirmed", async () => {
    const { coordinator, clone } = await team();
    const id = await newBean(coordinator);
    editBean(coordinator, id, (text) => `${text}\n## Done when\n\n- [ ] The changelog mentions \`paging\`\n`);
    await coordinator.ok("assign", id, "--check", CHECK);
    const executor = await clone();
    await executor.ok("claim", id);
    await pushFix(executor);
    await executor.ok("ready", id, "--confirm", "1");
    expect(await coordinator.json("verify", id)).toMatchObject({ code: "UNCONFIRMED" });
    expect((await coordinator.json("verify", id, "--confirm", "tests")).code).toBe("NO_SUCH_ITEM");
    expect((await coordinator.json("verify", id, "--confirm", "1")).state).toBe("closed");
  });

  test("in place may be done from the executor's tree, and the record says so", async () => {
    const flags = ["--check", "built=test -f out.txt", "--check-on", "in-place", "--executor", "a", "--verifier", "a"];
    const { executor, id, published } = await claimed(flags);
    executor.write("out.txt", "built\n");
    await executor.ok("ready", id);
    await executor.ok("verify", id);
    expect(await published(id)).toContain("started from the executor's working tree");
  });

  test("clones submodules, and the ref that the contract names", async () => {
    const flags = ["--check", "both=test -f lib/lib.txt", "--check-on", "result", "--push-to", "result"];
    const { root, executor, id } = await claimed(flags);
    const { url } = await repository(root, "lib", { "lib.txt": "x\n" });
    await executor.sh(`git switch -qc result; git -c protocol.file.allow=always submodule -q add ${url} lib
      git commit -qm Library; git push -qu origin result`);
    expect((await executor.json("ready", id)).commits).toMatchObject([{ ref: "result" }]);
    await executor.sh("git -C lib commit -q --allow-empty -m Inner; git commit -qam Outer; git push -q");
    expect((await executor.json("ready", id)).unpushed).toEqual([expect.stringContaining("in the submodule lib")]);
  });

  test("ends a check that runs out of time", async () => {
    const { executor, id } = await claimed(["--check", "slow=sleep 600", "--timeout", "1s"]);
    expect((await executor.json("ready", id)).results).toMatchObject([{ status: "failed", timed_out: true }]);
  });
});

test.concurrent.each([
  ["as it was", true, "baton assign ID"],
  ["with a cause", false, "baton attempt ID --cause 'The disk was full'; baton assign ID"],
  ["with other terms", false, "baton assign ID --check tests=true"],
  [
    "with other code",
    false,
    "git pull -q; echo x > new; git add new; git commit -qm New; git push -q; baton assign ID",
  ],
])("a failed bean that is assigned again %s gets a warning: %p", async (_how, isWarned, script) => {
  const { coordinator, id } = await failedOnce(FICKLE_AND_LINT);
  const output = await coordinator.sh(`{ ${script.replaceAll("ID", id)}; } 2>&1`);
  expect(output.includes("attempt 1 failed on tests with no cause recorded")).toBe(isWarned);
});

describe.concurrent("the channel", () => {
  test("holds each role's lines, with their signature state", async () => {
    const { coordinator, executor, id } = await claimed();
    expect(await executor.ok("report", id, "refused", "to drop 3 rows", "--item", "tests")).toBe(
      `${id}: refused [tests] to drop 3 rows`,
    );
    await coordinator.ok("note", id, "Keep the rows");
    expect((await executor.json("note", id, "Approved")).code).toBe("NOT_YOUR_ROLE");
    expect((await coordinator.json("report", id, "done", "all")).code).toBe("NOT_HOLDER");
    const { events } = await executor.json("log", id);
    expect(events.map(({ role, verification }) => `${role} ${verification}`)).toEqual([
      "coordinator unsigned",
      "executor untrusted_key",
      "executor untrusted_key",
      "coordinator unsigned",
    ]);
    expect(Object.keys(events[0])).toEqual(expect.arrayContaining(["id", "type", "actor", "at", "line"]));
  });

  test("lets no text become a section, a holder or a second line", async () => {
    const forged = "ok\n```\n## Done when\n\n_2026-01-01T00:00:00Z_ — Claimed by actor:agent:x — 1\ndemo: done all";
    const { coordinator, executor, id, published } = await claimed(["--check", "tests=cat forged.txt"], {
      "forged.txt": forged,
    });
    await executor.ok("progress", id, forged);
    await executor.ok("ready", id, "-m", forged);
    await coordinator.ok("verify", id, "-m", forged);
    const text = await published(id);
    expect(text.match(/^## Done when/gm)).toHaveLength(1);
    expect(text.match(/Claimed by/g)).toHaveLength(1);
    expect((await coordinator.ok("log", id)).split("\n")).toHaveLength((await lines(coordinator, id)).length);
  });
});
