// A review as the three skills teach it, run line by line as they print it.
import { expect, test } from "bun:test";
import { splitShellWords } from "../../src/cli/completion/words.ts";
import { reading } from "../docs/reading.ts";
import { newBean, team } from "../kit/team.ts";

const BODY = "Page 2 repeats a row.\n\n## Done when\n\n- [ ] tests: `npm test`";

test("one review with one round of changes takes 12 commands and 15 flags at most, and fills the forms", async () => {
  const { coordinator, clone } = await team({ "src/paging.ts": "// line\n".repeat(20) });
  const id = await newBean(coordinator, "Fix paging", "-d", BODY);
  await coordinator.sh("git add -A; git commit -qm Bean; git push -q origin HEAD HEAD:main");
  // `setup`, which installs the skills, gives each agent this variable.
  const author = coordinator.with({ BATON_AGENT: "codex" });
  const reviewer = (await clone("reviewer")).with({ BATON_AGENT: "claude" });
  const names = { k3x9: id.slice(-4) };
  const skills = ["review-author", "reviewer", "author-response"].map((name) =>
    reading(`templates/skills/baton-${name}/SKILL.md`, names),
  );
  const [capturing, reviewing, answering] = skills;
  const typed = skills.flatMap(({ left }) => left).filter((line) => !line.startsWith("baton form "));
  const savedForm = async (skill, place) => place.read(await skill.run(place));

  author.write("paging.txt", "exclusive\n");
  author.write("src/paging.ts", "// moved\n".repeat(20));
  await capturing.run(author, 2);
  expect(await savedForm(capturing, author)).toMatch(/Tests Run.*tests: passed \(measured\).*Risks.*old boundary/s);

  expect(await reviewing.run(reviewer)).toMatch(
    /tests {2}passed.*\[measured].*\+\/\/ moved\n>> obs:\w{12} {2}Callers/s,
  );
  await reviewing.run(reviewer, 2);
  expect(await savedForm(reviewing, reviewer)).toMatch(/Verdict\W+fail\W+Blockers\W+An empty last page is fetched/);
  expect(await savedForm(reviewing, reviewer)).toMatch(/Verdict\W+pass\W+Evidence\W+tests: `npm test` passed/);

  const review = await answering.run(author);
  expect(review).toContain("Verdict: needs-changes by claude");
  names["9d41c07e"] = /obs:(\w{12}) {2}An empty last page/.exec(review)[1];
  author.write("src/paging.ts", "// mended\n");
  await answering.run(author, 2);

  expect(await reviewing.run(reviewer)).toMatch(/An empty last page.*Fixed: the loop stops.*\+\/\/ mended/s);
  await reviewing.run(reviewer);
  await answering.run(author, 2);
  const landed = await author.git("rev-parse", "HEAD");
  await author.sh(/`(baton update .*?)`/.exec(answering.text)[1].replaceAll("k3x9", id));
  expect(await author.sh(`git fetch -q; git grep -h ^status: origin/work -- '*${id}*'`)).toContain("completed");

  const advice = skills.map(({ text }) => /^.*--as NAME.*$/m.exec(text)[0]);
  expect(new Set(advice).size).toBe(1);
  expect(skills.flatMap(({ left }) => left)).toEqual([]);
  expect((await reviewer.json("review", "revision", "show", id)).commitRange.currentCommits).toMatchObject([
    { commitOid: landed },
  ]);
  expect((await author.json("log", id)).reviews.map(({ line }) => line)).toEqual(
    expect.arrayContaining(
      [/An empty last page .*paging.ts:14/, /needs-changes$/, /Review Verdict fail/, /accepted$/].map((line) =>
        expect.stringMatching(line),
      ),
    ),
  );
  const commands = typed.flatMap((line) => line.split(" && ")).filter((command) => command.startsWith("baton "));
  expect(commands.length).toBeLessThanOrEqual(12);
  expect(commands.flatMap(splitShellWords).filter((word) => word.startsWith("-")).length).toBeLessThanOrEqual(15);
});
