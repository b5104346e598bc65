// Makes a fixture of what this version stores: `bun test/formats/make.ts NAME` fills test/fixtures/NAME. A release that
// adds to the stored formats adds a fixture. None is ever made again, since it stands for what users have.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeNextPush } from "../kit/network.ts";
import { PROJECT, removeSandboxes } from "../kit/sandbox.ts";
import { CHECK, commitFix, enrolledOwner, newBean, OWNER, team } from "../kit/team.ts";
import { planOf, TAP } from "../runs/story.ts";
import { opened, readings } from "./opened.ts";

const folder = join(PROJECT, "test/fixtures", process.argv[2]);
mkdirSync(join(PROJECT, "test/fixtures"), { recursive: true });
mkdirSync(folder);

const crew = await team({ "failing.txt": "", ".baton/config.yml": "assign:\n  due: 1h\n" });
const { coordinator: lead, remote } = crew;
const owner = await enrolledOwner(crew);
const { did: retired } = await owner.json("key", "init", "--as", "retired");
await owner.sh(`baton key enroll --as retired; baton identity delegate cloud --principal dana@example.com; git commit -qm Trust; git push -q
  baton key revoke ${retired} --keep-none; git commit -qm Revoke; git push -q`);

const cloud = lead.with({ BATON_ACTOR_ID: "actor:agent:cloud" });
const later = { BATON_NOW: "2026-03-04T07:00:00Z" };
const [closed, cancelled, offline] = [
  await newBean(cloud),
  await newBean(cloud, "Drop it", "-d", "Not needed."),
  await newBean(cloud, "On a train", "-d", "Offline."),
];
for (const id of [closed, cancelled, offline])
  await cloud.ok("assign", id, "--check", CHECK, "--pin", "names=file:failing.txt");
await cloud.with(later).ok("nudge", closed);
const laptop = (await crew.clone("laptop")).with({ BATON_ACTOR_ID: "actor:agent:laptop" });
await laptop.sh(`baton claim ${cancelled}; baton release ${cancelled} --why "Not mine"
  baton claim ${closed}; baton progress ${closed} "Found it"; baton report ${closed} blocked "No mirror"; baton ready ${closed} --unchecked "No database"`);
await cloud.json("verify", closed);
await cloud.sh(`baton cancel ${cancelled}; baton attempt ${closed} --cause "Nothing changed"; baton assign ${closed}`);
await laptop.ok("claim", closed);
await cloud.ok("note", closed, "Mind the last page", "--check", "more=test -s paging.txt");
for (const [allow, answer] of [
  ["force:work", "grant"],
  ["push:spare", "deny"],
]) {
  const { request } = await laptop.json("exception", "request", closed, "--allow", allow, "--why", "To tidy");
  await owner.ok("exception", answer, request, ...OWNER);
}
await commitFix(laptop);
await laptop.sh(`baton log ${closed}; baton push ${closed} work; baton ready ${closed} -m "The offset was inclusive"`);
await cloud.sh(`baton verify ${closed}; git pull -q`);

const plain = await newBean(
  cloud,
  "Speed up paging: “page 9”",
  "-t",
  "bug",
  "--tag",
  "backend",
  "--blocked-by",
  closed,
);
await cloud.sh(`baton create Old -s completed; baton archive; git add -A; git commit -qm Beans; git push -q; echo half > notes.txt
  baton handoff ${plain} "Find out why page 9 is slow." --push; baton form new task-brief --from ${closed} > ../brief.md
  BATON_FORMS_DIR=../forms baton form save task-brief ../brief.md --bean ${plain}; baton sync`);
const codex = (await crew.clone("codex")).with({ BATON_ACTOR_ID: "actor:agent:codex" });
const track = "--track agent:codex";
await codex.sh(`baton resume ${plain}; baton review capture --bean ${plain} --summary Notes
  baton review observation add ${track} --title "Half done" --file notes.txt --start-line 1
  baton review validation run ${track} --check-name tests -- true`);
const { inputRequestId, revisionId } = await codex.json(
  "review",
  "input-request",
  "open",
  "--track",
  "agent:codex",
  "--title",
  "Enough?",
  "--reason",
  "ambiguous-state",
);
await codex.sh(`baton review input-request respond ${inputRequestId} --outcome approved --as dana@example.com
  baton review assessment add --track human:dana --assessment accepted --as dana@example.com
  git add -A; git commit -qm Notes; git push -q; baton review association record ${track} --commit HEAD`);
const tied = await codex.json(
  "review",
  "association",
  "record",
  "--revision",
  revisionId,
  "--track",
  "agent:codex",
  "--branch",
  "spare",
  "--head",
  "HEAD",
);
await codex.sh(`baton review association withdraw ${tied.refAssociationId} --revision ${revisionId} ${track}`);

codex.write("../plan.yml", planOf({ steps: [{ check: "true" }, { check: TAP }] }));
const run = await codex.ok("run", "start", "--plan", "../plan.yml", "--bean", plain);
await codex.sh(`echo one > one.txt; baton run attempt ${run} --approach Move; echo a > failing.txt; baton run attempt ${run} --approach Port || :
  baton run risk ${run} "The router is not covered"; baton run stop ${run} --question "Keep it?" --option "Yes: it stays" --option "No: it goes"
  baton run decide ${run} --option 1 --as dana@example.com; baton run resume ${run} --restore; baton sync`);

// An epic with a target: one bean is sent back, passed on with a handoff, reviewed and landed, and `work` stops on the other.
const chief = (await crew.clone("chief")).with({ BATON_ACTOR_ID: "actor:agent:cloud" });
const epic = await newBean(chief, "Paging", "-t", "epic");
const [landed, asking] = [
  await newBean(chief, "Land it", "-d", "Fix it.", "--parent", epic),
  await newBean(chief, "Ask first", "-d", "Add a file.", "--parent", epic),
];
await chief.ok("assign", landed, "--into", "main", "--review", "--check", CHECK);
await chief.ok("assign", epic, "--each", "--into", "main", "--check", "tests=test -f asked.txt");
const [first, second] = [await crew.clone("first"), await crew.clone("second")];
await first.ok("claim", landed, "--as", "first");
await commitFix(first);
await first.ok("ready", landed, "--push");
await chief.ok("verify", landed, "--request-changes", "Say why");
await first.sh(
  `baton log ${landed}; git pull -q; echo why > why.txt; baton handoff ${landed} "Add the reason." --push`,
);
await second.sh(`baton resume ${landed} --claim --as second; baton log ${landed}; git add why.txt; git commit -qm Why`);
const submitted = (await second.json("ready", landed, "--push")).revision;
await chief.sh(`baton sync; baton review assessment add --revision ${submitted} --track human:dana --assessment accepted --as dana@example.com
  baton verify ${landed}; echo moved > moved.txt; git add moved.txt; git commit -qm Move moved.txt; git push -q
  baton verify ${landed}; baton land ${landed}`);
const asks = "printf 'Question: Which?\\nOption: A: one\\nOption: B: two\\n' > .baton-work/report.txt";
for (const attempts of ["1", "2"]) {
  const { stopped } = await chief.json("work", asking, "--attempts", attempts, "--executor", "robot", "--", asks);
  if (attempts === "1") await chief.ok("run", "decide", stopped[0].run, "--option", "1");
}

// A hosted executor's delivery, among more refs than a claim lists, and a line that waits in an inbox.
await remote.sh("for n in $(seq 120); do echo create refs/tags/build-$n main; done | git update-ref --stdin");
const hosted = await newBean(chief, "From a sandbox", "-d", "Add a file.");
await chief.ok(
  "assign",
  hosted,
  "--into",
  "main",
  "--review",
  "--executor",
  "sandbox",
  "--check",
  "tests=test -f hosted.txt",
);
await (await crew.clone("sandbox")).sh(`git switch -qc claude/task; baton claim ${hosted} --here --as sandbox
  touch hosted.txt; git add hosted.txt; git commit -qm Add; baton ready ${hosted}; git push -q origin HEAD`);
await chief.ok("sync");
const racing = await newBean(chief, "In a crowd", "-d", "Post a line.");
await chief.ok("assign", racing, "--into", "main", "--check", CHECK);
const third = await crew.clone("third");
await third.ok("claim", racing, "--as", "third");

await laptop.sh(`git pull -q; baton sync; baton claim ${offline} --offline; baton ready ${offline} --offline`);
await laptop.ok("bundle", "create", join(folder, "offline.bundle"), offline, "--offline");
await beforeNextPush(third, chief, `baton note ${racing} First --as cloud`);
await third.ok("progress", racing, "Second");
await remote.git("bundle", "create", "-q", join(folder, "remote.bundle"), "--all");
cpSync(join(owner.home, ".local/share/baton/keys"), join(folder, "keys"), { recursive: true });
const ids = { closed, cancelled, offline, plain, run, revision: revisionId, landed, asking, hosted, racing };
const expected = { ids, readings: await readings((await opened(folder)).place, ids) };
writeFileSync(join(folder, "expected.json"), `${JSON.stringify(expected, null, 1)}\n`);
removeSandboxes();
