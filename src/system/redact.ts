import { stripControls } from "./text.ts";

interface SecretRule {
  kind: string;
  /** The group `keep` stays in the text; the rest of the match is the secret. */
  pattern: RegExp;
  isHarmless?(secret: string): boolean;
}

/** A variable, a placeholder or an earlier redaction, which stands where a secret would. */
function isPlaceholder(value: string): boolean {
  return /^\\?["']?(?:\$|%\w+%|<[^>]*>|\{\{|\*+["']?$|\[redacted|(?:true|false|null|none|undefined)["']?$|["']?$)/i.test(
    value,
  );
}

/** Only a did:key counts. Hex does not, because many tokens look just like a commit id. */
function isPublicKey(value: string): boolean {
  return /^\\?["']?did:key:/.test(value);
}

/** After a colon or a flag, a short or ordinary word is prose, as in "unexpected token: identifier". */
function isOrdinaryWord(value: string): boolean {
  return isPlaceholder(value) || isPublicKey(value) || value.length < 6 || /^[A-Z]?[a-z]+[.)]?$/.test(value);
}

/** A path, an address, a file's name, a call or a setting. */
function isReference(value: string): boolean {
  return /^["']?(?:[~.]{0,2}\/|\w+:\/\/|(?:id|type|src)=)|\w\.[a-z]{1,5}(?::\d+){0,2}["']?$|\w\(/.test(value);
}

const TECHNICAL_TERM =
  /^(?:(?:sha|md|argon|pbkdf|base|utf|latin|oauth|aes|rsa|rfc|iso|cve|ed|x|[hre]s|v|u?int|(?:var)?char)-?\d|\d+(?:-[a-z]|[a-z]+$)|#\d+$|[0-9a-f]{7,12}$|[0-9a-f]{40}$)/i;

/** In a sentence, only its shape marks a word as a password: letters with digits, or with a symbol. */
function looksLikePassword(value: string): boolean {
  if (isOrdinaryWord(value) || isReference(value)) return false;
  if (/^\d+$/.test(value)) return true;
  return !TECHNICAL_TERM.test(value) && /[a-z]/i.test(value) && /\d|[A-Z].{0,64}[!@#$%^&*]\w/.test(value);
}

function looksLikeToken(value: string): boolean {
  const runs = value.match(/[\w+/-]{16,}/g) ?? [];
  return (
    !isOrdinaryWord(value) &&
    !isReference(value) &&
    runs.some((run) => /\d[a-z]+\d/i.test(run) || /^(?=.*\d)[a-z\d+]{32}/i.test(run))
  );
}

const SECRET_NAME =
  "(?:password|passwd|passphrase|secret|token|(?:api|access|secret)[_ -]?key(?:_base)?|(?:private|signing|encryption)[_-]?key)";
/** A quoted value. In logs the quotes may be escaped, or the line may end before the closing quote. */
const QUOTED = String.raw`"[^"\n]{1,512}"|'[^'\n]{1,512}'|\\"[^"\n]{0,512}\\"|\\?["']\w[^\s"']*`;
const MAYBE_QUOTE = String.raw`(?:\\?["'])?`;
/** The backtick that opens a value's code span, and not one that closes a span around the name. */
const MAYBE_BACKTICK = String.raw`(?:\x60(?=[^\s\x60]{4,512}\x60))?`;
const ARGUMENT = String.raw`(?:${QUOTED}|[^\s"'\x60;]+)`;
/** What may stand between a program's name and one of its flags. */
const EARLIER_ARGUMENTS = String.raw`(?:\\\n|[^\n|;]){0,400}?[ \t]`;
/** The words between a secret's name and its value in a sentence, such as " for admin is ". */
const PROSE_CONNECTOR = String.raw`(?: (?:for|of) \S{1,64})?(?: (?:is|was|to)(?: now| still| set to)?:?)? ["'\x60]?`;
const PROSE_VALUE = String.raw`[^\s"'\x60]{0,511}[^\s"'\x60.,;:)?]`;
const AUTHORIZATION = String.raw`\bauthorization${MAYBE_QUOTE}[ \t]{0,4}[:=][ \t]{0,4}${MAYBE_QUOTE}`;
const SCHEME = "(?:bearer|basic|token|digest|negotiate|ntlm|oauth|dpop|bot|ssws|(?:api-?|shared)?key|aws4-hmac-sha256)";

/** Matches a `value` that follows `context`. The context stays in the text. */
function after(context: string, value: string, flags = "g"): RegExp {
  return new RegExp(`(?<keep>${context})${value}`, flags);
}

const ASSIGNED = String.raw`${SECRET_NAME}${MAYBE_QUOTE}(?:[ \t]{1,4}=[ \t]{0,4}|=)${MAYBE_BACKTICK}`;
/** With a space only after the sign, the value may be empty and the sentence go on: "links with ?token= stop working". */
const LOOSELY_ASSIGNED = String.raw`${SECRET_NAME}${MAYBE_QUOTE}=[ \t]{1,4}${MAYBE_BACKTICK}`;
const ASSIGNED_VALUE = String.raw`(?![=>])(?:${QUOTED}|[^\s"'\x60&;]+)`;
const LABELLED = String.raw`${SECRET_NAME}${MAYBE_QUOTE}[*_\x60]{0,2}:(?:[*_]{1,2}(?= ))?[ \t]{0,4}${MAYBE_BACKTICK}`;
const KEY_VARIABLE = "(?<!PUBLIC|PUBLISHABLE|CACHE|IDEMPOTENCY|PRIMARY|PARTITION|SORT)_(?:KEY|SALT)";
const CURL_USER = String.raw`\bcurl(?= )${EARLIER_ARGUMENTS}(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])`;
const PASSWORD_FLAG = String.raw`\b(?:(?:mysql|mariadb)[a-z-]{0,10}(?= )${EARLIER_ARGUMENTS}-p|sshpass -p ?|(?:docker|podman) login${EARLIER_ARGUMENTS}-p ?|redis-cli${EARLIER_ARGUMENTS}-a )`;
const HEADER_PARAMETER = String.raw`\w+=(?:${QUOTED}|[^\s"',]+)`;
const COOKIE = String.raw`[\w.-]{1,128}=[^\s"'\x60;\\]+`;

const PASSWORD_RULES: readonly Omit<SecretRule, "kind">[] = [
  {
    pattern: after(ASSIGNED, ASSIGNED_VALUE, "gi"),
    isHarmless: (value) => isPlaceholder(value) || isPublicKey(value) || /^[.,:)?…]+$/.test(value),
  },
  {
    pattern: after(LOOSELY_ASSIGNED, ASSIGNED_VALUE, "gi"),
    isHarmless: (value) => isPlaceholder(value) || isPublicKey(value) || /^\(?[A-Z]?[a-z]+[.,:)]*$|^\W+$/.test(value),
  },
  { pattern: after(LABELLED, String.raw`(?:${QUOTED}|[^\s"'\x60,;]+)`, "gi"), isHarmless: isOrdinaryWord },
  {
    // These suffixes also name counters and folders, such as NUM_PASS and OLD_PWD.
    pattern: after("[A-Z0-9]_(?:PASS|PWD?)=", ARGUMENT),
    isHarmless: (value) => isPlaceholder(value) || /^["']?[~.]{0,2}\//.test(value) || value.length < 6,
  },
  {
    pattern: after(`[a-z0-9]_(?:pass|pwd?)${MAYBE_QUOTE} ?[:=] ?`, ARGUMENT, "gi"),
    isHarmless: (value) => !looksLikePassword(value),
  },
  { pattern: after(`${KEY_VARIABLE}${MAYBE_QUOTE} ?[:=] ?`, ARGUMENT), isHarmless: (value) => !looksLikeToken(value) },
  {
    pattern: after(String.raw`(?<![\w-])--(?:[a-z]{1,20}-){0,3}${SECRET_NAME} {1,4}`, `(?!-)${ARGUMENT}`),
    isHarmless: (value) =>
      isOrdinaryWord(value.replace(/[,:]$/, "")) || isReference(value) || /^[A-Z_]+\]?$/.test(value),
  },
  {
    pattern: after(String.raw`${CURL_USER}["']?[^\s:"']{0,128}:`, `(?!//)${ARGUMENT}`),
    isHarmless: (value) => isPlaceholder(value) || /^\d{1,5}$/.test(value),
  },
  {
    pattern: after(PASSWORD_FLAG, ARGUMENT),
    isHarmless: (value) => isPlaceholder(value) || /^[\d.]+:[\d:]+$|^\W+$/.test(value),
  },
  {
    pattern: after(String.raw`\b(?:password|passwd|passphrase)${PROSE_CONNECTOR}`, PROSE_VALUE, "gi"),
    isHarmless: (value) => !looksLikePassword(value),
  },
  {
    pattern: after(String.raw`\b(?:token|secret|(?:api|access|secret) key)${PROSE_CONNECTOR}`, PROSE_VALUE, "gi"),
    isHarmless: (value) => !looksLikeToken(value),
  },
];

const KEY_HEADER = "-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----";
/** A full line of a key. A log may put anything before each line. It has both cases, which a commit id has not. */
const KEY_LINE = String.raw`[\s\S]{0,400}?(?=[a-z\d+/]{0,39}[A-Z])(?=[A-Z\d+/]{0,39}[a-z])[A-Za-z\d+/]{40}`;
/** What is left of a key that was cut short, or wrapped narrowly. */
const KEY_SCRAP = String.raw`(?:\r?\n|(?:\\r)?\\n)[ \t]{0,16}[A-Za-z\d+/=]{1,512}(?:[\r\n]|\\[rn]|$)`;

const SECRET_RULES: readonly SecretRule[] = [
  {
    kind: "private key",
    // A header with no key after it is only a mention.
    pattern: new RegExp(
      String.raw`${KEY_HEADER}(?=${KEY_SCRAP}|${KEY_LINE})[\s\S]*?(?:-----END [A-Z0-9 ]{1,60}-----|$)`,
      "g",
    ),
  },
  { kind: "private key", pattern: /\bAGE-SECRET-KEY-1[A-Z0-9]{50,}/g },
  { kind: "GitHub token", pattern: /\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})/g },
  { kind: "GitLab token", pattern: /\bgl(?:pat|rt|dt|ptt)-[\w-]{20,}/g },
  { kind: "AWS key", pattern: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g },
  { kind: "Google key", pattern: /\b(?:AIza[\w-]{35}|ya29\.[\w-]{20,})/g },
  { kind: "Slack token", pattern: /\b(?:xox[abeprs]|xapp)-[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/g },
  { kind: "Stripe key", pattern: /\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}/g },
  // A bean with the prefix `sk-` has a file name of this shape, but one with two dashes after its id.
  { kind: "API key", pattern: /(?<![\w-])sk-[\w-]{20,}/g, isHarmless: (key) => /^sk-[a-z0-9]{1,12}--/.test(key) },
  { kind: "package registry token", pattern: /\b(?:npm_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,}|dckr_pat_[\w-]{20,})/g },
  { kind: "API key", pattern: /\b(?:hf_[A-Za-z0-9]{30,}|SG\.[\w-]{20,}\.[\w-]{20,}|do[por]_v1_[a-f0-9]{64})/g },
  { kind: "JSON web token", pattern: /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/g },
  {
    kind: "credentials in a URL",
    // A password may hold a slash, unless what follows the colon is a port and a path.
    pattern:
      /(?<keep>:\/\/)[^\s/:@"]{0,256}:(?:(?!\d{1,5}\W|port\/|[/{:])(?:(?!:\/\/)[^\s"\]]){1,512}(?<!\/)|[^\s/"]{1,512})(?=@[\w[])|(?<=https?:\/\/)[\w-]{20,512}(?=@)/g,
    isHarmless: (credentials) => isPlaceholder(credentials.slice(credentials.indexOf(":") + 1)),
  },
  {
    // Some schemes take a list of parameters, of which the secret may be any.
    kind: "authorization header",
    pattern: after(`${AUTHORIZATION}${SCHEME} {1,4}`, `${HEADER_PARAMETER}(?:, ?${HEADER_PARAMETER})+`, "gi"),
  },
  {
    kind: "authorization header",
    pattern: after(`${AUTHORIZATION}(?:${SCHEME} {1,4})?`, String.raw`[^\s"'\\]+`, "gi"),
    isHarmless: (value) => isPlaceholder(value) || /^[A-Z]?[a-z]{1,12}[.,;]?$/.test(value),
  },
  { kind: "authorization header", pattern: /(?<keep>\bBearer )(?=[a-zA-Z]{0,64}\d)[\w.~+/=-]{16,}/g },
  ...PASSWORD_RULES.map((rule) => ({ kind: "password", ...rule })),
  {
    kind: "cookie",
    pattern: after(String.raw`\bcookie${MAYBE_QUOTE}:[ \t]{0,4}${MAYBE_QUOTE}`, `${COOKIE}(?:; ?${COOKIE})*`, "gi"),
    isHarmless: (pairs) =>
      pairs
        .split(";")
        .map((pair) => pair.slice(pair.indexOf("=") + 1))
        .every((value) => isPlaceholder(value) || value.length < 6),
  },
];

const PERSONAL_DATA_RULES: readonly SecretRule[] = [
  {
    // `git@host` and `logo@2x.png` are not e-mail addresses.
    kind: "e-mail address",
    pattern:
      /(?<![\p{L}\p{N}_.%+-]|:\/\/)[\p{L}\p{N}_.%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}(?![\p{L}\p{N}-]|\.\p{L}|:[\w~/])/gu,
    isHarmless: (address) => /^git@|@\dx\.\w+$/.test(address),
  },
  {
    // A bare run of digits is more often an id, so a number needs its plus, its brackets or its usual grouping.
    kind: "phone number",
    pattern:
      /(?<![\w+./:-])(?:\+\d(?:[ .()-]{0,2}\d){7,14}|\(\d{2,5}\)[ -]?\d{3,4}[ .-]?\d{3,4}|(?:1[ .-])?\d{3}([ .-])\d{3}\1\d{4}|0\d{2,4} \d{3,4} \d{3,4})(?![\w/:-]|\.\d)/g,
  },
];

export interface RedactResult {
  text: string;
  /** What was removed, each kind once. */
  kinds: string[];
  removed: { kind: string; secret: string }[];
}

export interface RedactOptions {
  /** Also take out e-mail addresses and phone numbers. */
  personal?: boolean;
  /** The file that the text is from. A program's source is screened as source. */
  path?: string;
  /** Mark each line of a secret that has several, so that the text keeps its line numbers. */
  keepLines?: boolean;
}

const SOURCE_FILE =
  /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kts?|swift|c|h|cc|cpp|hpp|cs|php|scala|exs?|lua|dart|vue|svelte)$/;

/** In a program, `token = next()` is code. Only a literal that could be a credential counts there. */
function isCode(kind: string, secret: string): boolean {
  return kind === "password"
    ? !/^["'](?=.*\d)\S{6,}["']$/.test(secret)
    : kind === "authorization header" && !/\d/.test(secret);
}

export function redact(original: string, options: RedactOptions = {}): RedactResult {
  const { personal = false, path = "", keepLines = false } = options;
  const isSource = SOURCE_FILE.test(path);
  const removed: RedactResult["removed"] = [];
  let text = original;
  for (const { kind, pattern, isHarmless } of personal ? [...SECRET_RULES, ...PERSONAL_DATA_RULES] : SECRET_RULES) {
    let result = "";
    let end = 0;
    for (const match of text.matchAll(pattern)) {
      const keep = match.groups?.keep ?? "";
      const secret = match[0].slice(keep.length);
      if (isHarmless?.(secret) || (isSource && isCode(kind, secret))) continue;
      removed.push({ kind, secret });
      result += `${text.slice(end, match.index)}${keep}[redacted]`;
      if (keepLines) result += "\n[redacted]".repeat(secret.split("\n").length - 1);
      end = match.index + match[0].length;
    }
    text = result + text.slice(end);
  }
  return { text, kinds: [...new Set(removed.map(({ kind }) => kind))], removed };
}

export interface RedactedPatch extends Pick<RedactResult, "text" | "kinds"> {
  /** The indexes of the lines in which something is hidden. */
  hiddenLines: number[];
}

/** One file's patch, screened as that file. Every line stays, with its sign. */
export function redactPatch({ path, patch }: { path: string; patch: string }): RedactedPatch {
  const lines = patch.split("\n");
  const signs = lines.map((line) => /^(?:@@ [^@]*@@|[ +\\-])?/.exec(line)?.[0] ?? "");
  const contents = lines.map((line, index) => line.slice(signs[index]?.length));
  const { text, kinds } = redact(contents.join("\n"), { path, keepLines: true });
  const shown = text.split("\n").map((content, index) => `${signs[index]}${content}`);
  const hiddenLines = shown.flatMap((line, index) => (line === lines[index] ? [] : index));
  return { text: shown.join("\n"), kinds, hiddenLines };
}

/**
 * Redacts, and warns of each kind that was removed. Escapes are stripped first, because a colour code can split a
 * secret.
 */
export function withoutSecrets(
  original: string,
  progress: { warn(line: string): void },
  options?: RedactOptions,
): string {
  const { text, kinds } = redact(stripControls(original), options);
  for (const kind of kinds) {
    const what = PERSONAL_DATA_RULES.some((rule) => rule.kind === kind) ? "personal data" : "a likely secret";
    progress.warn(`${what} was redacted: ${kind}`);
  }
  return text;
}
