// The same commands, on equal repositories, give a release's exit codes and at least its JSON keys.
import { describe, expect, test } from "bun:test";
import { BINARY } from "../kit/sandbox.ts";
import { CHECK, commitFix, follow, team } from "../kit/team.ts";
import { lostFromAnswer, shapeOf } from "./compare.ts";
import { recorded } from "./recorded.ts";
import { releases, running } from "./releases.ts";

// A step is a machine and a command line, in which quotes keep words together. `fails` is for one that must not succeed.
const STORIES = {
  async store({ coordinator: place }, { does, fails }) {
    const epic = (await does(place, "create Paging -t epic -p high --tag backend -d 'All of it.'")).bean.id;
    const { id } = (await does(place, `new 'Fix paging' -t bug --parent ${epic} -d 'Page 2 repeats a row.'`)).bean;
    const other = (await does(place, `c 'Document it' --blocked-by ${id} --blocking ${epic}`)).bean.id;
    await fails(place, "create Wrong -s no-such");
    await does(place, "list");
    await does(place, "ls --ready --full");
    await does(place, `show ${id}`);
    await does(place, `show ${epic} ${other}`);
    await fails(place, "show none");
    await does(place, `update ${other} -s in-progress --tag docs --body-append 'Found it.'`);
    await fails(place, `update ${id} --title Late --if-match 0000`);
    await does(place, "roadmap");
    await does(place, "check");
    await does(place, `u ${other} -s completed`);
    await does(place, "archive");
    await does(place, `delete ${id} --force`);
    await fails(place, "rm none --force");
    place.write("beans/demo-lost--a.md", "---\ntitle: A\nstatus: todo\nparent: demo-none\n---\n");
    await fails(place, "check");
    await does(place, "check --fix");
    await does(place, `--directory ${place.home} init`);
    await fails(place, "no-such");
    await fails(place, "list --no-such");
    await does(place, "--version");
    await does(place, "help");
    await does(place, "list -h");
  },

  async relay({ coordinator, clone }, { does, fails }) {
    const [owner, executor] = [await clone("owner"), await clone()];
    await does(owner, "key init");
    await follow(owner, await owner.ok("key", "enroll"));
    await does(owner, "key list");
    await does(owner, "identity whoami");
    const { id } = (await does(coordinator, "create 'Fix paging' -d 'Page 2 repeats a row.'")).bean;
    await fails(coordinator, `log ${id}`);
    const { sentence } = await does(
      coordinator,
      `assign ${id} --check '${CHECK}' --pin config=file:.beans.yml --as cloud`,
    );
    await does(coordinator, `sentence ${id}`);
    await does(executor, `claim '${sentence}'`);
    await fails(await clone("late"), `claim ${id}`);
    await does(executor, `inputs ${id}`);
    await does(executor, `progress ${id} 'Found it'`);
    await does(executor, `report ${id} blocked 'No mirror'`);
    await does(coordinator, "status");
    await does(coordinator, `note ${id} 'Try again' --as cloud`);
    await fails(executor, `gate ${id}`);
    await does(executor, `gate ${id}`);
    const { request } = await does(executor, `exception request ${id} --allow force:work --why 'To tidy'`);
    await does(owner, `exception grant ${request} --as dana@example.com`);
    await does(executor, `wait ${id}`);
    await fails(executor, `ready ${id}`);
    await commitFix(executor);
    await fails(executor, `push ${id} HEAD:main`);
    await does(executor, `push ${id} work`);
    await does(executor, `ready ${id} -m 'The offset was inclusive'`);
    await fails(coordinator, `verify ${id} --as cloud --offline`);
    await does(coordinator, `verify ${id} --as cloud`);
    await does(coordinator, `audit ${id}`);
    const { events } = await does(coordinator, `log ${id}`);
    await does(coordinator, `event ${events[0].id}`);
    await does(coordinator, `show ${id}`);
  },

  async "setback and offline"({ root, coordinator, clone }, { does, fails }) {
    const { id } = (await does(coordinator, "create 'Fix paging' -d 'Page 2 repeats a row.'")).bean;
    await does(coordinator, `assign ${id} --check '${CHECK}'`);
    const executor = await clone();
    await does(executor, `fetch ${id}`);
    await does(executor, `claim ${id} --offline`);
    await does(executor, `ready ${id} --offline --unchecked 'No database'`);
    await does(executor, `bundle create ${root}/done.bundle --offline`);
    await fails(coordinator, "bundle apply paging.txt");
    await does(coordinator, `bundle apply ${root}/done.bundle`);
    await does(coordinator, "sync");
    await fails(coordinator, `verify ${id}`);
    await does(coordinator, `attempt ${id} --cause 'Nothing was changed'`);
    await does(coordinator, `assign ${id}`);
    await does(coordinator.with({ BATON_NOW: "2026-03-09T00:00:00Z" }), `nudge ${id}`);
    const next = await clone("next");
    await does(next, `claim ${id}`);
    await does(next, "hooks install");
    await does(next, "prime");
    await does(next, `release ${id} --why 'No time'`);
    await does(coordinator, `cancel ${id}`);
    await does(coordinator, "doctor");
  },

  async "handoff and form"({ coordinator: author, clone }, { does, fails }) {
    const { id } = (await does(author, "create 'Fix paging'")).bean;
    await author.sh("git add -A; git commit -qm Bean; git push -q; echo half > paging.txt");
    await fails(author, "handoff 'Fix the last page.'");
    await does(author, `handoff ${id} 'Fix the last page.' --accept 'No row repeats' --verify true --push`);
    await does(author, "handoff --list");
    const next = await clone("next");
    next.write("paging.txt", "mine\n");
    await fails(next, `resume ${id}`);
    await next.git("checkout", "-q", ".");
    await does(next, `resume ${id}`);

    const writer = author.with({ BATON_FORMS_DIR: "../forms" });
    writer.write("../form.md", "status: in_progress\nprogress: Half\ndecisions: None\nnext: The rest\n");
    await does(writer, "form new checkpoint");
    await does(writer, "form check checkpoint ../form.md");
    await fails(writer, "form check review-verdict ../form.md");
    await does(writer, `form save checkpoint ../form.md --session s1 --slug paging --bean ${id}`);
    await does(writer, "form list");
    await does(writer, "form show paging");
    await fails(writer, "form show none");
  },

  async review({ coordinator: place }, { does, fails }) {
    const codex = "--track agent:codex --as codex";
    await fails(place, "review revision show");
    place.write("paging.txt", "exclusive\n");
    const { id } = (await does(place, "review capture --summary Paging --as codex")).revision;
    await does(place, `review observation add ${codex} --title Moved --body Why --file paging.txt --start-line 1`);
    await does(place, "review observation list --include-body");
    await does(place, `review validation run ${codex} --check-name tests true`);
    await does(place, `review validation add ${codex} --check-name lint --status passed`);
    await does(place, "review validation list");
    const { inputRequestId } = await does(
      place,
      `review input-request open ${codex} --title Why --reason ambiguous-state`,
    );
    await does(place, "review input-request list");
    await fails(place, `review gate ${id}`);
    await does(place, `review input-request respond ${inputRequestId} --outcome approved`);
    await does(place, `review input-request show ${inputRequestId}`);
    await does(place, "review assessment add --track human:dana --assessment accepted --summary Good");
    await does(place, "review assessment show --include-summary");
    await does(place, `review gate ${id}`);
    await fails(place, `review validation run ${codex} --check-name types false`);
    await does(place, `review diff ${id}`);
    await does(place, `review checkout ${id} ../rebuilt`);
    await place.git("commit", "-qam", "Fix");
    const { commitAssociationId } = await does(place, `review association record ${codex} --commit HEAD`);
    await does(place, `review association list --revision ${id}`);
    await does(place, "review revision list");
    await does(place, `review revision show ${id} --include-body`);
    await does(place, `review association withdraw ${commitAssociationId} --revision ${id} ${codex}`);
    await does(place, "review history");
  },

  async run({ coordinator: agent }, { does, fails }) {
    const steps = ["one", "two"].map((name) => ({ id: name, title: `Write ${name}`, check: `test -e ${name}.txt` }));
    agent.write("../plan.yml", JSON.stringify({ title: "Tidy the parser", steps }));
    await fails(agent, "run start --plan paging.txt");
    const { run } = await does(agent, "run start --plan ../plan.yml --as codex");
    await does(agent, `run next ${run}`);
    agent.write("one.txt", "one\n");
    await does(agent, `run attempt ${run} --approach One --tokens 100`);
    agent.write("half.txt", "half\n");
    await fails(agent, `run attempt ${run} --approach Half`);
    await does(agent, `run risk ${run} 'The router is not covered'`);
    await does(agent, `run stop ${run} --question 'Keep it?' --option 'Yes: it stays' --option 'No: it goes'`);
    await fails(agent, `run resume ${run}`);
    await does(agent, `run deliver ${run}`);
    await does(agent, "status");
    await does(agent, `run decide ${run} --option 1 --as dana@example.com`);
    await does(agent, `run show ${run}`);
    await does(agent, `run resume ${run} --restore`);
    agent.write("two.txt", "two\n");
    await does(agent, `run attempt ${run} --approach Two`);
    await does(agent, "run list");
    await fails(agent, "run show none");
  },
};

async function answersOf(binary, story) {
  const answers = [];
  const step = (succeeds) => async (place, line) => {
    const words = line.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
    const document = await place.json(...words);
    expect(document.exit === 0, `${binary} ${line}\n${JSON.stringify(document)}`).toBe(succeeds);
    answers.push({ line, exit: document.exit, document });
    return document;
  };
  const { root, coordinator, clone } = await team();
  const crew = {
    root,
    coordinator: running(binary, coordinator),
    clone: async (name) => running(binary, await clone(name)),
  };
  await story(crew, { does: step(true), fails: step(false) });
  return answers;
}

for (const { version, binary } of await releases()) {
  describe.skipIf(!binary).concurrent(`the exit codes and JSON keys of ${version} are kept by`, () => {
    test.each(Object.keys(STORIES))("the %s commands", async (name) => {
      const story = STORIES[name];
      const released = await recorded({ version, name, question: `${story}${answersOf}${shapeOf}` }, async () =>
        (await answersOf(binary, story)).map(({ exit, document }) => ({ exit, document: shapeOf(document) })),
      );
      const current = await answersOf(BINARY, story);
      expect(released).toHaveLength(current.length);
      const lost = current.flatMap((answer, index) =>
        lostFromAnswer(released[index], answer).map((loss) => `baton ${answer.line}: ${loss}`),
      );
      expect(lost).toEqual([]);
    });
  });
}
