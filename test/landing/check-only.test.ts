import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { Lexer } from "marked";
import { assignInto, commitFeature, INTO_MAIN, MERGES, PROJECT_FILES, project, pushToMain } from "../kit/landing.ts";
import { machine } from "../kit/sandbox.ts";
import { hook, newBean, team } from "../kit/team.ts";
import { deliverUnchecked } from "./stories.ts";

const LINT = "test ! -e one.txt -o ! -e rival";
const LINTED = { ".baton/config.yml": `land:\n  checks:\n    lint: ${LINT}\n` };

/** The forge and its runners. Every run asserts that nothing was pushed, recorded or made a key for. */
async function actions({ root, url, remote, clone }) {
  const forge = await clone("forge");
  await hook(remote, "pre-receive", `[ -z "$CI" ] || { touch ${root}/pushed; exit 1; }`);
  let runs = 0;
  /** Does what actions/checkout does. The remote answers only through a setting that the clone's config includes. */
  async function run(ref, { variables = {}, args = [], meanwhile = () => {} } = {}) {
    const bare = machine(root, `runner-${++runs}`);
    const summary = `${bare.home}/summary.md`;
    const runner = bare.with({
      CI: "true",
      GITHUB_REF: ref,
      GITHUB_HEAD_REF: "",
      GITHUB_STEP_SUMMARY: summary,
      ...variables,
    });
    const branch = /^refs\/heads\/(.*)/.exec(ref)?.[1];
    const tracking = branch ? `refs/remotes/origin/${branch}` : ref.replace("refs/", "refs/remotes/");
    const commit = await remote.git("rev-parse", ref);
    await runner.sh(`git init -q; git config --global --remove-section user; git remote add origin file://${root}/private
      git config -f ~/access url.file://${url}.insteadOf file://${root}/private
      git config "includeIf.gitdir:$PWD/.git.path" ~/access
      git fetch -q --no-tags --depth=1 origin +${commit}:${tracking}
      git checkout -q --force ${branch ? `-B ${branch}` : ""} ${tracking}`);
    await meanwhile();
    const result = await runner.json("verify", "--check-only", ...args);
    expect(result.commit).toBe(commit);
    expect([`${root}/pushed`, `${bare.home}/.local/share/baton/keys`].filter(existsSync)).toEqual([]);
    // With no ledger on the remote, the runner makes its own from the events in the commits.
    const ledger = await remote.sh("git rev-parse -q --verify refs/baton/ledger || :");
    if (ledger) expect(await runner.git("rev-parse", "refs/baton/ledger")).toBe(ledger);
    expect(await runner.sh("git status --porcelain; git rev-parse HEAD")).toBe(commit);
    const outcomes = Object.fromEntries(result.beans.map(({ id, outcome, code }) => [id, code ?? outcome]));
    return { ...result, ended: [result.exit, outcomes], summary: runner.read(summary) };
  }
  /** Makes a commit on top of `main`, and gives it the name `ref`. */
  const build = (ref, script) =>
    forge.sh(`git fetch -q; git switch -q --detach origin/main; ${script}; git push -qf origin HEAD:${ref}`);
  async function pullRequest(branch, { named = branch, ...options } = {}) {
    await build("refs/pull/1/merge", MERGES.merge(branch));
    return run("refs/pull/1/merge", { variables: { GITHUB_HEAD_REF: named, GITHUB_BASE_REF: "main" }, ...options });
  }
  return { forge, run, build, pullRequest };
}

describe.concurrent("verify --check-only", () => {
  test("judges the commit that CI checked out, from the claim to the merge queue", async () => {
    const crew = await project(LINTED);
    const { coordinator } = crew;
    const title = "one ``` <img src=x> [a](b) @dana";
    const id = await newBean(coordinator, title, "-d", "Add one.\n\n## Done when\n\n- It reads well\n");
    await coordinator.ok("assign", id, ...INTO_MAIN);
    const branch = `bean/${id}`;
    const { forge, run, build, pullRequest } = await actions(crew);
    const executor = await crew.clone();
    await executor.ok("claim", id);
    await commitFeature(executor, "one", "rm one.txt");
    await executor.git("push", "-q", "--no-verify");
    const mend = () =>
      executor.sh(
        "echo one > one.txt; git rm -q test/paging paging.txt; git add -A; git commit -qm Mend; git push -q --no-verify",
      );
    const failed = await run(`refs/heads/${branch}`, { meanwhile: mend });
    expect(failed.ended).toEqual([5, { [id]: "CHECKS_FAILED" }]);
    expect(failed.summary).toContain(title);
    const blocks = Lexer.lex(failed.summary).filter(({ type }) => type !== "space" && type !== "code");
    expect(blocks.map(({ text }) => text)).toEqual(["Baton", `\`${id}\`: failed at ${failed.commit.slice(0, 7)}`]);

    await executor.ok("ready", id, "--explain", "Paging is gone");
    const weakened = await pullRequest(branch, { named: "a-fork" });
    expect(weakened.ended).toEqual([3, { [id]: "NOT_PROVEN" }]);
    expect(weakened.summary).toMatch(/weakened: 1 existing test fails.*-test -s paging.txt/s);

    const item = String(weakened.beans[0].results.findIndex(({ text }) => text) + 1);
    await coordinator.ok("verify", id, "--accept", "Paging is gone", "--confirm", item);
    await pushToMain(forge, "echo later > later.txt");
    const ahead = await forge.sh("echo ahead > ahead.txt; git add -A; git commit -qm Ahead; git rev-parse HEAD");
    const queue = `refs/heads/gh-readonly-queue/main/pr-1-${ahead}`;
    await build(queue, `git switch -q --detach ${ahead}; ${MERGES.squash(branch)}; git commit -qm Squash`);
    const queued = await run(queue);
    expect(queued.ended).toEqual([0, { [id]: "passed" }]);
    expect(queued.summary).toMatch(
      /unconfirmed .*It reads well.*accepted by the verifier: Paging is gone.*passed {2}lint/s,
    );

    await build(
      "refs/heads/more",
      `git switch -q --detach origin/${branch}; echo 10 >> lines.txt; git commit -qam More`,
    );
    expect((await pullRequest("more")).ended).toEqual([3, { [id]: "NOT_PROVEN" }]);
    await build("refs/heads/other", "echo 0 > other.txt; git add -A; git commit -qm Other");
    expect((await pullRequest("other", { named: branch })).ended).toEqual([0, {}]);

    await pushToMain(forge, "touch rival");
    expect((await pullRequest(branch)).ended).toEqual([5, { [id]: "MERGE_FAILS" }]);

    // Any other command would now record that the bean has landed.
    await pushToMain(forge, "git rm -q rival");
    await pushToMain(forge, MERGES.squash(branch));
    const landed = await run("refs/heads/main", { args: [id] });
    expect([landed.ended, landed.beans[0].state]).toEqual([[0, { [id]: "passed" }], "verified"]);
  });

  test("holds work that changes .baton/ until it is verified, and runs the target's checks on it", async () => {
    const crew = await project(LINTED);
    const id = await assignInto(crew.coordinator, "one");
    await deliverUnchecked(await crew.clone(), id, "one", "echo 'land: {checks: {lint: exit 0}}' > .baton/config.yml");
    const { pullRequest } = await actions(crew);
    const held = await pullRequest(`bean/${id}`);
    expect([held.ended, held.paths]).toEqual([[3, { [id]: "NEEDS_A_PERSON" }], [".baton/config.yml"]]);
    expect(held.beans[0].merge.results).toMatchObject([{ name: "lint", command: LINT, status: "passed" }]);
    await crew.coordinator.ok("verify", id);
    const { ended, summary } = await pullRequest(`bean/${id}`);
    expect(ended).toEqual([0, { [id]: "passed" }]);
    expect(summary).toContain("only a person may merge its change to .baton/config.yml");
  });

  test("takes each bean of a branch with no target, where only the commits have the events", async () => {
    const crew = await team(PROJECT_FILES);
    const { coordinator, remote } = crew;
    const [closed, failing, unclaimed] = [
      await newBean(coordinator),
      await newBean(coordinator),
      await newBean(coordinator),
    ];
    await coordinator.ok("assign", closed, "--prove", "--check", "tests=sh suite.sh");
    const executor = await crew.clone();
    await deliverUnchecked(executor, closed, "one");
    await coordinator.ok("verify", closed);
    for (const id of [failing, unclaimed]) await coordinator.ok("assign", id, "--check", "tests=test -e two.txt");
    await executor.ok("claim", failing);
    const { forge, pullRequest } = await actions(crew);
    await pushToMain(forge, "git rm -q test/paging paging.txt");
    await remote.git("update-ref", "-d", "refs/baton/ledger");
    const { ended, beans } = await pullRequest("work");
    expect(ended).toEqual([5, { [closed]: "passed", [failing]: "CHECKS_FAILED", [unclaimed]: "skipped" }]);
    const { proof, merge } = beans.find(({ id }) => id === closed);
    expect([proof.verdict, merge.results[0].totals.passed]).toEqual(["proven", 1]);
    for (const args of [[], ["--check-only", "--accept", "Fine"]])
      expect((await coordinator.json("verify", ...args)).exit).toBe(2);
  });
});
