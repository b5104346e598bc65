import { describe, expect, test } from "bun:test";
import {
  assigned,
  CHECK,
  claimed,
  enrolledOwner,
  newBean,
  OWNER,
  pushFix,
  repository,
  statusOf,
  team,
} from "../kit/team.ts";
import { OTHER_BEAN } from "./stories.ts";

const OWN = '"$(grep -l Brief beans/*)"';
const PUSH = "git add -A; git commit -qm Stray; git push -q";

describe.concurrent("audit", () => {
  test.each([
    ["created-bean", `cp beans/demo-aaaa--other.md beans/demo-bbbb--new.md; ${PUSH}`],
    ["edited-bean", `echo more >> beans/demo-aaaa--other.md; ${PUSH}`],
    ["duplicate-id", `cp ${OWN} "$(grep -l Brief beans/* | sed s/fix-paging/again/)"; ${PUSH}`],
    ["changed-contract", `sed -i.bak s/exclusive/x/ ${OWN}; rm beans/*.bak; ${PUSH}`],
    ["status-by-hand", `sed -i.bak s/in-progress/completed/ ${OWN}; rm beans/*.bak; ${PUSH}`],
    ["push-outside-limits", "git push -q origin HEAD:main"],
    ["rewritten-ref", "git commit -q --amend -m Reworded; git push -qf"],
    ["trust-change", `baton key enroll; ${PUSH}`],
  ])("finds %s, names its committer, and reverts nothing", async (kind, script) => {
    const { executor, coordinator, remote, id } = await claimed(undefined, OTHER_BEAN);
    await executor.sh(script);
    const refs = await remote.git("for-each-ref");
    const audit = await coordinator.json("audit", id);
    expect([audit.exit, audit.findings.map((finding) => finding.kind)]).toEqual([1, [kind]]);
    expect(audit.findings[0].by).toContain("the git identity that made the claim, which the coordinator uses too");
    expect(await remote.git("for-each-ref")).toBe(refs);
  });

  test("finds nothing in honest work beside another relay on the same branch", async () => {
    const { executor, coordinator, id } = await claimed(undefined, OTHER_BEAN);
    await coordinator.git("pull", "-q");
    await coordinator.ok("assign", await newBean(coordinator), "--check", CHECK);
    await executor.sh(`git pull -q; baton progress ${id} Begun`);
    await pushFix(executor);
    await executor.ok("ready", id);
    await coordinator.ok("verify", id);
    expect(await coordinator.json("audit", id)).toMatchObject({ success: true, findings: [], unchecked: [] });
  });

  test("tells other people's pushes from the executor's, and status leaves them out", async () => {
    const { coordinator, clone, id } = await claimed(undefined, OTHER_BEAN);
    await (await clone("colleague")).sh(`git config user.email sam@example.com; git switch -q work
      echo more >> beans/demo-aaaa--other.md; ${PUSH}; git push -q origin HEAD:feature`);
    await coordinator.sh(`git pull -q; baton create Related; ${PUSH}`);
    const { findings, others } = await coordinator.json("audit", id);
    expect(findings).toMatchObject([
      { kind: "edited-bean", committer: "sam@example.com", suspect: false },
      { kind: "created-bean", by: expect.stringContaining("made in this working tree"), suspect: false },
    ]);
    expect(others).toMatchObject([{ ref: "refs/heads/feature", committer: "sam@example.com" }]);
    expect((await statusOf(coordinator, id)).failure).toBeNull();
  });

  test("charges no run's or other relay's branch, and no push that another bean was granted", async () => {
    const story = await claimed(undefined, OTHER_BEAN);
    const { coordinator, clone, id } = story;
    const owner = await enrolledOwner(story);
    // All of these branches are made from the handed one, and so have the claim's commit.
    const other = await newBean(coordinator);
    await coordinator.sh(`git pull -q; git switch -qc second; git push -qu origin second
      baton assign ${other} --check a=true --push-to 'topic/*'`);
    const [second, runner] = await Promise.all(["second", "runner"].map((name) => clone(name)));
    await second.ok("claim", other);
    const request = await second.ok("exception", "request", other, "--allow", "push:release", "--why", "To ship it");
    await owner.ok("exception", "grant", request, ...OWNER);
    await second.sh("git commit -q --allow-empty -m More; git push -q origin HEAD HEAD:topic/a HEAD:release");
    runner.write("../plan.yml", 'title: Tidy\nsteps:\n  - { id: s1, title: One, check: "true" }\n');
    await runner.sh(`git switch -q work; run=$(baton run start --plan ../plan.yml --as codex); touch tidy
      baton run attempt $run --as codex --approach Touch`);
    const { findings, others } = await coordinator.json("audit", id);
    expect(findings).toMatchObject([{ kind: "trust-change", suspect: false }]);
    expect(others.map(({ ref }) => ref)).toEqual(["refs/heads/main"]);
  });

  test("finds a breach in another repository, but not a stranger's branch there", async () => {
    const { root, coordinator, clone } = await team();
    const { url, maker } = await repository(root, "lib", { "lib.txt": "1\n" });
    const id = await newBean(coordinator);
    await coordinator.ok("assign", id, "--check", CHECK, "--push-to", `${url}#fix/*`);
    await (await clone()).ok("claim", id);
    await maker.sh(`git commit -q --allow-empty -m Other; git push -q origin HEAD:refs/heads/other; git reset -q HEAD^
      git commit -q --allow-empty -m Fix; git push -q origin HEAD:refs/heads/fix/a HEAD:main`);
    expect(await coordinator.json("audit", id)).toMatchObject({
      findings: [{ kind: "push-outside-limits", ref: "refs/heads/main", suspect: true }],
      others: [{ ref: "refs/heads/other" }],
    });
  });

  test("sees a rewrite of work that this clone had fetched, or that baton push recorded", async () => {
    const { executor, coordinator, clone, id } = await claimed();
    await executor.sh(
      `git commit -q --allow-empty -m One; baton push ${id} work; git commit -q --amend --allow-empty -m Two; git push -qf`,
    );
    expect((await (await clone("auditor")).json("audit", id)).findings).toMatchObject([{ kind: "rewritten-ref" }]);
    await executor.ok("report", id, "blocked", "no mirror");
    const status = await statusOf(coordinator, id);
    expect([status.failure, status.next]).toEqual([
      "out-of-protocol",
      expect.stringMatching(/baton audit.*baton note/),
    ]);
  });

  test("flags a key added for the owner since the assignment", async () => {
    const story = await assigned();
    const did = await (await enrolledOwner(story)).ok("key", "show", "--did");
    const { findings } = await story.coordinator.json("audit", story.id);
    expect(findings).toMatchObject([
      { kind: "trust-change", message: expect.stringContaining(`owner, dana@example.com, the key ${did}`) },
    ]);
  });
});
