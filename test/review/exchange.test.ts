import { describe, expect, test } from "bun:test";
import { defaultTrack } from "../../src/review/write.ts";
import { newBean, prebuilt, team } from "../kit/team.ts";
import { acting } from "./story.ts";

/** An author who has captured a change for a bean, and has sent nothing. */
async function capturedForBean() {
  const story = await prebuilt(["capturedForBean"], async () => {
    const crew = await team();
    const body = "## Done when\n\n- [ ] tests: `grep -q exclusive paging.txt`";
    const id = await newBean(crew.coordinator, "Fix paging", "-d", body);
    await crew.coordinator.sh("git add -A; git commit -qm Bean; git push -q origin HEAD HEAD:main");
    crew.coordinator.write("paging.txt", "exclusive\n");
    const { stderr } = await crew.coordinator.baton("review", "capture", id, "--as", "codex");
    return { ...crew, id, said: stderr, other: await crew.clone("reviewer") };
  });
  return { ...story, author: acting(story.coordinator, "codex"), reviewer: acting(story.other, "claude") };
}

test.each([
  ["actor:agent:codex", "agent:codex"],
  ["actor:agent:GPT_5.1", "agent:gpt-5-1"],
  ["actor:git-email:dana.lee+work@example.com", "human:dana-lee-work"],
  ["actor:git-name:Zoë-Núñez", "human:zoe-nunez"],
  ["actor:agent:助手", expect.stringMatching(/^agent:[0-9a-f]{8}$/)],
])("the track of %s is %s", (actor, track) => {
  expect(defaultTrack(actor)).toEqual(track);
});

describe.concurrent("a review by the bean's id", () => {
  test("says what stays on this machine, and keeps a write that cannot be sent", async () => {
    const { author, reviewer, id, said, url } = await capturedForBean();
    expect(said).toMatch(/rev:\w{12} is not sent/);
    expect((await reviewer.json("review", "diff", id)).code).toBe("NO_REVISION");
    await author.sh(`mv ${url} ${url}.away`);
    expect(await author.review("observation", "add", id, "It moved", "--sync")).toMatchObject({
      code: "UNREACHABLE",
      error: expect.stringContaining("is recorded in this clone"),
      sent: false,
    });
    await author.sh(`mv ${url}.away ${url}`);
    author.write(".baton/config.yml", "review:\n  sync: true\n");
    expect(await author.review("input-request", "open", id, "May it move?")).toMatchObject({ sent: true });
    expect(await reviewer.ok("review", "diff", id)).toMatch(/May it move\?.*It moved.*\+exclusive/s);
  });

  test("accepts neither a revision that the reviewer has not seen, nor one that fails its checks", async () => {
    const { author, reviewer, id } = await capturedForBean();
    await author.ok("sync");
    await reviewer.ok("review", "diff", id);
    author.write("paging.txt", "broken\n");
    await author.review("capture", id, "--sync");
    const accept = () => reviewer.review("assessment", "add", id, "accepted", "--validate", "--sync");
    expect(await accept()).toMatchObject({ code: "NOT_READ", exit: 3 });
    await reviewer.ok("review", "diff", id);
    expect(await accept()).toMatchObject({ exit: 5, validationChecks: [{ status: "failed", fresh: true }] });
    expect((await author.review("assessment", "show", id)).current.status).toBe("unassessed");
    expect((await author.review("validation", "run", id)).validationChecks).toMatchObject([
      { checkName: "tests", status: "failed", fresh: false },
    ]);
    expect(await author.ok("form", "new", "test-verdict", "--from", id)).toMatch(
      /Verdict: fail\n.*Failures\W+tests: /s,
    );
  });

  test("names the operand at fault, and records nothing", async () => {
    const { author, id } = await capturedForBean();
    const before = await author.git("rev-parse", "refs/baton/ledger");
    for (const [words, cause] of [
      [["observation", "add", id], "looks like an id"],
      [["observation", "add", id, "Far down", "--file", "paging.txt:2-3"], "has 1 line"],
      [["assessment", "add", id], "is not one of accepted"],
      [["validation", "run", id, "--check-name", "lint"], 'no check "lint"'],
      [["association", "record", id], "HEAD is not rev:"],
    ])
      expect((await author.review(...words)).error).toContain(cause);
    expect(await author.git("rev-parse", "refs/baton/ledger")).toBe(before);
  });

  test("warns of a base that has moved on, and its advice gives the author's change alone", async () => {
    const { author, id } = await capturedForBean();
    await author.sh(`git commit -qam Fix; git switch -q main; git merge -q work~; echo x > theirs; git add theirs
      git commit -qm Theirs; git switch -q work`);
    const { stderr } = await author.baton("review", "capture", id, "--base", "main");
    const [, advice] = /main has moved on.* capture again with (.*)/.exec(stderr);
    expect((await author.review("capture", ...advice.split(" "))).diffstat).toMatchObject({ fileCount: 1 });
  });
});
