// The whole output of the everyday commands, so that a change of wording is seen in review.
import { describe, test } from "bun:test";
import { machine } from "../kit/sandbox.ts";
import { CHECK, commitFix, team } from "../kit/team.ts";
import { planOf, TAP } from "../runs/story.ts";
import { transcript } from "./transcript.ts";

const CREATE = 'baton create "Fix paging" -t bug -d "Page 2 repeats the last row of page 1."';

function beanId(output) {
  return /demo-\w{4}/.exec(output)[0];
}

describe("the output is as recorded:", () => {
  test("beans", async () => {
    const { run, expectSnapshot } = transcript("beans");
    const dana = machine();
    await dana.git("init", "-q");
    await run(dana, "baton list");
    await run(dana, "baton init");
    await run(dana, "baton list");
    const epic = beanId(await run(dana, 'baton create "Paging" -t epic'));
    const bug = beanId(await run(dana, `${CREATE} --parent ${epic} -p high --tag api`));
    const task = beanId(await run(dana, `baton create "Document paging" --blocked-by ${bug}`));
    await run(dana, "baton list");
    await run(dana, "baton list --ready");
    await run(dana, `baton show ${bug}`);
    await run(dana, `baton show ${task} --json`);
    await run(dana, `baton update ${bug} -s in-progress --body-append "The offset is inclusive."`);
    await run(dana, `baton update ${bug} -s completed`);
    await run(dana, "baton check");
    await run(dana, "baton archive");
    await run(dana, "baton prime");
    await expectSnapshot();
  });

  test("mistakes", async () => {
    const { run, expectSnapshot } = transcript("mistakes");
    const { coordinator, url } = await team();
    const id = beanId(await run(coordinator, CREATE));
    await run(coordinator, "baton lst");
    await run(coordinator, "baton list --redy");
    await run(coordinator, "baton update");
    await run(coordinator, "baton show nope");
    await run(coordinator, "baton show nope --json");
    await run(coordinator, `baton update ${id} -s done`);
    await run(coordinator, `baton update ${id} --parent ${id}`);
    await run(coordinator, `baton assign ${id}`);
    await run(coordinator, `baton claim ${id}`);
    await run(coordinator, `baton resume ${id}`);
    await run(coordinator, "baton review gate");
    await coordinator.sh(`mv ${url} ${url}.away`);
    // What git says of a missing remote depends on its version, and Baton indents it.
    await run(coordinator, `baton assign ${id} --check a=true 2>../err; s=$?; grep -v '^ ' ../err >&2; exit $s`);
    await expectSnapshot();
  });

  test("relay", async () => {
    const { run, expectSnapshot } = transcript("relay");
    const { coordinator, clone } = await team();
    const id = beanId(await run(coordinator, CREATE));
    const sentence = await run(coordinator, `baton assign ${id} --check '${CHECK}'`);
    await run(coordinator, "baton status");
    const [executor, rival] = [await clone(), await clone("rival")];
    await run(executor, `baton claim "${sentence}"`);
    await run(rival, `baton claim ${id}`);
    await run(executor, `baton progress ${id} "The offset is inclusive"`);
    await run(coordinator, `baton note ${id} "Keep the page size"`);
    await run(executor, "baton prime");
    await run(executor, `baton gate ${id}`);
    await run(executor, `baton log ${id}`);
    await run(executor, `baton gate ${id}`);
    await run(executor, `baton ready ${id}`);
    await commitFix(executor);
    await run(executor, `baton ready ${id}`);
    await executor.git("push", "-q");
    await run(executor, `baton ready ${id} -m "The offset was inclusive"`);
    await run(executor, `baton verify ${id}`);
    await run(coordinator, "baton status");
    await run(coordinator, `baton verify ${id}`);
    await coordinator.git("pull", "-q");
    await run(coordinator, `baton show ${id}`);
    await run(coordinator, "baton status");
    await expectSnapshot();
  });

  test("failed-verification", async () => {
    const { run, expectSnapshot } = transcript("failed-verification");
    const { coordinator, clone } = await team();
    const id = beanId(await run(coordinator, CREATE));
    await run(coordinator, `baton assign ${id} --check '${CHECK}'`);
    const executor = await clone();
    await run(executor, `baton claim ${id}`);
    await run(executor, `baton ready ${id} --unchecked "No database here"`);
    await run(coordinator, `baton verify ${id}`);
    await run(coordinator, "baton status");
    await run(coordinator, `baton attempt ${id} --cause "Nothing was changed"`);
    await run(coordinator, `baton assign ${id}`);
    await run(coordinator, `baton log ${id}`);
    await expectSnapshot();
  });

  test("handoff", async () => {
    const { run, expectSnapshot } = transcript("handoff");
    const { coordinator, clone } = await team();
    const id = beanId(await run(coordinator, CREATE));
    await coordinator.sh("git add -A; git commit -qm Bean; git push -q; echo half > paging.txt; echo idea > notes.txt");
    const path = await run(coordinator, `baton handoff ${id} "Fix the last page." --push`);
    await run(coordinator, `cat ${path}`);
    const next = await clone("next");
    await run(next, "baton handoff --list");
    await run(next, `baton resume ${id}`);
    await run(next, "git status --short");
    await expectSnapshot();
  });

  test("review", async () => {
    const { run, expectSnapshot } = transcript("review");
    const { coordinator } = await team();
    const [author, reviewer] = ["codex", "claude"].map((name) => `--track agent:${name} --as ${name}`);
    coordinator.write("paging.txt", "exclusive\n");
    await run(coordinator, "baton review capture --as codex");
    await run(coordinator, `baton review validation run ${author} --check-name tests -- grep exclusive paging.txt`);
    await run(coordinator, `baton review observation add ${reviewer} --title "No test" --file paging.txt`);
    await run(coordinator, "baton review gate");
    await run(coordinator, `baton review assessment add ${reviewer} --assessment accepted`);
    await run(coordinator, "baton review diff");
    await run(coordinator, "baton review revision list");
    await run(coordinator, "baton review gate");
    await expectSnapshot();
  });

  test("run", async () => {
    const { run, expectSnapshot } = transcript("run");
    const { coordinator } = await team({ "failing.txt": "" });
    coordinator.write("../plan.yml", planOf({ patience: 1, steps: [{ check: "true" }, { check: TAP }] }));
    const id = await run(coordinator, "baton run start --plan ../plan.yml --as codex");
    await run(coordinator, `baton run next ${id}`);
    coordinator.write("paging.txt", "exclusive\n");
    await run(coordinator, `baton run attempt ${id} --approach "Move the offset"`);
    coordinator.write("failing.txt", "last page\n");
    for (const approach of ["Round up", "Round down", "Count first"])
      await run(coordinator, `baton run attempt ${id} --approach "${approach}"`);
    await run(coordinator, "baton status");
    await run(coordinator, `baton run decide ${id} --option 1`);
    await run(coordinator, `baton run resume ${id} --restore --as codex`);
    await run(coordinator, "baton run list");
    await expectSnapshot();
  });
});
