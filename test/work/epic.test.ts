import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { commitFeature, INTO_MAIN, MERGES, project, protectMain, pushToMain } from "../kit/landing.ts";
import { beanPath, editBean, hook, newBean } from "../kit/team.ts";

const EACH = ["--each", ...INTO_MAIN];

function task(place, name, parent, ...flags) {
  return newBean(place, name, "-d", `Add ${name}.`, "--parent", parent, ...flags);
}

async function finish(place, id, name, script) {
  await commitFeature(place, name, script);
  await place.ok("ready", id, "--push");
}

async function shown(place, id) {
  return /^status +(.+)$/m.exec(await place.ok("show", id))[1];
}

test.concurrent("an epic is linted as a whole, published once, and taken in order", async () => {
  const { coordinator, remote, clone } = await project();
  const epic = await newBean(coordinator, "Epic", "-t", "epic");
  const feature = await newBean(coordinator, "Feature", "-t", "feature", "--parent", epic);
  const late = await task(coordinator, "late", epic, "--blocked-by", feature);
  const inner = await task(coordinator, "inner", feature);
  const first = await task(coordinator, "first", epic, "--blocking", feature);
  const urgent = await task(coordinator, "urgent", epic, "-p", "high");
  const draft = await task(coordinator, "draft", epic, "-s", "draft");
  const branches = () => remote.git("for-each-ref", "--format=%(refname:short)", "refs/heads/bean");
  expect((await coordinator.baton("assign", epic, "--each")).code).toBe(2);
  expect((await coordinator.json("note", epic, "Too early")).hint).toContain("edit the bean itself");

  await coordinator.ok("update", first, "--blocked-by", inner);
  expect((await coordinator.json("assign", epic, ...EACH)).cycle.toSorted().join()).toContain(inner);
  await coordinator.ok("update", first, "--remove-blocked-by", inner);
  const leaky = await newBean(coordinator, "Leaky", "-d", `Use ghp_${"a1B2c3".repeat(6)}.`, "--parent", epic);
  expect((await coordinator.json("assign", epic, ...EACH)).faults).toMatchObject([{ id: leaky }]);
  expect(await branches()).toBe("");
  await coordinator.ok("delete", leaky, "--force");

  editBean(coordinator, urgent, (text) => `${text}\n## Done when\n\n- [ ] own: \`true\`\n`);
  const leftOver = [epic, first].map((id) => [beanPath(coordinator, id), coordinator.read(beanPath(coordinator, id))]);
  await hook(remote, "post-receive", 'echo >> "$GIT_DIR/pushes"');
  const { beans, skipped, sentence } = await coordinator.json("assign", epic, ...EACH);
  expect(Object.fromEntries(beans.map(({ id, blockers }) => [id, blockers]))).toEqual({
    [first]: [],
    [inner]: [first],
    [late]: [inner],
    [urgent]: [],
  });
  expect(skipped).toMatchObject([{ id: draft, state: "draft" }]);
  expect(sentence).toBe(`Do the next bean under ${epic} into main of repo acme/demo.`);
  expect(remote.read("pushes")).toBe("\n");
  expect((await coordinator.json("status", urgent)).handoffs[0].items.map(({ name }) => name)).toEqual([
    "own",
    "tests",
  ]);

  // A run that was killed after its push leaves these files. The next also goes bean by bean where pushes are limited.
  for (const [path, text] of leftOver) coordinator.write(path, text);
  expect((await coordinator.json("assign", epic, ...EACH)).beans).toEqual([]);
  expect(readdirSync(coordinator.path("beans"))).toEqual([`${draft}--draft.md`]);
  await remote.git("config", "receive.advertiseAtomic", "false");
  const added = await task(coordinator, "added", feature);
  await coordinator.ok("cancel", late);
  expect((await coordinator.json("assign", epic, ...EACH)).beans).toMatchObject([{ id: added, blockers: [first] }]);
  const again = await coordinator.baton("assign", epic, ...EACH);
  expect(again.stderr).toContain(`${late} was cancelled, so it is skipped`);
  expect(again.stderr).not.toContain("not applied");

  // Other terms reach the assigned beans only by a note, which goes to the open ones at any depth.
  const { stderr } = await coordinator.baton("assign", epic, ...EACH, "--setup", "echo up", "--timeout", "7m");
  expect(stderr).toMatch(/not applied to 4 beans assigned before: --setup, --timeout;.*to change --timeout, assign/);
  const noted = await coordinator.sh(/`(baton note [^`]+)`/.exec(stderr)[1]);
  expect(noted.match(/demo-\w+(?=.*\[set-up echo up\]$)/gm)).toEqual([first, inner, urgent, added].sort());
  expect(await coordinator.ok("show", inner)).toMatch(/Amended by notes.*\n {2}set-up: echo up$/);
  expect(await coordinator.ok("show", late)).not.toContain("Amended");
  await remote.git("config", "receive.advertiseAtomic", "true");
  expect(await coordinator.ok("list")).toMatch(new RegExp(`${epic} +todo +epic`));
  expect(await shown(coordinator, feature)).toBe("todo");
  expect((await coordinator.baton("check")).code).toBe(0);

  // The rival takes the first choice while the executor is checking it out.
  const [executor, rival] = await Promise.all([clone(), clone("rival")]);
  const race = `rm "$0"; unset GIT_DIR; baton -C ${rival.directory} claim --next --as rival >/dev/null`;
  await hook(executor.at(executor.path(".git")), "post-checkout", race);
  const won = await executor.baton("claim", sentence);
  expect(won.stdout).toContain(`Claimed ${first}, and switched from main to`);
  expect(won.stderr.match(/No --as was given/g)).toHaveLength(1);
  expect(await executor.git("branch", "--list", `bean/${urgent}`)).toBe("");
  expect(await executor.json("claim", "--next")).toMatchObject({ id: first, already: true });
  const none = await coordinator.json("claim", "--next", epic);
  expect(none.exit).toBe(3);
  expect(none.held).toMatchObject([{ id: urgent, holder: "actor:agent:rival" }, { id: first }]);
  expect(none.blocked.map(({ id }) => id).sort()).toEqual([inner, added].sort());

  // A cancelled bean comes back from its branch with an edit, and still stands for its parent among blockers.
  await coordinator.ok("cancel", added);
  expect((await coordinator.baton("update", late, "--parent", late)).code).not.toBe(0);
  expect(readdirSync(coordinator.path("beans"))).toEqual([`${draft}--draft.md`]);
  await coordinator.ok("update", late, "-p", "high");
  expect((await coordinator.json("assign", late)).text).toContain("priority: high");
  expect((await coordinator.json("status", late)).handoffs[0].blockers.sort()).toEqual([inner, added].sort());
});

test.concurrent("the epic lands with its first bean, keeps the target's edits, and is completed with its last", async () => {
  const { coordinator, clone, published } = await project();
  const epic = await newBean(coordinator, "Epic", "-t", "epic");
  const feature = await newBean(coordinator, "Feature", "-t", "feature", "--parent", epic);
  const [one, two] = [await task(coordinator, "one", feature), await task(coordinator, "two", epic)];
  const dropped = await task(coordinator, "dropped", epic);
  const epicPath = beanPath(coordinator, epic);
  await coordinator.ok("assign", epic, ...EACH);
  const { stderr: waysOn } = await coordinator.baton("cancel", dropped);
  for (const way of [`assign ${dropped}`, `update ${dropped} -s scrapped`]) expect(waysOn).toContain(`baton ${way}`);
  const [first, second] = await Promise.all([clone("first"), clone("second")]);
  await Promise.all([first.ok("claim", one), second.ok("claim", two)]);
  await finish(first, one, "one");
  expect((await coordinator.json("audit", one)).findings).toEqual([]);
  await coordinator.ok("land", one);
  expect(await published(feature, "main")).toContain("status: completed");
  expect(await published(epic, "main")).toContain("status: todo");

  await second.sh(`echo Mine. >> ${epicPath}; git commit -qam 'Edit the epic'`);
  expect((await second.json("push", two, "HEAD")).code).toBe("OTHER_BEAN");
  await second.git("reset", "-q", "--hard", "HEAD~");
  await finish(second, two, "two");
  await pushToMain(first, `git config core.hooksPath /dev/null; echo Theirs. >> ${epicPath}; echo 2 > two.txt`);
  expect((await coordinator.json("land", two)).conflicts).toEqual(["two.txt"]);
  const merge = `baton log ${two} >/dev/null; git pull -q --no-rebase; git pull -q --no-rebase origin main >/dev/null || :`;
  expect(await second.sh(`${merge}; git diff --name-only --diff-filter=U`)).toBe("two.txt");
  await second.sh(`echo two > two.txt; echo 'grep -q two two.txt' > test/two; git commit -qam Merge`);
  await second.ok("ready", two, "--push");
  await coordinator.ok("verify", two);
  expect(await published(epic, `bean/${two}`)).toContain("status: todo");
  expect(await shown(coordinator, dropped)).toStartWith("todo");
  expect(await coordinator.ok("list", "--ready", "-q")).toBe(dropped);
  await coordinator.sh(
    `git pull -q; baton update ${dropped} -s scrapped; git add -A; git commit -qm Drop; git push -q`,
  );
  await coordinator.ok("land", two);
  expect(await published(epic, "main")).toMatch(/status: completed[\s\S]*Theirs\./);
  expect(await coordinator.sh("git pull -q; git status --porcelain")).toBe("");
  expect((await coordinator.json("assign", epic, ...EACH)).beans).toEqual([]);
  expect((await coordinator.json("note", epic, "Too late")).code).toBe("NOT_OPEN");
  await coordinator.ok("update", epic, "-s", "todo");
  expect(await shown(coordinator, epic)).toBe("todo");
});

test.concurrent("on a protected target the last verdict carries the completed epic, unless a draft keeps it open", async () => {
  const { coordinator, remote, clone, published } = await project();
  const epic = await newBean(coordinator, "Epic", "-t", "epic");
  const feature = await newBean(coordinator, "Feature", "-t", "feature", "--parent", epic);
  const [one, two] = [await task(coordinator, "one", feature), await task(coordinator, "two", feature)];
  const draft = await task(coordinator, "draft", epic, "-s", "draft");
  await coordinator.ok("assign", epic, ...EACH, "--verifier", "vera");
  await protectMain(remote);
  const [first, second, forge] = await Promise.all([clone("first"), clone("second"), clone("forge")]);
  await Promise.all([first.ok("claim", one), second.ok("claim", two)]);
  await Promise.all([finish(first, one, "one"), finish(second, two, "two")]);
  await first.ok("verify", "--check-only");
  await forge.ok("verify", one, "--as", "vera");
  await pushToMain(forge, MERGES.squash(`bean/${one}`));

  await forge.ok("verify", two, "--as", "vera");
  expect(await published(feature, `bean/${two}`)).toContain("status: completed");
  await forge.ok("verify", two, "--as", "vera", "--request-changes", "Look again");
  expect(await published(feature, `bean/${two}`)).toContain("status: todo");
  await second.sh(`git pull -q --no-rebase; baton log ${two}`);
  await second.ok("ready", two, "--push");
  await forge.ok("verify", two, "--as", "vera");
  expect((await forge.json("audit", two)).findings).toEqual([]);
  await pushToMain(forge, MERGES.squash(`bean/${two}`));
  expect(await published(feature, "main")).toContain("status: completed");
  expect(await published(epic, "main")).toContain("status: todo");

  await coordinator.sh("git pull -q; baton status");
  expect(await shown(coordinator, epic)).toBe("todo");
  await coordinator.ok("update", draft, "-s", "scrapped");
  expect(await coordinator.ok("list")).toMatch(new RegExp(`${epic} +completed`));
  await coordinator.ok("check", "--fix");
  expect(coordinator.read(beanPath(coordinator, epic))).toContain("status: completed");
});
