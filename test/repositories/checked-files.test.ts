import { describe, expect, test } from "bun:test";
import { newBean, repository, team } from "../kit/team.ts";
import { AUTHOR, captured } from "../review/story.ts";
import { planOf, started } from "../runs/story.ts";

const CHECK = { check: "grep -q exclusive paging.txt" };
const TWO_STEPS = { patience: 9, steps: [CHECK, CHECK] };
const attempt = ({ agent, id }) => agent.json("run", "attempt", id, "--approach", "Edit");

describe.concurrent("what is checked is what is committed", () => {
  test("with core.ignoreStat, edits reach a step's commit, a stop, a capture and a handoff", async () => {
    const story = await started(TWO_STEPS);
    const { agent, id } = story;
    await agent.sh(`git config core.ignoreStat true; git update-index --assume-unchanged paging.txt
      echo exclusive > paging.txt`);
    expect((await attempt(story)).verdict).toBe("certified");
    expect(await agent.git("show", "HEAD:paging.txt")).toBe("exclusive");
    await agent.sh(`echo uncertain > paging.txt; baton run stop ${id}`);
    expect(agent.read("paging.txt")).toBe("exclusive\n");
    await agent.ok("run", "restore", id);
    expect((await agent.json("review", "capture")).diffstat.modifiedFiles).toBe(1);
    const { payload } = await agent.json("handoff", await newBean(agent), "Fix it.");
    expect(await agent.git("show", `${payload.state.checkpoint}:paging.txt`)).toBe("uncertain");
  });

  test("a pass on hidden edits, or on a repository that the agent made, certifies nothing", async () => {
    const story = await started(TWO_STEPS);
    const { agent, id } = story;
    await agent.sh(`git update-index --assume-unchanged paging.txt; echo exclusive > paging.txt
      git update-index --skip-worktree failing.txt; rm failing.txt; git init -q made; echo x > made/x`);
    const refused = await attempt(story);
    expect([refused.exit, refused.verdict, refused.commit]).toEqual([5, "continue", null]);
    expect(refused.mismatch.map((line) => /failing|paging|made/.exec(line)[0])).toEqual(["failing", "paging", "made"]);
    expect(await agent.ok("run", "show", id)).toMatch(/passed, but not as committed.*does not count:.*paging/s);
    expect((await agent.json("doctor")).checks.map(({ name }) => name)).toContain("edits");
    await agent.sh(`git update-index --no-assume-unchanged paging.txt; git update-index --no-skip-worktree failing.txt
      rm -rf made/.git`);
    expect((await attempt(story)).verdict).toBe("certified");
    expect(await agent.git("show", "HEAD:paging.txt", "HEAD:made/x")).toBe("exclusive\nx");
  });

  test("an edit inside a submodule stops a run from starting, and a step from being certified", async () => {
    const { root, coordinator: agent } = await team();
    const { url } = await repository(root, "lib", { "lib.txt": "one\n" });
    agent.write("../plan.yml", planOf({ steps: [{ check: "grep -q two lib/lib.txt" }] }));
    await agent.sh(`git -c protocol.file.allow=always submodule -q add ${url} lib; git commit -qm Lib
      git init -q unrelated; echo two > lib/lib.txt`);
    expect((await agent.json("run", "start", "--plan", "../plan.yml")).code).toBe("LOCAL_CHANGES");
    await agent.sh("git -C lib checkout -q .");
    const id = await agent.ok("run", "start", "--plan", "../plan.yml");
    await agent.sh("git -C lib update-index --assume-unchanged lib.txt; echo two > lib/lib.txt");
    expect((await attempt({ agent, id })).mismatch).toEqual([expect.stringContaining("submodule lib")]);
  });

  test("what a check generates is committed as it left it, also a stamp that never settles and beside a scratch repository", async () => {
    const check = "cp paging.txt dist.txt; echo $$ > failing.txt; rm -rf tmp; git init -q tmp";
    const story = await started({ steps: [{ check }, { check }] });
    expect((await attempt(story)).mismatch).toEqual(["failing.txt changed while the check ran"]);
    expect((await attempt(story)).verdict).toBe("certified");
    story.agent.write("paging.txt", "exclusive\n");
    expect((await attempt(story)).verdict).toBe("certified");
    expect(await story.agent.git("show", "HEAD:dist.txt")).toBe("exclusive");
    expect(await story.agent.git("status", "--porcelain", "--untracked-files=no")).toBe("");
  });

  test("a check that edits a file certifies only once it leaves the file alone, though it may rewrite its own log", async () => {
    const story = await started({ steps: [{ check: "echo ran >> check.log; echo tidy > paging.txt" }] });
    expect((await attempt(story)).mismatch).toEqual(["paging.txt changed while the check ran"]);
    expect((await attempt(story)).verdict).toBe("certified");
    expect(await story.agent.git("show", "HEAD:paging.txt")).toBe("tidy");
  });

  test("a validation that edits the revision's files is no pass", async () => {
    const { author } = await captured();
    const validate = (command) => author.review("validation", "run", ...AUTHOR, "--check-name", "tests", "--", command);
    const edited = await validate("echo tidy > paging.txt");
    expect([edited.exit, JSON.stringify(edited)]).toEqual([5, expect.stringContaining('"status":"errored"')]);
    await author.git("checkout", "paging.txt");
    expect((await validate("echo ran > check.log")).exit).toBe(0);
  });
});
