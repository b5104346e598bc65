import { describe, expect, test } from "bun:test";
import { assigned, CHECK, claimed, editBean, newBean, pushFix, repository, team } from "../kit/team.ts";

async function withCatalogue(flags) {
  const crew = await team();
  const catalogue = await repository(crew.root, "catalogue", { "entries.txt": "a\n" });
  const id = await newBean(crew.coordinator);
  const pin = ["--pin", `catalogue=git:${catalogue.url}#main`, ...flags(catalogue)];
  const sentence = await crew.coordinator.ok("assign", id, "--check", CHECK, ...pin);
  const moveOn = () => catalogue.maker.sh("echo more >> entries.txt; git commit -qam More; git push -q");
  return { ...crew, id, sentence, catalogue, moveOn, executor: await crew.clone() };
}

describe.concurrent("a git pin", () => {
  test("says that no copy was checked, and stops once its source has moved or cannot be measured", async () => {
    const { executor, id, moveOn, catalogue } = await withCatalogue(() => []);
    expect(await executor.ok("inputs", id)).toContain("no copy was checked");
    await moveOn();
    expect(await executor.json("claim", id)).toMatchObject({ code: "PIN_MISMATCH" });
    await executor.sh(`rm -rf ${catalogue.url}`);
    const stopped = await executor.json("claim", id);
    expect([stopped.exit, stopped.error]).toEqual([3, 'input "catalogue" cannot be measured']);
  });

  test("with `contains` lets its source move on, but not lose the commit", async () => {
    const { executor, id, moveOn, catalogue } = await withCatalogue(({ head }) => [
      ...["--expect", `catalogue=contains ${head.slice(0, 9)}`],
    ]);
    await moveOn();
    expect((await executor.json("inputs", id)).inputs[0].status).toBe("match");
    await catalogue.maker.sh("git checkout -q --orphan new; git commit -qm Anew; git push -qf origin new:main");
    expect((await executor.json("inputs", id)).inputs[0].status).toBe("mismatch");
  });

  test("wants a clean copy at first, and remembers it", async () => {
    const { executor, id, catalogue } = await withCatalogue(() => []);
    await executor.sh(`git clone -q ${catalogue.url} ../copy; touch ../copy/stray`);
    const dirty = await executor.json("claim", id, "--copy", "catalogue=../copy");
    expect(dirty.inputs[1].problem).toBe("the copy is not clean: stray");
    await executor.sh("rm ../copy/stray");
    expect((await executor.json("claim", id)).inputs[1].where).toBe(executor.path("../copy"));
    await executor.sh("touch ../copy/built");
    expect((await executor.json("inputs", id)).exit).toBe(0);
  });

  test("is cloned beside the check at its pin", async () => {
    const { executor, id } = await withCatalogue(() => [
      ...["--check-with", "catalogue", "--check", "beside=grep -qx a ../catalogue/entries.txt"],
    ]);
    await executor.ok("claim", id);
    await pushFix(executor);
    expect((await executor.json("ready", id)).results.map(({ status }) => status)).toEqual(["passed", "passed"]);
  });
});

describe.concurrent("other pins", () => {
  test("a file matches whatever its line ends are checked out as", async () => {
    const flags = ["--check", CHECK, "--pin", "checker=file:verify.sh"];
    const { clone, id } = await assigned(flags, { "verify.sh": "one\ntwo\n" });
    const windows = await clone("windows", "--config", "core.autocrlf=true");
    expect(windows.read("verify.sh")).toBe("one\r\ntwo\r\n");
    await windows.ok("claim", id);
  });

  test("a command is shown, run, and compared as text", async () => {
    const flags = ["--check", CHECK, "--pin", "tool=cmd:echo $TOOL", "--expect", "tool=5891e22"];
    const { executor, id } = await assigned(flags);
    const { code, stderr } = await executor.with({ TOOL: "5891e+22" }).baton("claim", id);
    expect(code).toBe(3);
    expect(stderr).toContain("$ echo $TOOL");
    expect(stderr).toMatch(/expected 5891e22 +have 5891e\+22/);
    await executor.with({ TOOL: "5891e22" }).ok("claim", id);
  });

  test("the base stops a claim on a branch that has lost it", async () => {
    const { coordinator, executor, id } = await assigned();
    await coordinator.sh("git checkout -q --orphan new; git commit -qm Anew; git push -qf origin new:work");
    expect((await executor.json("claim", id)).inputs).toMatchObject([{ name: "base", status: "mismatch" }]);
  });

  test("a row that Baton cannot measure has to be confirmed", async () => {
    const { coordinator, clone } = await team();
    const id = await newBean(coordinator);
    editBean(coordinator, id, (text) => `${text}\n## Inputs\n\n- firmware: the bench unit, at v2.1\n`);
    await coordinator.ok("assign", id, "--check", CHECK);
    const executor = await clone();
    const stopped = await executor.json("claim", id);
    expect([stopped.exit, stopped.code]).toEqual([3, "UNCONFIRMED"]);
    await executor.sh(/`(baton claim .*)`/.exec(stopped.hint)[1]);
  });

  test("reading runs no command of a bean", async () => {
    const flags = ["--check", "tests=touch ~/ran", "--pin", "tool=cmd:touch ~/ran; echo 1", "--expect", "tool=1"];
    const { executor, id } = await claimed(flags);
    await executor.sh(`rm ~/ran; baton show ${id}; baton list; baton check; baton log ${id}; baton sentence ${id}`);
    expect(await executor.sh("ls ~")).not.toContain("ran");
  });
});
