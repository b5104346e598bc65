// Work that a person merges on the forge, where `main` takes no push from Baton.
import { describe, expect, test } from "bun:test";
import {
  assignInto,
  commitFeature,
  INTO_MAIN,
  MERGES,
  project,
  protectMain,
  pushToMain,
  stateOfBean,
} from "../kit/landing.ts";
import { claimed, commitFix, hook, newBean, readied } from "../kit/team.ts";
import { deliverUnchecked, readyOnProtectedMain, UNCHECKED, verifiedOnProtectedMain } from "./stories.ts";

describe.concurrent.each(Object.entries(MERGES))("by %s", (name, merge) => {
  test("after verify, whoever fetches next closes it", async () => {
    const { coordinator, clone, forge, id, branch, published } = await verifiedOnProtectedMain();
    await pushToMain(forge, "touch other.txt");
    await pushToMain(forge, merge(branch));
    if (name !== "merge") await forge.git("push", "-q", "origin", `:${branch}`);
    // Neither the new clone nor the one that only pulls has heard of the merge from Baton.
    const reader = await clone("reader");
    await coordinator.sh("baton list; git pull -q");
    for (const place of [reader, coordinator]) {
      const next = await newBean(place, "next", "--blocked-by", id);
      expect(await place.ok("list")).toMatch(new RegExp(`${id} +completed`));
      expect(await place.ok("list", "--ready", "-q")).toBe(next);
      expect(await place.ok("prime")).not.toContain(id);
    }
    if (name === "squash") {
      const next = await newBean(coordinator, "after", "-d", "Go on.", "--blocked-by", id);
      expect((await coordinator.baton("assign", next, ...INTO_MAIN)).stderr).not.toContain("can be claimed once");
      await coordinator.ok("cancel", next);
    }
    expect((await reader.json("status", "--as", "reader")).handoffs).toEqual([]);
    expect(await coordinator.json("land", id)).toMatchObject({ state: "closed", already: true });
    expect(await published(id, "main")).toContain("status: completed");
  });

  test("before verify, it is proven and checked on the target, and the next landing corrects its file", async () => {
    const { coordinator, executor, remote, forge, id, branch, published } = await readyOnProtectedMain();
    await pushToMain(forge, merge(branch));
    if (name !== "merge") await forge.git("push", "-q", "origin", `:${branch}`);
    expect((await stateOfBean(coordinator, id)).turn.commands).toEqual([`baton verify ${id}`]);
    expect(await coordinator.json("verify", id)).toMatchObject({ state: "closed", proof: { fixed: ["one"] } });
    expect(await published(id, "main")).toContain("status: in-progress");
    if (name === "rebase") return;
    if (name === "merge") await hook(remote, "update", "exit 0");
    const next = await assignInto(coordinator, "two");
    await deliverUnchecked(executor, next, "two");
    await coordinator.ok(name === "merge" ? "land" : "verify", next);
    if (name === "squash") await pushToMain(forge, merge(`bean/${next}`));
    expect((await coordinator.json("status")).handoffs).toEqual([]);
    expect(await published(id, "main")).toContain("status: completed");
  });
});

test.concurrent("a cancelled bean keeps its epic open in status, until it is merged all the same", async () => {
  const { coordinator, clone } = await project();
  const epic = await newBean(coordinator, "Epic", "-t", "epic");
  const id = await newBean(coordinator, "one", "-d", "Add one.", "--parent", epic);
  await coordinator.ok("assign", epic, "--each", ...INTO_MAIN);
  const executor = await clone();
  await deliverUnchecked(executor, id, "one");
  await coordinator.sh(`baton verify ${id}; baton cancel ${id} --why Dropped`);
  expect((await coordinator.json("status")).cancelled).toEqual([{ id, title: "one", epic }]);
  expect(await coordinator.ok("status")).toMatch(new RegExp(`CANCELLED.*keeps ${epic} open.*baton assign ${id}`, "s"));

  await pushToMain(executor, MERGES.squash(`bean/${id}`));
  await coordinator.git("pull", "-q");
  expect(await coordinator.ok("list", "--ready")).not.toContain(id);
  expect(await coordinator.ok("list")).toMatch(new RegExp(`${id} +completed`));
  expect(await coordinator.json("status")).toMatchObject({ handoffs: [], cancelled: [] });
  await coordinator.ok("check", "--fix");
  expect(await coordinator.sh(`cat beans/${id}*`)).toContain("status: completed");
});

describe.concurrent("merged otherwise than it was verified", () => {
  test("it stays verified until it passes on the target", async () => {
    const { coordinator, forge, id, branch } = await verifiedOnProtectedMain();
    await pushToMain(forge, `${MERGES.squash(branch)}; echo ' one' > one.txt`);
    expect(await stateOfBean(coordinator, id)).toMatchObject({
      state: "verified",
      turn: { commands: [`baton verify ${id}`] },
    });
    expect((await coordinator.json("verify", id)).state).toBe("closed");
  });

  test("a failure there returns it, and it is assigned again on a new branch with its terms", async () => {
    const { coordinator, executor, forge, id, branch } = await verifiedOnProtectedMain();
    await pushToMain(forge, `${MERGES.squash(branch)}; rm one.txt`);
    expect(await coordinator.json("verify", id)).toMatchObject({ code: "CHECK_FAILED", state: "returned" });
    expect((await coordinator.json("audit", id)).findings).toEqual([]);
    await coordinator.git("pull", "-q");
    const again = await coordinator.json("assign", id);
    expect(again).toMatchObject({ branch: `${branch}-2`, contract: { into: "main", proof: "required" } });
    await executor.ok("claim", id);
    await commitFeature(executor, "one");
    expect((await executor.json("ready", id, "--push")).proof.verdict).toBe("proven");
  });
});

describe.concurrent("with no target", () => {
  test.each([
    ["verify", "closed"],
    ["release", "assigned"],
  ])("%s still ends a relay that was squashed onto a protected main", async (command, state) => {
    const { coordinator, executor, remote, clone, id } = await readied();
    await protectMain(remote);
    await pushToMain(await clone("forge"), `${MERGES.squash("work")}; git push -q origin :work`);
    const result = await (command === "verify"
      ? coordinator.json("verify", id)
      : executor.json("release", id, "--why", "Merged"));
    expect([result.state, (await stateOfBean(await clone("reader"), id)).state]).toEqual([state, state]);
  });

  test("verify names the commits after ready, and checks again if code is pushed while it runs", async () => {
    const pushOnce = `[ ! -e ~/armed ] || { rm ~/armed; cd ~/../executor/src/demo; echo broken > paging.txt; git commit -qam Late; git push -q; }`;
    const { coordinator, executor, id } = await claimed([
      "--check",
      `tests=grep -q exclusive paging.txt && { ${pushOnce}; }`,
    ]);
    await commitFix(executor);
    await executor.ok("ready", id, "--push", ...UNCHECKED);
    coordinator.write(`${coordinator.home}/armed`, "");
    const { code, stderr } = await coordinator.baton("verify", id);
    expect([code, stderr]).toEqual([5, expect.stringMatching(/came after `ready`.*\n.* Late/)]);
  });
});
