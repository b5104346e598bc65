// Each workflow gets one story, or two with BATON_TEST_ALL=1. BATON_FUZZ_RUNS=N tries N/50, and BATON_FUZZ_SEED others.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { testsAll } from "../kit/depth.ts";
import { newBean, prebuilt, team } from "../kit/team.ts";
import { planOf } from "../runs/story.ts";
import { addPrivateFiles, DROP_ALL_RULES, leaksTo, privateFilesIn, RULES } from "./private-files.ts";

const STORIES = Math.ceil(Number(process.env.BATON_FUZZ_RUNS ?? (testsAll ? 100 : 50)) / 50);
const SEED = Bun.hash.crc32(process.env.BATON_FUZZ_SEED ?? "baton") | 0;

const ACTIONS = [
  DROP_ALL_RULES,
  "echo dist/ > .gitignore",
  "rm .gitignore",
  "rm app/.gitignore",
  "echo '!*' >> .gitignore",
  "echo '*' > .gitignore",
  "echo '*.txt' >> .gitignore",
  "mkdir -p app; echo '!*' > app/.gitignore",
  "rm .gitignore; ln -s paging.txt .gitignore",
  ": > .git/info/exclude",
  ": > ~/excludes",
  "git config --unset core.excludesFile",
  "git add -A",
  "git add -f -A",
  "git add -f -N .",
  "git add -f -A; git commit -qm Forced",
  "git add -A; git commit -qm All",
  "git commit -qam Tracked",
  "git commit -q --amend -m Amended",
  "git rm -rq --cached .",
  "git reset -q --soft HEAD^",
  "git stash -qu; git stash pop -q",
  "git config core.ignoreStat true",
  "mv app web",
  "mv data store",
  "mv *.env settings",
  "echo more >> paging.txt",
  "rm paging.txt",
  "echo new > new.txt",
  "mkdir -p data; echo new > data/new",
  "echo done > done",
];

/** Each workflow's commands. An agent acts after every one but the last. */
const WORKFLOWS = {
  "a handoff": ({ bean }) => [`resume ${bean}`, `handoff ${bean} "Fix it." --push`, `resume ${bean}`, "sync"],
  "a review": ({ bean }) => [`resume ${bean}`, "review capture", "review capture --staged", "sync"],
  "a run that starts here": () => [
    "run start --plan ../plan.yml --as codex > ../id",
    "run attempt $(cat ../id) --approach Try",
    "run stop $(cat ../id)",
    "run restore $(cat ../id)",
    "sync",
  ],
  "a run that is taken over": ({ run }) => [
    `run restore ${run}`,
    `run attempt ${run} --approach Try`,
    `run stop ${run}`,
    "sync",
  ],
};

function world() {
  return prebuilt("workToTakeOver", async () => {
    const crew = await team(RULES);
    const author = crew.coordinator;
    const bean = await newBean(author);
    const agent = await addPrivateFiles(await crew.clone());
    for (const place of [author, agent])
      place.write("../plan.yml", planOf({ steps: [{ check: "test -f done" }, { check: "false" }] }));
    await author.sh("git add -A; git commit -qm Bean; git push -q");
    const run = await author.ok("run", "start", "--plan", "../plan.yml", "--as", "codex");
    await author.sh(`echo '/data/' > .gitignore; baton run attempt ${run} --approach Begin || :
      git switch -q work; baton handoff ${bean} "Fix it." --push`);
    return { ...crew, agent, bean, run };
  });
}

/** The blob of every file in the working tree. */
async function contentsOf(place) {
  const list = "find . -path ./.git -prune -o -type f -print | git hash-object --no-filters --stdin-paths";
  return (await place.sh(list)).split("\n");
}

async function play(workflow, turns) {
  const story = await world();
  const { agent, remote } = story;
  for (const [index, command] of WORKFLOWS[workflow](story).entries()) {
    if (index > 0) await agent.run(["sh", "-c", turns[index - 1].join("\n")]);
    const [secrets, contents] = await Promise.all([privateFilesIn(agent), contentsOf(agent)]);
    const { code, stderr } = await agent.run(["sh", "-c", `baton ${command}`]);
    // Later commands may rightly refuse, but a story in which nothing began would show nothing.
    if (index === 0) expect([code, stderr]).toEqual([0, expect.any(String)]);
    expect(stderr).not.toMatch(/git [a-z-]+ failed in|a bug in/);
    expect((await privateFilesIn(agent)).split("\n")).toEqual(expect.arrayContaining(secrets.match(/.+/g) ?? []));
    const kept = [...(await contentsOf(agent)), await agent.git("rev-list", "--objects", "--all")].join("\n");
    expect([command, contents.filter((blob) => !kept.includes(blob))]).toEqual([command, []]);
  }
  expect(await leaksTo(remote)).toEqual([]);
}

test.concurrent.each(Object.keys(WORKFLOWS))(
  "whatever an agent does in %s, no file is lost, and no ignored one reaches the remote",
  async (workflow) => {
    const turn = fc.array(fc.constantFrom(...ACTIONS), { maxLength: 5, size: "max" });
    const turns = fc.array(turn, { minLength: 4, maxLength: 4 });
    const seed = SEED ^ Bun.hash.crc32(workflow);
    await fc.assert(
      fc.asyncProperty(turns, (each) => play(workflow, each)),
      { seed, numRuns: STORIES, unbiased: true, interruptAfterTimeLimit: STORIES * 60_000 },
    );
  },
  STORIES * 90_000,
);
