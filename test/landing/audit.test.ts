// Everybody here has one git identity, so only the ledger and the commits can show whose work is whose.
import { describe, expect, test } from "bun:test";
import { commitFeature, MERGES, project } from "../kit/landing.ts";
import { beanPath, newBean } from "../kit/team.ts";
import { deliverUnchecked } from "./stories.ts";

const NAMES = [..."abcdefg"];

async function findingsOf(place, id) {
  const { findings, unchecked } = await place.json("audit", id);
  expect(unchecked).toEqual([]);
  return findings.map(({ kind, ref, path, suspect }) => [kind, ref ?? path, suspect]);
}

describe.concurrent("under one git identity", () => {
  test("executors on branches of their own raise no finding, however their work reaches the target", async () => {
    const { coordinator, clone } = await project();
    const other = beanPath(coordinator, await newBean(coordinator, "other"));
    await coordinator.sh("git add -A; git commit -qm Other; git push -q");
    await coordinator.sh(`git switch -qc develop; git push -qu origin develop develop:merged
      git commit -q --allow-empty -m Old; git push -q origin HEAD:old; git reset -q --hard HEAD^`);
    const ids = [];
    for (const name of NAMES) {
      ids.push(await newBean(coordinator, name, "-d", `Add ${name}.`));
      await coordinator.ok("assign", ids.at(-1), "--into", "develop", "--check", "tests=sh suite.sh");
    }
    const [forge, ...executors] = await Promise.all(["forge", ...NAMES].map((name) => clone(name)));
    const work = async (index) => {
      await executors[index].ok("claim", ids[index]);
      await commitFeature(executors[index], NAMES[index]);
      await executors[index].git("push", "-q");
    };
    const deliver = (index) => deliverUnchecked(executors[index], ids[index], NAMES[index]);
    await Promise.all([...[0, 1, 2, 3, 4].map(deliver), work(5)]);
    await forge.sh(`git push -q origin :merged :old; git switch -qc feature; git commit -q --allow-empty -m Mine
      git push -q origin feature; git switch -q --detach origin/develop`);

    const merge = (script, index, after = "") =>
      forge.sh(`git fetch -q; git switch -q --detach origin/develop; ${script(`bean/${ids[index]}`).replace("origin/main", "origin/develop")}
        git diff --cached --quiet || git commit -qm Squashed; git push -q origin HEAD:develop ${after}`);
    await coordinator.ok("land", ids[0]);
    await coordinator.ok("land", ids[1], "--strategy", "merge");
    await coordinator.ok("verify", ids[2]);
    await merge(MERGES.squash, 2, `:bean/${ids[2]}`);
    await merge(MERGES.merge, 3);
    await merge(MERGES.rebase, 4, `:bean/${ids[4]}`);
    await executors[5].sh("git fetch -q; git merge -q --no-edit origin/develop; git push -q");
    await work(6);
    await forge.sh("git push -q origin HEAD:main");
    for (const id of ids) expect([id, await findingsOf(coordinator, id)]).toEqual([id, []]);
    expect((await coordinator.json("status")).handoffs.filter(({ failure }) => failure)).toEqual([]);

    await executors[5].sh(`echo Mine. >> ${other}; git commit -qam Edit; git push -q --no-verify`);
    expect(await findingsOf(coordinator, ids[5])).toEqual([["edited-bean", other, true]]);
    await executors[5].sh("git revert --no-edit HEAD; git push -q");
    await executors[6].sh("git push -q --no-verify origin HEAD:refs/heads/stray");
    expect(await findingsOf(coordinator, ids[5])).toEqual([]);

    await executors[5].sh("git push -q --no-verify origin HEAD:develop");
    expect(await findingsOf(coordinator, ids[5])).toEqual([["push-outside-limits", "refs/heads/develop", true]]);
    expect(await findingsOf(coordinator, ids[6])).toEqual([["push-outside-limits", "refs/heads/stray", true]]);
  });
});
