import { commitFix, enrolledOwner, follow, newBean, team } from "../kit/team.ts";
import { planOf, TAP } from "../runs/story.ts";

const PAGING = `export function page(rows, number, size) {
  const start = (number - 1) * size;
  return rows.slice(start, start + size + 1);
}
`;

/** A project with one of everything that the board shows. Each text that people write goes through `say`. */
export async function busyProject(say = (text) => text) {
  const crew = await team({ "failing.txt": "", "src/paging.js": PAGING });
  const { coordinator: lead } = crew;
  const owner = await enrolledOwner(crew);
  await lead.ok("key", "init", "--as", "cloud");
  await lead.sh("git fetch -q; git switch -q main; git pull -q");
  await follow(lead, await lead.ok("key", "enroll", "--as", "cloud"));
  await lead.git("switch", "-q", "work");
  const cloud = lead.with({ BATON_ACTOR_ID: "actor:agent:cloud" });
  async function handed(title, check, ...flags) {
    const id = await newBean(
      cloud,
      say(title),
      "-t",
      "bug",
      "-d",
      say("Seen on **staging**; see the [report](https://example.com/r/7)."),
    );
    await cloud.ok("assign", id, "--check", check, "--owner", "dana@example.com", ...flags);
    return id;
  }
  const closed = await handed("Page 2 repeats a row", "tests=cat paging.txt && grep -q exclusive paging.txt");
  const asking = await handed("Seed the build cache", "index=test -s cache.txt", "--limit", "Leave the exporter alone");
  const overdue = await handed("Rotate the staging certificates", "tls=test -s tls.txt", "--due", "1h");
  const escalated = await handed("Make the importer idempotent", "import=test -s imported.txt");

  const laptop = (await crew.clone("laptop")).with({ BATON_ACTOR_ID: "actor:agent:laptop" });
  await laptop.ok("claim", closed);
  await commitFix(laptop);
  await laptop.git("push", "-q");
  await laptop.ok("ready", closed, "-m", say("The offset was inclusive"));
  await cloud.ok("verify", closed);
  for (const again of [true, false]) {
    await laptop.sh(`baton claim ${escalated}; baton ready ${escalated} --unchecked "needs the database"`);
    await cloud.json("verify", escalated);
    if (again) await cloud.ok("assign", escalated);
  }
  await laptop.ok("claim", asking);
  await laptop.ok("progress", asking, say("Read 671 entries from the catalogue"));
  await cloud.ok("note", asking, say("Keep the index sorted"));
  const { request } = await laptop.json(
    "exception",
    "request",
    asking,
    "--allow",
    "force:work",
    "--why",
    say("A pushed commit holds a 900 MB file"),
  );

  const codex = (await crew.clone("codex")).with({ BATON_ACTOR_ID: "actor:agent:codex" });
  const steps = [
    { title: say("Move the token parser"), check: "true" },
    { title: say("Port the callers"), check: TAP },
  ];
  codex.write("../plan.yml", planOf({ title: say("Extract the auth module"), steps }));
  const run = await codex.ok("run", "start", "--plan", "../plan.yml");
  await codex.sh(`echo moved > token.txt; baton run attempt ${run} --approach "Move it whole"`);
  for (const count of [9, 11, 9]) {
    codex.write("failing.txt", Array.from({ length: count }, (_, index) => `${say(`case ${index}`)}\n`).join(""));
    await codex.json("run", "attempt", run, "--approach", say("Pass the matcher through"));
  }
  const options = ["--option", say("Yes: six callers change"), "--option", "No: two jobs break"];
  await codex.ok("run", "stop", run, "--question", say("Keep the lowercase header name?"), ...options);

  await codex.git("switch", "-q", "main");
  codex.write("src/paging.js", `${PAGING.replace(" + 1)", ")")}${say("")}`);
  const track = ["--track", "agent:codex"];
  await codex.ok("review", "capture", "--summary", say("Make the offset exclusive"));
  const anchor = ["--file", "src/paging.js", "--start-line", "3"];
  await codex.ok(
    "review",
    "observation",
    "add",
    ...track,
    ...anchor,
    "--title",
    say("The boundary moved"),
    "--body",
    say("Callers that pass a size are unaffected."),
  );
  await codex.ok(
    "review",
    "input-request",
    "open",
    ...track,
    "--title",
    say("May saved links shift by one row?"),
    "--reason",
    "manual-decision-required",
    "--mode",
    "operative",
  );
  await codex.ok("sync");
  await cloud.git("pull", "-q");
  await newBean(cloud, say("Document the retry limit"), "--tag", "docs", "-d", say("- [ ] Say what a **retry** costs"));
  const viewer = cloud.with({ BATON_NOW: "2026-03-04T08:00:00Z" });
  return { ...crew, viewer, owner, laptop, request, run, ids: { closed, asking, overdue, escalated } };
}
