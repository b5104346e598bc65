import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { readDocument } from "../../src/beans/file/document.ts";
import { readBeanTerms } from "../../src/relay/contract/gather.ts";
import { lintContract } from "../../src/relay/contract/lint/bean.ts";
import { writeBody } from "../../src/relay/contract/write.ts";
import { parseSentence } from "../../src/relay/rules/sentence.ts";
import { beanPath, CHECK, editBean, newBean, pushFix, team } from "../kit/team.ts";

const BY_HAND = `## Brief

You are the executor. Mend the paging, and run \`echo "I am done"\`.

## Background

It began in March.

## ROLES

| role | who | writes |
|---|---|---|
| coordinator | dana@example.com | the instructions |
| executor | laptop | this bean |
| verifier | dana@example.com | the close |
| owner | dana@example.com | exceptions |

## Report to

The ledger. The first started line is due within 12h.

## Inputs (pinned Friday)

| input | source | expected |
|---|---|---|
| tool | \`cmd:echo 1.2\` | 1.2 |

## Boundaries

- Leave the admin pages alone.

## Fails if: stop

- The row count changes.

## Done when

- [ ] tests: \`grep -q exclusive paging.txt\`
`;

const AS_KEYS = `roles:
  executor: laptop
report_to: {channel: ledger, due: 12h}
inputs:
  - {name: tool, source: "cmd:echo 1.2", expected: 1.2}
fails_if: [The row count changes.]
done_when:
  - {name: tests, run: grep -q exclusive paging.txt}
`;

const TERMS = {
  executor: "actor:agent:laptop",
  report_to: "ledger",
  due: "2026-03-04T17:06:07Z",
  inputs: [{ name: "tool", source: "cmd:echo 1.2", expected: "1.2" }],
  items: [{ name: "tests", command: "grep -q exclusive paging.txt" }],
  push_to: ["work"],
};

function bean(body, keys = "") {
  return `---\ntitle: Fix paging\nstatus: todo\n${keys}---\n\n${body}`;
}

function documentOf(text) {
  return readDocument(Buffer.from(text), "demo-k3x9--fix.md");
}

async function withBean(text) {
  const crew = await team();
  crew.coordinator.write("beans/demo-k3x9--fix.md", text);
  return crew;
}

describe.concurrent("a contract", () => {
  const FLAGS = ["--executor", "laptop", "--due", "12h", "--pin", "tool=cmd:echo 1.2", "--check", CHECK];

  async function expectSameTerms(text, flags = []) {
    const crew = await withBean(text);
    const { contract, sentence, text: written } = await crew.coordinator.json("assign", "k3x9", ...flags);
    expect(contract).toMatchObject(TERMS);
    expect(contract.fails_if).toHaveLength(5);
    expect(written).not.toMatch(/^(roles|report_to|inputs|fails_if|done_when):/m);
    await crew.coordinator.ok("check");
    const executor = await crew.clone();
    await executor.ok("claim", sentence);
    return { ...crew, executor };
  }

  test.each([
    ["flags", bean("Fix it.\n"), [...FLAGS, "--fails-if", "The row count changes."]],
    ["sections", bean(BY_HAND), []],
  ])("written as %s gives the same terms, and can be claimed", async (_, text, flags) => {
    await expectSameTerms(text, flags);
  });

  // Once assigned, a bean has either the sections that a person wrote or those that Baton wrote. Here is one of each.
  test.each([
    ["sections saved on Windows", `\ufeff${bean(BY_HAND).replaceAll("\n", "\r\n")}`],
    ["front-matter keys", bean("Fix it.\n", AS_KEYS)],
  ])("written as %s gives the same terms, and can be carried out", async (_, text) => {
    const { coordinator, executor } = await expectSameTerms(text);
    await pushFix(executor);
    await executor.ok("ready", "k3x9");
    expect((await coordinator.json("verify", "k3x9")).state).toBe("closed");
  });

  test("keeps a Brief written by hand, other sections and its own headings", async () => {
    const { coordinator } = await withBean(bean(BY_HAND));
    const text = await coordinator.ok("assign", "k3x9", "--dry-run");
    for (const kept of ["Mend the paging", "It began in March.", "## Boundaries", "Leave the admin pages alone."]) {
      expect(text).toContain(kept);
    }
    expect(text).not.toContain("EXECUTOR");
    expect(coordinator.read("beans/demo-k3x9--fix.md")).toBe(bean(BY_HAND));
    expect((await coordinator.json("log", "k3x9")).code).toBe("NOT_ASSIGNED");
  });

  test("takes flags over the file, and the file over the config", async () => {
    const { coordinator } = await withBean(bean(BY_HAND));
    coordinator.write(".baton/config.yml", "install: make baton\nassign:\n  due: 3d\n  timeout: 5m\n");
    const { contract } = await coordinator.json("assign", "k3x9", "--executor", "desktop", "--check", "tests=true");
    expect(contract).toMatchObject({ executor: "actor:agent:desktop", due: TERMS.due, timeout: "5m" });
    expect(contract.items).toEqual([{ name: "tests", command: "true" }]);
  });

  test("whose key and section disagree is refused", async () => {
    const { coordinator } = await withBean(bean(BY_HAND, "roles: {executor: desktop}\n"));
    expect(await coordinator.json("assign", "k3x9")).toMatchObject({
      code: "INVALID_CONTRACT",
      error: "the front matter and the sections disagree about executor",
    });
  });

  test("assigned again keeps what is not given anew", async () => {
    const { coordinator } = await withBean(bean("Fix it.\n"));
    const first = await coordinator.json("assign", "k3x9", ...FLAGS, "--limit", "No new packages.");
    const second = await coordinator.json("assign", "k3x9", "--check", "lint=true");
    const items = [...TERMS.items, { name: "lint", command: "true" }];
    expect(second.contract).toEqual({ ...first.contract, items });
    expect(second.text.match(/^## /gm)).toHaveLength(8);
  });

  test("is read in the words that people use", async () => {
    const text = BY_HAND.replace("| laptop |", "| laptop (the owner's Mac) |")
      .replace("## Background", "- Checkout: ~/src/demo   (NOT ~/src/demo-backup)\n\n## Background")
      .replace("- Leave the", "- Push only to `cache/*`. Leave the")
      .concat("  - [ ] nested: `true`\n");
    const { coordinator } = await withBean(bean(text));
    const { contract } = await coordinator.json("assign", "k3x9");
    expect(contract).toMatchObject({
      executor: "actor:agent:laptop",
      checkout: "~/src/demo",
      not_checkout: ["~/src/demo-backup"],
      push_to: ["cache/*"],
      items: [...TERMS.items, { name: "nested", command: "true" }],
    });
    expect(contract.limits).toContain("Leave the admin pages alone.");
  });

  test("has every part that Baton will not act on named at assignment", async () => {
    const text = BY_HAND.replace("| verifier | dana@example.com", "| verifier | the CI agent")
      .replace("## Boundaries", "The catalogue must be current.\n\n## Boundaries")
      .concat("- [ ] `sh verify.sh`\n\nThe docs are updated too.\n");
    const { coordinator } = await withBean(bean(text));
    const { stderr } = await coordinator.baton("assign", "k3x9");
    for (const words of ["the CI agent", "The catalogue must", "sh verify.sh", "The docs are"]) {
      expect(stderr).toMatch(new RegExp(`^warning: .*${words}`, "m"));
    }
  });

  test.each([
    [["--limit", "Push only to: `*`"], "give those with --push-to"],
    [["--expect", "typo=1"], 'no input "typo"'],
    [["--pin", "x=foo"], '--pin "x=foo" is not'],
  ])("refuses %j", async (flags, words) => {
    const { coordinator } = await withBean(bean("Fix it.\n"));
    expect((await coordinator.json("assign", "k3x9", "--check", CHECK, ...flags)).error).toContain(words);
  });

  test("from the template is refused until its placeholders are filled", async () => {
    const { coordinator } = await team();
    const id = await newBean(coordinator, "Fix paging", "--handoff");
    const { findings } = await coordinator.json("assign", id);
    expect(findings.map(({ rule }) => rule)).toEqual(["placeholder", "placeholder"]);
    editBean(coordinator, id, (text) => text.replace("<command>", "true").replace(/<what is.*>/, "Mend it."));
    await coordinator.ok("assign", id);
    expect(coordinator.read(beanPath(coordinator, id))).not.toContain("<!-- baton:");
  });

  test("has its Brief worded by the repository's own template, where there is one", async () => {
    const { coordinator } = await withBean(bean("Fix it.\n"));
    coordinator.write(".baton/templates/brief.md", "Please claim {{id}}.\n");
    expect(await coordinator.ok("assign", "k3x9", "--check", CHECK, "--dry-run")).toContain(
      "## Brief\n\nPlease claim `demo-k3x9`.",
    );
  });
});

describe("lint", () => {
  test("finds nothing in a sound contract", () => {
    expect(lintContract(documentOf(bean(BY_HAND)))).toEqual([]);
  });

  test.each([
    ["missing-section", "## Boundaries", "## Remarks"],
    ["missing-role", /\| verifier .*\n/, ""],
    ["brief-not-first", "## Brief", "## Preface\n\nHello.\n\n## Brief"],
    ["brief-voice", "Mend the paging", "I will verify the paging"],
    ["brief-voice", "Mend the paging", "The agent should mend the paging"],
    ["no-channel", "The ledger.", "Tell someone."],
    ["two-channels", "The ledger.", "The ledger, or https://example.com/acme/demo/issues/7."],
    ["no-revision", "| `cmd:echo 1.2` | 1.2 |", "| the toolchain | latest |"],
    ["no-check", /- \[ \] tests.*/, ""],
    ["no-expiry", " The first started line is due within 12h.", ""],
    ["invalid-value", "within 12h", "by 2026-12-30 17:00 CET"],
    ["placeholder", "the admin pages", "<some pages>"],
    ["agent-owner", "| owner | dana@example.com", "| owner | cloud"],
    ["invalid-value", "cmd:echo 1.2", "file:../outside"],
  ])("finds %s", (rule, from, to) => {
    const rules = lintContract(documentOf(bean(BY_HAND.replace(from, to)))).map((finding) => finding.rule);
    expect([...new Set(rules)]).toEqual([rule]);
  });
});

test("any command, value or limit reads back from the bean as it was given", () => {
  const pieces = ["a", "b", " ", "`", "``", "|", "\\", "#", "## x", "'", '"', "$", "<", ">", "*", "é", "-", ":", "="];
  const text = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 12 })
    .map((parts) => parts.join("").trim())
    .filter((each) => each !== "");
  const blank = readBeanTerms(documentOf(bean("Fix it.\n")));
  fc.assert(
    fc.property(text, text, text, text, (command, setup, source, expected) => {
      const terms = {
        setup,
        items: [{ name: "tests", command }],
        inputs: [{ name: "tool", source: `cmd:${source}`, expected }],
      };
      const actors = { coordinator: "actor:agent:a", executor: "any", verifier: "actor:agent:a", owner: "actor:local" };
      const contract = { ...terms, ...actors, limits: [], fails_if: [] };
      const wording = { brief: "You do it.", writes: {}, formats: "" };
      const body = writeBody(blank, { contract, branch: "work", base: "a".repeat(40), wording });
      expect(readBeanTerms(documentOf(bean(body))).terms).toMatchObject(terms);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test.each([
  "Do bean demo-k3x9 on branch fix/v1.2 of repo acme/demo.js.",
  "“do bean `demo-k3x9` on branch\n`fix/v1.2` of repo acme/demo.js”",
  "Hello! Do bean demo-k3x9 on branch fix/v1.2 of repo acme/demo.js. Thanks.",
])("the sentence is read from %j", (text) => {
  expect(parseSentence(text)).toEqual({ id: "demo-k3x9", branch: "fix/v1.2", repo: "acme/demo.js" });
});
