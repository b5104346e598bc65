import { expect, test } from "bun:test";
import { redact, redactPatch } from "../../src/system/redact.ts";
import { assigned, lines } from "../kit/team.ts";

// Made-up secrets are put together here, so that no scanner takes this file for a leak.
function filler(length) {
  return "a1B2".repeat(length).slice(0, length);
}

function pem(edge) {
  return `-----${edge} OPENSSH PRIVATE KEY-----`;
}

const COMMIT = "5891e22d".repeat(5);

/** Each secret is between « and ». */
test.each([
  ["private key", `«${pem("BEGIN")}\n${filler(70)}\n${pem("END")}»\nand after it`],
  ["private key", `cut short: «${pem("BEGIN")}\n${filler(70)}»`],
  ["private key", `12:00 | «${pem("BEGIN")}\n12:00 | ${filler(70)}\n12:00 | ${pem("END")}»`],
  ["private key", String.raw`{"key": "«${pem("BEGIN")}\n${filler(12)}\n${pem("END")}»"}`],
  ["password", 'password= «hunter2» and token= «"two words"»'],
  ["private key", `«AGE-SECRET-KEY-1${filler(58).toUpperCase()}»`],
  ["GitHub token", `«ghp_${filler(36)}» and «github_pat_${filler(60)}»`],
  ["GitLab token", `«glpat-${filler(20)}»`],
  ["AWS key", `«AKIA${filler(16).toUpperCase()}»`],
  ["Google key", `«AIza${filler(35)}» «ya29.${filler(40)}»`],
  ["Slack token", `«xoxb-${filler(30)}» https://«hooks.slack.com/services/${filler(30)}»`],
  ["Stripe key", `«sk_live_${filler(24)}» «whsec_${filler(24)}»`],
  ["API key", `«sk-ant-api03-${filler(40)}» «hf_${filler(34)}» «SG.${filler(22)}.${filler(43)}»`],
  ["package registry token", `«npm_${filler(36)}» «pypi-AgE${filler(50)}» «dckr_pat_${filler(27)}»`],
  ["JSON web token", `«eyJ${filler(12)}.eyJ${filler(12)}.${filler(12)}»`],
  ["credentials in a URL", "postgres://«dana:p@ss»@db.example.com/app"],
  ["credentials in a URL", `https://«${COMMIT}»@example.com/acme/demo`],
  ["authorization header", `curl -H "Authorization: Basic «${filler(12)}==»" example.com`],
  ["authorization header", `Authorization: ApiKey «${filler(24)}»`],
  ["authorization header", `Proxy-Authorization: Negotiate «${filler(24)}»`],
  ["authorization header", `authorization: «${filler(24)}» was refused`],
  ["authorization header", `Authorization: Digest «username="dana", nc=1, response="${filler(32)}"» was sent`],
  ["authorization header", String.raw`"{\"Authorization\":\"Basic «${filler(12)}»\"}"`],
  ["authorization header", `sent Bearer «${filler(24)}»`],
  ["password", "DB_PASSWORD=«hunter» ./run?api_key=«abc123»&page=2"],
  ["password", 'password = «"two words"», {"client_secret": «"hunter22"»}'],
  ["password", 'the line ends early: password=«"hunter2»'],
  ["password", String.raw`"body": "{\"password\":«\"two words\"»}", "command": "run token=«\"hunter2\"»"`],
  [
    "password",
    "Rotate password «hunter2Xy9» today; the password is «Tr0ub4dor&3». The password for dana was `«s3cr3t»`.",
  ],
  ["password", "**Password:** «S3cr3tPw», **Password**: «S3cr3tPw», password: `«S3cr3tPw2»`"],
  [
    "password",
    "curl -s \\\n  -u admin:«S3cr3tPw3» localhost; psql --password «S3cr3tPw»; mysql -u root -p«S3cr3tPw» app",
  ],
  ["password", "sshpass -p «swordfish» ssh db; docker login -u dana -p «swordfish»; redis-cli -a «swordfish» ping"],
  ["password", "DB_PASS=«swordfish» MYSQL_PWD=«swordfish» db_pass: «s3cr3tvalue»"],
  ["password", `STRIPE_KEY=«${filler(32)}» ENCRYPTION_KEY=«abc» SECRET_KEY_BASE=«abc»`],
  ["password", `API key: «${"9f8e".repeat(8)}», and the token is «${filler(24)}».`],
  ["cookie", `curl -H "Cookie: «theme=dark; session=${filler(12)}»" localhost`],
  ["credentials in a URL", "postgres://«u:S3cr@t/Pw»@db/x and https://«u:pw»@example.com/@scope/name"],
])("%s is redacted, once and for all (%#)", (kind, marked) => {
  const text = marked.replace(/«[^»]*»/g, "[redacted]");
  expect(redact(marked.replace(/[«»]/g, ""))).toMatchObject({ text, kinds: [kind] });
  expect(redact(text)).toMatchObject({ text, kinds: [] });
});

test.each([
  `at commit ${COMMIT}, sha256:${"e151a4d0".repeat(8)}`,
  "signing_key=did:key:z6MkiTBz1ymuepAQ4HEHYSF1H8quG5GLVVQR3djdX3mDooWp",
  "git@example.com:acme/demo.git ssh://git@example.com:2222/acme/demo.git",
  "https://example.com:8443/@scope/name",
  "Links with ?token= stop working, as do those that end in ?api_key=.",
  `A file that starts with ${pem("BEGIN")} is refused.\nSince ${COMMIT}, that is.`,
  '{"url":"http://example.com:3000","email":"dana@example.com"}',
  'TOKEN=$CI_TOKEN password="$PASSWORD" https://ci:$TOKEN@example.com Authorization: Bearer <token>',
  String.raw`sh -c "TOKEN=\"$CI_TOKEN\" deploy"`,
  `grep -c "password=" app.log && grep -c 'token: ' app.log`,
  "unexpected token: identifier; authorization: denied for dana@example.com; if (token === other)",
  "beans/sk-k3x9--retry-failed-uploads.md on task-with-a-rather-long-branch-name",
  "Fix the password reset page; the password is wrong, and **Password:** required.",
  `Move password hashing from password sha256 to password argon2id, as password reset2.ts:14 did in password 5891e22.`,
  "Pass `password=` or `token=`; the --password flag; --token TOKEN; --signing-key ~/.ssh/id; unexpected token: `identifier`",
  "mkdir -p out2; docker run -u 1000:1000 --name mysql -p3306:3306 db; mysql -p app; curl -u dana:$PW localhost",
  `NUM_PASS=12 OLD_PWD=/home/dana render_pass=forward CACHE_KEY=${COMMIT} SORT_KEY=name JIRA_KEY=DEMO-1234 --- PASS: Test12`,
  "http://localhost:3000/users/dana@example.com file://C:/a@b Cookie: session=$SESSION",
])("%s is left alone", (text) => {
  expect(redact(text)).toMatchObject({ text, kinds: [] });
});

test("a patch is screened as its file, and keeps every line", () => {
  const code = ["@@ -1,2 +1,7 @@", "-token = stream.peek()", "+token = stream.pop()", ` if line == "${pem("BEGIN")}":`];
  expect(redactPatch({ path: "lexer.py", patch: code.join("\n") })).toMatchObject({ hiddenLines: [] });
  expect(redactPatch({ path: ".env", patch: code.join("\n") })).toMatchObject({ hiddenLines: [1, 2] });
  const secrets = [`+${pem("BEGIN")}`, `+${filler(70)}`, `+${pem("END")}`, '-password = "hunter22"', " end"];
  expect(redactPatch({ path: "keys.py", patch: secrets.join("\n") })).toEqual({
    text: "+[redacted]\n+[redacted]\n+[redacted]\n-password = [redacted]\n end",
    kinds: ["private key", "password"],
    hiddenLines: [0, 1, 2, 3],
  });
});

// At this length, a pattern that is worse than linear does not end within the test's time limit.
test("long runs of a pattern's start are passed over", () => {
  const starts = ["curl ", "mysql ", "password ", "password:`", "a_pass=A", "A_KEY=", "://a:/", "cookie: a=b;", "--a-"];
  for (const text of starts.map((start) => start.repeat(20_000))) expect(redact(text).text.length).toBeGreaterThan(0);
});

test("a secret in a report, even a coloured one, reaches neither the ledger nor the remote", async () => {
  const { coordinator, executor, remote, id } = await assigned();
  const pasted = `ghp_${filler(36)} fails at ${COMMIT}, as does \x1b[31mnpm_${filler(36)}\x1b[m`;
  const { stdout, stderr } = await executor.baton("report", id, "blocked", pasted);
  expect(stderr).toContain("warning: a likely secret was redacted: GitHub token");
  expect(stdout + stderr).not.toContain(filler(36));
  expect((await lines(coordinator, id)).at(-1)).toBe(`blocked [redacted] fails at ${COMMIT}, as does [redacted]`);
  for (const place of [executor, remote]) {
    const objects = await place.git("cat-file", "--batch", "--batch-all-objects");
    expect(objects).toContain("[redacted] fails");
    expect(objects).not.toContain(filler(36));
  }
});
