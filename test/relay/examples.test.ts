import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { machine, realStore, sandbox } from "../kit/sandbox.ts";
import { assigned, beanPath, commitFix, lines, newBean, repository } from "../kit/team.ts";

/** acme/demo on the branch `work`, with a real store where one is at hand and a small one elsewhere. */
async function demo(files) {
  const root = sandbox();
  const coordinator = machine(root, "coordinator");
  const store = realStore("hmans-beans");
  if (store) cpSync(store, coordinator.directory, { recursive: true });
  else await coordinator.sh("baton init; baton create 'An earlier bean'");
  const { url, head } = await repository(root, "demo", files, coordinator);
  await coordinator.sh("git switch -qc work; git push -qu origin work");
  const executor = machine(root, "executor");
  await executor.git("clone", "-q", url, ".");
  return { root, coordinator, executor, start: head };
}

test("the everyday relay takes the executor two commands, and changes no other bean", async () => {
  const { coordinator, executor, start } = await demo({
    "paging.txt": "inclusive\n",
    "test.sh": "test -f installed && grep -q exclusive paging.txt\n",
  });
  const id = await newBean(coordinator);
  const short = id.slice(-4);
  const handed = await coordinator.baton("assign", short, "--setup", "touch installed", "--check", "tests=sh test.sh");
  expect(handed.stdout).toBe(`Do bean ${id} on branch work of repo acme/demo.\n`);

  const bean = await executor.ok("claim", handed.stdout, "--full");
  expect(bean.match(/^## .*/gm)).toEqual(
    ["Brief", "Task", "Roles", "Report to", "Inputs", "Limits", "Fails if", "Done when", "Progress"].map(
      (title) => `## ${title}`,
    ),
  );
  expect(bean).toContain("- Push only to: `work`\n- Never force");
  expect(bean).toMatch(/## Progress\n\n_2026-03-04T05:06:07Z_ — Claimed by actor:agent:executor — [0-9a-f]{16}$/);
  await executor.sh("echo exclusive > paging.txt; git commit -qam 'Fix paging' && git push -q");
  await executor.ok("ready", short, "-m", "The offset was inclusive");
  expect((await executor.json("show", short)).tags).toEqual(["handoff", "ready-to-close"]);

  await coordinator.ok("verify", short);
  const closed = await coordinator.json("show", short);
  expect(closed).toMatchObject({ status: "completed", tags: ["handoff"] });
  expect(closed.body).toContain("- [x] tests: `sh test.sh`");
  expect(closed.body).toContain("> The offset was inclusive");
  expect(closed.body).not.toContain("\n\n\n");
  expect((await lines(coordinator, id)).map((line) => line.split(" ")[0])).toEqual([
    "assigned",
    "started",
    "done",
    "verified",
  ]);
  const changed = (await coordinator.git("diff", "--name-status", start, "origin/work")).split("\n");
  expect(changed).toEqual([expect.stringMatching(new RegExp(`^A\t.*${id}--`)), "M\tpaging.txt"]);
  expect(await coordinator.git("status", "--porcelain")).toBe("");
});

test("the hard relay reads its inputs from another repository and leaves its result there", async () => {
  const { root, coordinator, executor, start } = await demo({ "verify.sh": 'grep -q "2 entries" "$1/index.txt"\n' });
  const catalogue = await repository(root, "catalogue", { "entries.txt": "a\nb\n" });
  const id = await newBean(coordinator, "Seed the cache", "-d", "Build the index from the catalogue.");
  const sentence = await coordinator.with({ CATALOGUE: catalogue.url }).sh(`
    baton assign ${id} --as cloud --executor laptop --owner dana@example.com \
      --because "it cannot reach the package mirror" --checkout '~/src/demo' --not-checkout '~/src/demo-backup' \
      --pin "catalogue=git:$CATALOGUE#main" --fresh catalogue --pin checker=file:verify.sh \
      --push-to "$CATALOGUE#cache/*" --check-with "cache=$CATALOGUE#cache/main" --check 'index=sh verify.sh ../cache'`);

  const claim = await executor.json("claim", sentence);
  expect(claim.actor).toBe("actor:agent:laptop");
  expect(claim.inputs.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "base match",
    "catalogue match",
    "checker match",
  ]);
  expect(claim.line).toContain(`catalogue ${catalogue.head.slice(0, 7)}`);
  await executor.at(claim.inputs[1].copy).sh(`
    git switch -qc cache/main; echo "$(wc -l < entries.txt | tr -d ' ') entries" > index.txt
    git add -A; git commit -qm Seed; git push -q origin cache/main`);
  await executor.ok("ready", id);

  const verdict = await coordinator.json("verify", id, "--as", "cloud");
  expect(verdict).toMatchObject({ state: "closed", results: [{ name: "index", status: "passed" }] });
  expect(verdict.commits.map(({ name }) => name)).toEqual(["acme/demo", "cache"]);
  expect(await coordinator.git("diff", "--name-only", start, "origin/work")).toMatch(new RegExp(`^[^\n]*${id}--.*$`));
});

test("every command in a generated Brief runs as written", async () => {
  const { coordinator, executor, id } = await assigned([
    ...["--check", "tests=grep -q exclusive paging.txt", "--checkout", "~/src/demo"],
  ]);
  const brief = coordinator.read(beanPath(coordinator, id)).split("\n## Task")[0];
  const [start, ...rest] = [...brief.matchAll(/```sh\n([^`]*)```/g)].map(([, block]) => block);
  expect(rest.length).toBeGreaterThanOrEqual(3);
  await executor.at("..").sh(start);
  await commitFix(executor);
  // One block reports that the executor is blocked, which holds the gate until it is answered or taken back.
  for (const block of rest)
    await executor.sh(block.includes("baton report") ? `${block}baton report ${id} started Again` : block);
  expect((await coordinator.json("log", id)).state).toBe("ready-to-close");
  expect(brief).not.toMatch(/baton (verify|assign|note|cancel|exception grant)/);
});

test("with no remote, the local repository decides", async () => {
  const dana = machine();
  dana.write("paging.txt", "inclusive\n");
  await dana.sh("git init -q; git add -A; git commit -qm Start; git branch work; git switch -q work; baton init");
  const id = await newBean(dana);
  const sentence = await dana.ok("assign", id, "--check", "tests=grep -q exclusive paging.txt");
  expect(await dana.git("status", "--porcelain")).toBe("");
  await dana.sh("git switch -q main; git worktree add -q ../agent work");
  const agent = dana.at("../agent");
  await agent.ok("claim", sentence);
  expect((await dana.json("claim", id)).code).toBe("ALREADY_CLAIMED");
  await commitFix(agent);
  await agent.ok("ready", id);
  await dana.ok("verify", id);
  expect((await agent.json("show", id)).status).toBe("completed");
  expect(await agent.git("status", "--porcelain")).toBe("");
});
