import { assignInto, deliver, PROJECT_FILES } from "../kit/landing.ts";
import { BINARY } from "../kit/sandbox.ts";
import { commitFix, enrolledOwner, follow, newBean, prebuilt, team } from "../kit/team.ts";
import { planOf, TAP } from "../runs/story.ts";

const PAGING = `export function page(rows, number, size) {
  const start = (number - 1) * size;
  return rows.slice(start, start + size + 1);
}
`;
const LEXER = "let token = stream.peek();\n";

/** It is put together here, so that this file holds nothing that looks like a secret. */
export const SECRET = ["ghp", "a1B2".repeat(9)].join("_");
const NEW_LEXER = `let token = stream.pop();
const isKey = token.startsWith("${["-----BEGIN", "PRIVATE KEY-----"].join(" ")}");
const fixture = "${SECRET}";
export default token;
`;

/** An hour after the story's deadline has passed. */
export const MORNING = "2026-03-04T08:00:00Z";

const EPIC = {
  e1: ["Search the catalogue", "type: epic\nstatus: todo", "Shoppers &amp; staff search by caf&eacute; name."],
  s1: ["Index the titles", "status: completed\nparent: demo-e1\nblocking: [demo-s3]"],
  s2: ["Parse the query", "status: todo\nparent: demo-e1", "It needs the index of demo-s1."],
  s3: ["Rank the results", "status: todo\nparent: demo-e1\nblocked_by: [demo-s2]"],
  s4: ["Show the results", "status: todo\nparent: demo-e1\nblocked_by: [demo-s3, demo-s2]"],
  s5: ["Search by sound", "status: scrapped\nparent: demo-e1"],
};

/**
 * A project with one of everything that the board shows. `suffix` is added to each text that people write. `owner` is
 * Dana, on `main`; `cloud` is the coordinator, on `work`.
 */
export function busyProject(suffix = "") {
  const say = (text) => `${text}${suffix}`;
  return prebuilt(["busyProject", suffix], async () => {
    const crew = await team({ ...PROJECT_FILES, "failing.txt": "", "src/paging.js": PAGING, "src/lexer.js": LEXER });
    const { coordinator: lead } = crew;
    const owner = await enrolledOwner(crew);
    await lead.ok("key", "init", "--as", "cloud");
    await lead.sh("git fetch -q; git switch -q main; git pull -q");
    await follow(lead, await lead.ok("key", "enroll", "--as", "cloud"));
    await lead.git("switch", "-q", "work");
    const cloud = lead.with({ BATON_ACTOR_ID: "actor:agent:cloud" });
    const laptop = (await crew.clone("laptop")).with({ BATON_ACTOR_ID: "actor:agent:laptop" });
    const codex = (await crew.clone("codex")).with({ BATON_ACTOR_ID: "actor:agent:codex" });
    const relays = await handOver({ cloud, laptop }, say);
    const run = await stopRun(codex, say);
    const reviewed = await review({ codex, laptop }, say);
    await owner.sh("git pull -q; baton sync");
    for (const [id, [title, fields, body = ""]] of Object.entries(EPIC))
      owner.write(`beans/demo-${id}--a.md`, `---\ntitle: ${title}\n${fields}\n---\n\n${body}\n`);
    await newBean(
      owner,
      say("Document the retry limit"),
      "--tag",
      "docs",
      "-d",
      say("- [ ] Say what a **retry** costs"),
    );
    const later = { BATON_NOW: MORNING };
    const places = { owner: owner.with(later), cloud: cloud.with(later), laptop: laptop.with(later), codex };
    return { ...crew, ...places, ...relays, ...reviewed, run };
  });
}

async function handOver({ cloud, laptop }, say) {
  async function handed(title, check, ...flags) {
    const body = say("Seen on **staging**; see the [report](https://example.com/r/7).");
    const id = await newBean(cloud, say(title), "-t", "bug", "-d", body);
    await cloud.ok("assign", id, "--check", check, "--owner", "dana@example.com", ...flags);
    return id;
  }
  const closed = await handed("Page 2 repeats a row", "tests=cat paging.txt && grep -q exclusive paging.txt");
  const asking = await handed("Seed the build cache", "index=test -s cache.txt", "--limit", "Leave the exporter alone");
  const overdue = await handed("Rotate the staging certificates", "tls=test -s tls.txt", "--due", "1h");
  const escalated = await handed("Make the importer idempotent", "import=test -s imported.txt");
  const blocked = await handed("Mirror the fonts", "fonts=test -s fonts.txt");
  const landing = await assignInto(cloud, say("Export the orders"), { flags: ["--owner", "dana@example.com"] });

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
  await deliver(laptop, landing, "export");
  await laptop.ok("claim", blocked);
  await laptop.ok("report", blocked, "blocked", say("The mirror answers 403"));
  await laptop.ok("claim", asking);
  await laptop.ok("progress", asking, say("Read 671 entries from the catalogue"));
  await cloud.ok("note", asking, say(`Keep the index **sorted**, as in ${closed}`));
  const why = say("A pushed commit holds a 900 MB file");
  const { request } = await laptop.json("exception", "request", asking, "--allow", "force:work", "--why", why);
  return { request, ids: { closed, asking, overdue, escalated, blocked, landing } };
}

async function stopRun(codex, say) {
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
  return run;
}

/** The snapshot holds a secret, so only `codex` has the diff. */
async function review({ codex, laptop }, say) {
  await codex.git("switch", "-q", "main");
  codex.write("src/paging.js", `${PAGING.replace(" + 1)", ")")}${say("")}`);
  codex.write("src/lexer.js", NEW_LEXER);
  const captured = await codex.json("review", "capture", "--summary", say("Make the offset exclusive"));
  const revision = captured.revision.id;
  const write = async (place, ...words) =>
    JSON.parse(await place.ok("review", ...words, "--track", "agent:codex", "--revision", revision, "--json"));
  const { observationId } = await write(
    codex,
    "observation",
    "add",
    ...["--file", "src/paging.js", "--start-line", "3", "--title", say("The boundary moved")],
    ...["--body", say("Callers that pass `size` are unaffected."), "--body-content-type", "text/markdown"],
  );
  const { inputRequestId } = await write(
    codex,
    "input-request",
    "open",
    ...["--title", say("May saved links shift by one row?"), "--reason", "manual-decision-required"],
    ...["--mode", "operative", "--body", "Old links with ?token= stop working."],
  );
  await write(codex, "validation", "add", "--check-name", "browser", "--status", "passed", "--summary", "Tried page 2");
  await codex.ok("review", "validation", "run", "--track", "agent:codex", "--check-name", "unit", "--", "true");
  await codex.baton("sync");
  await laptop.ok("sync");
  await write(laptop, "observation", "add", "--title", "So are the exports", "--responds-to", observationId);
  await write(laptop, "assessment", "add", "--assessment", "accepted", "--observation", observationId);
  await laptop.ok("sync");
  return { revision, question: inputRequestId };
}

export async function serving(place, ...flags) {
  const child = Bun.spawn([BINARY, "board", "--port", "0", ...flags], {
    cwd: place.directory,
    env: place.env,
    stderr: "ignore",
  });
  const { value } = await child.stdout.getReader().read();
  return { url: Buffer.from(value).toString().trim(), [Symbol.dispose]: () => child.kill() };
}
