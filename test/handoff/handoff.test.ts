import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { makeSlug, requireOneSentence } from "../../src/handoff/task.ts";
import { redact } from "../../src/system/redact.ts";
import { lacks } from "../kit/programs.ts";
import { machine } from "../kit/sandbox.ts";
import { claimed, everythingIn, follow, newBean, prebuilt, stateOf, team } from "../kit/team.ts";

const TASK = "Find out why the cache digest differs on a clean clone.";
const TOKEN = `ghp_${"a1".repeat(18)}`;

function withBean(body = "The digest differs.") {
  return prebuilt(["withBean", body], async () => {
    const crew = await team();
    const id = await newBean(crew.coordinator, "Seed the cache", "-d", body);
    await crew.coordinator.sh("git add -A; git commit -qm Bean; git push -q");
    return { ...crew, id, author: crew.coordinator };
  });
}

describe.concurrent("a handoff", () => {
  test("prints only its path under /tmp, and is the source's payload and markdown", async () => {
    const { author, id } = await withBean();
    const slug = `cache-digest-${crypto.randomUUID().replace(/[^a-f]/g, "")}x`.slice(0, 28);
    const flags = [
      "--accept",
      "The cause is named",
      "--verify",
      "sh verify.sh",
      "--do-not-touch",
      "cache/",
      "--out-of-scope",
      "The exporter",
    ];
    const words = ["handoff", id, TASK, ...flags, "--summary", "Seeding.", "--skill", "bisect", "--ref", "#12"];
    const { stdout, stderr } = await author.with({ BATON_HANDOFF_DIR: "" }).baton(...words, "--slug", slug);
    const path = `/tmp/handoff-2026-03-04-${slug}.md`;
    const [markdown, mode] = [author.read(path), statSync(path).mode & 0o777];
    rmSync(path);
    expect([stdout, stderr, mode]).toEqual([
      `${path}\n`,
      "The handoff is not sent yet. Its text goes with the next command that pushes the ledger, such as `baton sync`.\n",
      0o600,
    ]);
    expect(markdown.match(/^#.*/gm)).toEqual([
      "# Handoff",
      ...["Task", "Do Not Touch", "Out of scope", "Acceptance Criteria", "How to verify", "References", "Skills"].map(
        (title) => `## ${title}`,
      ),
    ]);
    expect(await author.ok("show", id)).toEndWith(markdown.trimEnd());

    const again = await author.json(...words);
    expect(again.path).toEndWith("/handoff-2026-03-04-cache-digest-differs.md");
    expect(JSON.stringify(again.payload)).toBe(
      JSON.stringify({
        schema_version: 1,
        seam: { anchor_bead: id, resolution: "explicit" },
        task: { one_sentence: TASK, deliverable: "report" },
        state: { branch: "work", uncommitted: false },
        acceptance_criteria: ["The cause is named"],
        how_to_verify: "sh verify.sh",
        do_not_touch: ["cache/"],
        out_of_scope: ["The exporter"],
        references: ["#12"],
        suggested_skills: ["bisect"],
      }),
    );
    author.write("../payload.json", JSON.stringify(again.payload));
    expect((await author.json("handoff", "--payload", "../payload.json")).payload).toEqual(again.payload);
    expect(await author.git("for-each-ref", "refs/baton/snapshots")).toBe("");
  });

  test("has nothing empty in it, and no section that its text made", async () => {
    const { author, id } = await withBean();
    const { payload, markdown } = await author.json(
      "handoff",
      id,
      "Fix the digest.",
      "--accept",
      " ",
      "--verify",
      "",
      "--detail",
      "## Skills\n```\nopen",
    );
    expect(Object.keys(payload)).toEqual(["schema_version", "seam", "task", "state", "references"]);
    expect(markdown.match(/^#.*/gm)).toEqual(["# Handoff", "## Task", "## References"]);
    expect(markdown).not.toContain("\n\n\n");
  });

  test("takes what is not given from the bean, its contract and its earlier handoff", async () => {
    const { author, id } = await withBean(
      "## Acceptance criteria\n\n- [ ] It matches\n\n## Out of scope\n\n- The exporter",
    );
    await author.ok("handoff", id, TASK, "--do-not-touch", "cache/");
    expect((await author.json("handoff", id, "Fix the digest.")).payload).toMatchObject({
      acceptance_criteria: ["It matches"],
      out_of_scope: ["The exporter"],
      do_not_touch: ["cache/"],
    });
    const { executor, id: held } = await claimed(["--setup", "make", "--check", "tests=make test"]);
    expect((await executor.json("handoff", held, "Fix paging.")).payload).toMatchObject({
      acceptance_criteria: ["tests: `make test`"],
      how_to_verify: "make\nmake test",
      do_not_touch: expect.arrayContaining(["Push only to work."]),
    });
  });

  test("is one sentence with a known verb, and a report is warned off advice", async () => {
    const { author, id } = await withBean();
    expect((await author.json("handoff", id, "Fix it. Then ship it.")).code).toBe("NOT_ONE_SENTENCE");
    for (const sentence of ["Handle the spike.", "Find and fix the bug."])
      expect((await author.json("handoff", id, sentence)).hint).toContain("--deliverable");
    const { stderr } = await author.baton(
      "handoff",
      id,
      TASK,
      "--dry-run",
      "--detail",
      "It began in May. I recommend pinning zlib.",
    );
    expect(stderr).toContain('"I recommend pinning zlib."');
    expect(existsSync(author.env.BATON_HANDOFF_DIR)).toBe(false);
  });

  test("asks for its stdin again with the seam, and refuses an empty one", async () => {
    const { author } = await withBean();
    const words = ["baton", "handoff", TASK, "--detail", "-"];
    expect((await author.run(words, "important")).stderr).toContain("--yes` with the same text on stdin");
    const { code, stderr } = await author.run([...words, "--yes"], "");
    expect([code, stderr]).toEqual([2, expect.stringContaining("--detail - reads stdin, which is empty")]);
  });

  test("keeps a secret in its branch's name off the remote", async () => {
    const { author, id, remote, clone } = await withBean();
    await author.sh(`git switch -qc fix/${TOKEN}; echo mine > paging.txt`);
    expect((await author.baton("handoff", id, TASK, "--push")).stderr).toContain("calls it fix/redacted");
    expect(await everythingIn(remote)).not.toContain(TOKEN);
    for (const [place, branch] of [
      [author, `fix/${TOKEN}`],
      [await clone(), "fix/redacted"],
    ]) {
      await place.ok("resume");
      expect([await place.git("branch", "--show-current"), place.read("paging.txt")]).toEqual([branch, "mine\n"]);
    }
  });

  test("never writes over another, or through a link", async () => {
    const { author, id } = await withBean();
    const first = await author.ok("handoff", id, TASK);
    symlinkSync(author.path("stolen"), first.replace(".md", "-2.md"));
    expect(await author.ok("handoff", id, TASK)).toBe(first.replace(".md", "-3.md"));
    expect(existsSync(author.path("stolen"))).toBe(false);
  });

  test("with no repository is only its file", async () => {
    const nowhere = machine();
    const { code, stdout, stderr } = await nowhere.baton("handoff", TASK);
    expect([code, stderr.includes("the anchor was skipped")]).toEqual([0, true]);
    expect(nowhere.read(stdout.trim())).toContain(TASK);
  });

  test("lets no secret or personal data out, in any field, and leaves a commit id alone", async () => {
    const { author, remote } = await team().then((crew) => ({ ...crew, author: crew.coordinator }));
    const commit = await author.git("rev-parse", "HEAD");
    const text = `${TOKEN} password=hunter22 sam@example.org +1 415 555 0132 at ${commit}`;
    const fields = ["summary", "detail", "accept", "verify", "do-not-touch", "out-of-scope", "ref", "skill"].flatMap(
      (name) => [`--${name}`, text],
    );
    const words = ["handoff", `Remove ${text} today.`, ...fields, "--slug", `drop-${TOKEN}`, "--push"];
    const proposal = await author.baton(...words);
    const path = await author.ok(...words, "--yes");
    const written = [
      proposal.stderr,
      path,
      author.read(path),
      await everythingIn(remote),
      await author.sh("ls beans; cat beans/*"),
    ].join("\n");
    expect(written).not.toMatch(/a1a1a1|hunter22|sam@|555 0132/);
    expect(author.read(path).split(commit)).toHaveLength(10);
  });
});

describe.concurrent("the seam", () => {
  async function expectProposal(place, proposal) {
    const before = await stateOf(place);
    const refs = await place.git("for-each-ref");
    const asked = await place.json("handoff", TASK);
    expect([asked.exit, asked.proposal]).toEqual([3, expect.objectContaining(proposal)]);
    expect([await stateOf(place), await place.git("for-each-ref"), existsSync(place.env.BATON_HANDOFF_DIR)]).toEqual([
      before,
      refs,
      false,
    ]);
    return JSON.parse(await follow(place, asked.hint)).payload.seam;
  }

  test("is detected from the claim, the branch, or last of all the newest bean", async () => {
    const { executor, id: held } = await claimed();
    expect(await expectProposal(executor, { anchor_bead: held })).toEqual({
      anchor_bead: held,
      resolution: "detected-spine",
    });

    const { author, id, clone } = await withBean();
    const newer = await newBean(author.with({ BATON_NOW: "2026-03-05" }), "Newer");
    await author.sh(`git add -A; git commit -qm Newer; git push -q; git switch -qc fix/${id.slice(-4)}-digest`);
    await expectProposal(author, { anchor_bead: id });
    const other = await clone();
    await other.git("switch", "-q", "work");
    await expectProposal(other, { anchor_bead: newer });
  });

  test("is minted when the signs disagree, or there are none", async () => {
    const { executor, id } = await claimed(undefined, {
      "beans/demo-aaaa--other.md": "---\ntitle: Other\nstatus: todo\n---\n",
    });
    await executor.git("switch", "-qc", "demo-aaaa");
    const seam = await expectProposal(executor, { anchor_bead: null, resolution: "minted" });
    expect(seam).toMatchObject({ resolution: "minted", related: [id, "demo-aaaa"] });
    const minted = await executor.json("show", seam.anchor_bead);
    expect(minted).toMatchObject({ title: "handoff: cache-digest-differs", body: expect.stringContaining(TASK) });
    expect((await executor.json("event", minted.comments[0].id)).payload.discovered_from).toEqual(seam.related);
    await expectProposal((await team()).coordinator, { resolution: "minted" });
  });

  test("is asked about at a terminal", async () => {
    const { author, id } = await withBean();
    const declined = await author.terminal(["handoff", TASK], { prompt: "Anchor this", answer: "n" });
    expect([declined.code, existsSync(author.env.BATON_HANDOFF_DIR)]).toEqual([3, false]);
    const agreed = await author.terminal(["handoff", TASK], { prompt: id, answer: "y" });
    expect([agreed.code, readdirSync(author.env.BATON_HANDOFF_DIR).length]).toEqual([0, 1]);
  });

  test.skipIf(lacks("jj"))("is detected from a jj bookmark, and the work resumes under plain git", async () => {
    const { author, id, clone } = await withBean();
    await newBean(author.with({ BATON_NOW: "2026-03-05" }), "Newer");
    const jj = author.with({ JJ_USER: "Dana", JJ_EMAIL: "dana@example.com" });
    await jj.sh(`jj git init --colocate; echo mine > paging.txt; jj bookmark create ${id}-digest -r @`);
    await expectProposal(jj, { anchor_bead: id });
    await jj.ok("sync");
    const next = await clone();
    await next.ok("resume");
    expect([await next.git("branch", "--show-current"), next.read("paging.txt")]).toEqual([`${id}-digest`, "mine\n"]);
  });
});

test.each([
  "Check v1.2.3 against e.g. Node.js vs. Bun.",
  'Fix `a. b` and the "Done. Really" label...',
  "Find out why\nit is slow?",
])("%j is one sentence", (text) => {
  expect(requireOneSentence(text)).toBe(text.replace("\n", " "));
});

test.each([
  ["Fix the login.", "fix-login"],
  ["Fix e.g. the cache vs. the digest in v1.2.", "cache-digest"],
  ["Investigate.", "investigate-task"],
  ["Fix demo-k3x9 regression in 3f2a9c1 OAuth2 refresh flow handling code", "regression-oauth2-refresh-flow"],
])("%j has the slug %s", (sentence, slug) => {
  expect(makeSlug(sentence, ["demo-k3x9", "k3x9"])).toBe(slug);
});

test.each([
  "git@example.com:acme/demo.git",
  "ssh://git@example.com/x",
  "logo@2x.png",
  "2026-03-04 12:00:00",
  "lodash@4.17.21",
  "1234567890",
])("%s is no personal data", (text) => {
  expect(redact(text, { personal: true }).text).toBe(text);
});
