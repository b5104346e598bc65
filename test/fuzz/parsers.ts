// Every parser of text from outside, with real samples. `read` may return anything, and may throw only a BatonError.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSchema } from "graphql";
import * as v from "valibot";
import { readDocument } from "../../src/beans/file/document.ts";
import { editDocument } from "../../src/beans/file/edit.ts";
import { readOutline } from "../../src/beans/outline.ts";
import { compileSearch } from "../../src/beans/query/search.ts";
import { splitRustSource } from "../../src/checks/proof/inline-tests.ts";
import { findFailureBlocks } from "../../src/checks/results/failure-blocks.ts";
import { readJunit } from "../../src/checks/results/junit.ts";
import { readResults } from "../../src/checks/results/read.ts";
import { formatEventComment, readEventComment } from "../../src/forge/comment.ts";
import { checkForm } from "../../src/forms/check.ts";
import { isRefName, isRemoteUrl, isTreePath, repositoryName } from "../../src/git/names.ts";
import { readTrace } from "../../src/git/remote/listing.ts";
import { parsePublicKey, signMessage, verifySigner } from "../../src/identity/sshsig.ts";
import { decodeEvent } from "../../src/ledger/event.ts";
import { describeFile, folderOf, subjectOf } from "../../src/ledger/layout.ts";
import { packEvent, unpackEvent } from "../../src/ledger/sync/trailers.ts";
import { code, extractProse, fenced, formatBlock, inline, quoted, readBlocks } from "../../src/markdown/blocks.ts";
import { escapeHeadings, joinSections, splitSections } from "../../src/markdown/sections.ts";
import { restoreRefs, sketchRefs } from "../../src/relay/audit/sketch.ts";
import { alteredSections, digestSections } from "../../src/relay/contract/digest.ts";
import { lintContract } from "../../src/relay/contract/lint/bean.ts";
import { ManifestSchema } from "../../src/relay/offline/bundle/manifest.ts";
import { parseEpicSentence, parseSentence } from "../../src/relay/rules/sentence.ts";
import { findProgressRuns } from "../../src/relay/store/abridged/runs.ts";
import { JournalSchema, undeliveredEvents } from "../../src/relay/store/journal.ts";
import { readPlan } from "../../src/runs/plan.ts";
import { readQuestion } from "../../src/runs/question.ts";
import { parseJson } from "../../src/system/disk/json.ts";
import { redact } from "../../src/system/redact.ts";
import { stripControls } from "../../src/system/text.ts";
import { parseDuration, parseTime } from "../../src/system/time.ts";
import { sha256 } from "../../src/system/token.ts";
import { readCommandsYaml } from "../../src/system/yaml.ts";
import { readQuery } from "../../src/tasks/graphql/document.ts";
import { SCHEMA_TEXT } from "../../src/tasks/graphql/schema.ts";
import { jsonHook, jsonServer } from "../../src/tasks/setup/json.ts";
import { tomlServer } from "../../src/tasks/setup/toml.ts";
import { parseReport } from "../../src/tasks/work/attempt/report-file.ts";

function files(pattern) {
  const names = [...new Bun.Glob(pattern).scanSync(join(import.meta.dir, ".."))].sort();
  return names.map((name) => readFileSync(join(import.meta.dir, "..", name), "utf8"));
}

export function beanOf(text) {
  return readDocument(Buffer.from(text), "bean.md");
}

const EVENT_LINES = files("fuzz/samples/events.jsonl")[0].trim().split("\n");
const SIGNATURE = signMessage(Buffer.from(EVENT_LINES[0]), Buffer.alloc(32, 7));
export const SAMPLE_EVENTS = EVENT_LINES.map((text) => decodeEvent(Buffer.from(text), []).value);
const SIGNED = { ...SAMPLE_EVENTS[0], signatures: [SIGNATURE] };

const KEYED = `---
title: 'Fix paging'
status: todo
tags: [api, "ui"]
brief: |
  You fix it. Checkout: ~/src/demo (NOT ~/old)
roles: {coordinator: &lead cloud, executor: any, verifier: *lead, owner: dana@example.com (on call)}
report_to: https://example.com/acme/demo/issues/7, due in 2h
inputs:
  - catalogue: git:../catalogue#main
  - {name: node, source: "cmd:node -v", expected: v20}
fails_if: [the pin is wrong]
done_when:
  - tests: npm test
---
Page 2 repeats a row.
`;
const BY_HAND = `---
title: Seed the cache
---
## Brief
You seed it.
Checkout: ~/src/demo, not ~/old
## Roles
- executor: laptop (has the data)
- Must sign: owner, verifier
## Report to
The ledger; started is due within 2h.
## Inputs
- data: \`file:data.csv\` at \`e151a4d\`
## Limits
Push to \`work\`, \`fix/*\`. Nothing else.
## Done when
- [ ] tests: \`npm test\`
`;
const CONFLICTED = "---\n<<<<<<< a\ntitle: A\n=======\ntitle: B\n>>>>>>> b\n---\nText\n```\n<<<<<<< c\n```\n";
const BEANS = [...files("fuzz/samples/closed-bean.txt"), KEYED, BY_HAND, CONFLICTED];
const SEARCHED = { id: "demo-k3x9", path: "demo-k3x9--fix.md", document: beanOf(BEANS[0]) };

const VERDICTS = [
  "Verdict: fail\nBlockers:\n- Slow\n  - Evidence: 9 s\n  - Impact: all\n  - Alternative: cache\nNon-blockers: none\nTags: none\n",
  "## Verdict\nfail\n## Blockers\n| Title | Evidence | Impact |\n|---|---|---|\n| Slow | 9 s | all |\n\n**1. Racy**\n## Non-blockers\nnone\n## Tags\nnone\n",
  "```yaml\nverdict: fail\nblockers:\n  - title: Slow\n    evidence: 9 s\nnon_blockers: []\ntags: [speed]\n```\n",
  '{"verdict": "pass", "blockers": [], "non_blockers": ["a name"], "tags": "none"}',
  "- **Verdict:** pass\n- **Blockers** (must fix): none\n- **Non-blockers:** |\n  a name\n- **Tags:** none\n",
];
const PLAN = `title: Extract the module
budget: {attempts: 12, tokens: 600k, time: 6h}
steps:
  - id: s1
    title: Move the parser
    check: npm test
    not_covered: [the docs]
    timeout: 1h 30m
`;
const COMMIT = "e151a4d".padEnd(40, "0");
const MANIFEST = JSON.stringify({
  ...{ v: 1, repo: "acme/demo", made_at: "2026-03-04T05:06:07Z", default_branch: "main", ledger: COMMIT },
  branches: [{ name: "work", commit: COMMIT }],
  snapshots: [COMMIT],
  inputs: [{ url: "https://example.com/a.git", ref: "main", commit: COMMIT }],
  journals: [{ v: 1, id: SIGNED.subject.split(":")[1], key: "k", serial: 1, events: [packEvent(SIGNED)] }],
});

const GRAPHQL_SCHEMA = buildSchema(SCHEMA_TEXT);

export const PARSERS = {
  beans: {
    samples: BEANS,
    read: (text) => beanOf(editDocument(beanOf(text), { fields: { status: "completed", tags: ["a"] } }, new Date(0))),
  },
  markdown: {
    samples: BEANS,
    read(text) {
      joinSections(splitSections(text));
      readBlocks(text).map(formatBlock);
      for (const read of [readOutline, escapeHeadings, extractProse, quoted, fenced, code, inline]) read(text);
    },
  },
  searches: {
    samples: ['title:"page 2" -row OR slug:fix* AND +“é”'],
    read: (text) => compileSearch(text)(SEARCHED),
  },
  "GraphQL queries": {
    samples: [
      'query Q($t: [String!] = ["bug"]) { beans(filter: {type: $t}) { ...F parent { ... on Bean { a: id } } } } fragment F on Bean { id @skip(if: false) }',
      'mutation { updateBean(id: "k3x9", input: {bodyMod: {replace: [{old: "\\u00e9", new: """b"""}]}}) { etag } } # c',
    ],
    read: (text) => readQuery(GRAPHQL_SCHEMA, text),
  },
  YAML: { samples: [KEYED.split("---\n")[1], PLAN], read: (text) => readCommandsYaml(text, "a.yml") },
  contracts: {
    samples: BEANS,
    read(text) {
      const bean = beanOf(text);
      lintContract(bean);
      alteredSections(bean.body, digestSections(bean.body));
    },
  },
  sentences: {
    samples: ["Please: “Do bean `demo-k3x9` on branch work of repo acme/demo.”"],
    read: (text) => [parseSentence(text), parseEpicSentence(text)],
  },
  events: { samples: EVENT_LINES, read: (text) => decodeEvent(Buffer.from(text), []) },
  "carried events": { samples: [packEvent(SIGNED)], read: unpackEvent },
  comments: { samples: [formatEventComment("demo-k3x9: started", [SIGNED]).body], read: readEventComment },
  signatures: { samples: [SIGNATURE], read: (text) => [verifySigner(SIGNED.bytes, text), parsePublicKey(text)] },
  "names and times": {
    samples: ["git@example.com:acme/demo.git", folderOf("bean:é.1"), "1h 30m", "2026-03-04T05:06:07Z"],
    read(text) {
      for (const read of [isRefName, isRemoteUrl, isTreePath, repositoryName, describeFile, subjectOf]) read(text);
      return [parseDuration(text), parseTime(text)];
    },
  },
  forms: { samples: VERDICTS, read: (text) => checkForm("review-verdict", { text, name: "stdin" }) },
  plans: { samples: [PLAN], read: (text) => readPlan(text, "plan.yml") },
  "test output": {
    samples: [...files("runs/samples/*/*"), ...files("checks/samples/*/*")],
    read: (output) => [readResults({ exitCode: 1, timedOut: false, output }), findFailureBlocks(output.split("\n"))],
  },
  "JUnit reports": {
    samples: [
      '<testsuites><testsuite name="a"><testcase name="b" classname="c"><failure message="d"><![CDATA[e]]></failure></testcase><testcase name="f"><skipped/></testcase></testsuite></testsuites>',
    ],
    read: readJunit,
  },
  "Rust files": {
    samples: [
      'fn a() -> &\'static str { r#"}"# } /* { */\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn b() { assert_eq!(\'}\', "{"); }\n}\n',
    ],
    read: splitRustSource,
  },
  "agents' reports": {
    samples: ["**Question:** Which?\nOption: A: one\n- Option: B: two\nRisk: none\nBlocked: no key\nSummary: Done\n"],
    read: (text) => [parseReport(text), readQuestion(text, text.split("\n").slice(1, 3))],
  },
  "agents' settings": {
    samples: [
      '{ // Mine\n "mcpServers": { "baton": { "command": "baton", "env": {} } }, "hooks": { "Stop": [{ "hooks": [{ "command": "x" }] }] }, }',
      'model = "a"\n[mcp_servers.baton]\ncommand = "baton" # Mine\nenv_vars = ["A"]\n[mcp_servers.baton.env]\nB = """c"""\n',
    ],
    read(text) {
      const server = { command: "baton", args: ["mcp"], env: { BATON_AGENT: "a" }, env_vars: ["B"] };
      const hook = { event: "Stop", handler: { type: "command", command: "baton hooks" }, words: "baton hooks" };
      const edits = text.includes("{")
        ? [jsonServer(["mcpServers", "baton"], server), jsonHook(hook)]
        : [tomlServer(["mcp_servers", "baton"], server)];
      return edits.map((edit) => [edit.add(text, "settings"), edit.remove(text, "settings")]);
    },
  },
  deliveries: {
    samples: [JSON.stringify(JSON.parse(MANIFEST).journals[0])],
    read: (text) => undeliveredEvents(parseJson(text, JournalSchema).value),
  },
  "packet traces": {
    samples: [
      `packet:  fetch< ${COMMIT} HEAD symref-target:refs/heads/caf\\303\\251\npacket:  git< ${COMMIT} refs/tags/a peeled:${COMMIT}\n`,
    ],
    read: readTrace,
  },
  sketches: {
    samples: [sketchRefs({ "refs/heads/main": COMMIT, "refs/tags/v1": COMMIT })],
    read: (text) => restoreRefs(text, { "refs/heads/main": COMMIT }),
  },
  "unchecked events": {
    samples: [EVENT_LINES.join("\n")],
    read: (text) =>
      findProgressRuns(
        text.split("\n").map((line) => ({ id: sha256(line), json: parseJson(line, v.unknown()).value })),
      ),
  },
  redaction: {
    samples: [
      "curl -u dana:hunter22 https://a:b3@example.com -H 'Authorization: Digest a=1, b=\"2\"'\nCookie: a=bcdefgh; c=d",
      'DB_PASS=x1y2z3w4 APP_KEY: abc --token a1b2c3 "secret": "x9" the password is Pa55word, the token is a1b2',
      "mysql -pabc dana@example.com +1 555 010 0199 Bearer a1 sk-abc eyJabc.eyJabc.abc",
    ],
    read: (text) => redact(stripControls(text), { personal: true }),
  },
  manifests: {
    samples: [MANIFEST],
    read: (text) => parseJson(text, ManifestSchema).value?.journals.map((journal) => undeliveredEvents(journal)),
  },
};
