import { type AgentRow, isMap, type OutputRule, parseIfJson } from "#system";

/** What an agent's output has shown so far. None of it is redacted. */
export interface AgentOutput {
  tokens: number | undefined;
  message: string | undefined;
  /** An error that fails the run, whatever the exit code. */
  error: string | undefined;
  /** The error after which the agent is trying again, until it gets any further. */
  retry: string | undefined;
  /** How many times in a row that error was a refused login. */
  loginFailures: number;
  /** The plain text that is most likely to say why the program failed. */
  complaint: string | undefined;
}

export interface OutputReader {
  /** These two return what the agent is doing, if the line says. */
  stdout(line: string): string | undefined;
  stderr(line: string): string | undefined;
  seen(): AgentOutput;
}

/** A longer line is cut, and so is no longer JSON. Such lines hold a file or a command's output. */
const MAX_LINE_LENGTH = 4 * 1024 * 1024;
const MAX_TEXT_LENGTH = 16 * 1024;
/** A stack trace, and what a runtime prints after it. */
const TRACE_LINE = /^(?:\s|[}\]]$|(?:Node\.js|Bun) v\d)/;
const ERROR_LINE = /(?:error|exception|fatal|panic|failed|invalid|must|cannot)\b/i;
const LOGIN_FAILURE =
  /\b401\b|unauthori[sz]ed|unauthenticated|auth(?:entication)?.(?:failed|error|method)|api.?key|\blog(?:ged)?.?in\b/i;

export function isLoginFailure(text: string): boolean {
  return LOGIN_FAILURE.test(text);
}

/** Calls `onLine` with each line that is not blank, however the bytes are divided into chunks. */
export function lineSplitter(onLine: (line: string) => void): { write(chunk: Uint8Array): void; end(): void } {
  const decoder = new TextDecoder();
  let pending = "";
  function end(): void {
    if (/\S/.test(pending)) onLine(pending);
    pending = "";
  }
  function write(chunk: Uint8Array): void {
    for (const [index, piece] of decoder
      .decode(chunk, { stream: true })
      .split(/[\r\n]/)
      .entries()) {
      if (index > 0) end();
      pending += piece.slice(0, MAX_LINE_LENGTH - pending.length);
    }
  }
  return { write, end };
}

/** With no rule for the message, the last line is the message, and each line is the activity. */
export function outputReader(row: AgentRow): OutputReader {
  const isPlain = !row.message?.length && !row.fragment?.length;
  const counters = (row.tokens ?? []).map(tokenCounter);
  let errorLines: string[] = [];
  let lastErrorLine: string | undefined;
  let lastPlainLine: string | undefined;
  let message: string | undefined;
  let error: string | undefined;
  let retry: string | undefined;
  let loginFailures = 0;
  let isInMessage = false;

  function readEvent(event: unknown): string | undefined {
    for (const counter of counters) counter.add(event);
    const fragment = textIn(event, row.fragment);
    const said = fragment === undefined ? textIn(event, row.message) : (isInMessage ? message : "") + fragment;
    const activity = textIn(event, row.activity) ?? said;
    const retried = textIn(event, row.retry);
    isInMessage = fragment !== undefined;
    message = said?.slice(0, MAX_TEXT_LENGTH) ?? message;
    error = textIn(event, row.error) ?? error;
    if (retried !== undefined || activity !== undefined) {
      retry = retried;
      loginFailures = isLoginFailure(retried ?? "") ? loginFailures + 1 : 0;
    }
    return retried === undefined ? activity : `trying again: ${retried}`;
  }

  return {
    stdout(line) {
      const event = parseEvent(line);
      if (event === undefined || isPlain) lastPlainLine = line.slice(0, MAX_TEXT_LENGTH);
      return (event && readEvent(event)) ?? (isPlain && !(event && row.activity) ? lastPlainLine : undefined);
    },
    stderr(line) {
      lastErrorLine = line.slice(0, MAX_TEXT_LENGTH);
      if (!TRACE_LINE.test(line)) errorLines = [...errorLines.slice(-1), lastErrorLine];
      return isPlain ? lastErrorLine : undefined;
    },
    seen() {
      const sums = counters.flatMap((counter) => counter.sum() ?? []);
      return {
        tokens: sums.length > 0 ? Math.max(...sums) : undefined,
        message: isPlain ? (lastPlainLine ?? lastErrorLine) : message,
        error,
        retry,
        loginFailures,
        complaint: complaintIn(errorLines) ?? lastErrorLine ?? lastPlainLine,
      };
    },
  };
}

/** The last line, and the one before it where that is the error and the last is only advice. */
function complaintIn(lines: readonly string[]): string | undefined {
  const [last, previous] = lines.toReversed();
  return last && previous && ERROR_LINE.test(previous) && !ERROR_LINE.test(last) ? `${previous} ${last}` : last;
}

function parseEvent(line: string): object | undefined {
  const event = line.startsWith("{") ? parseIfJson(line) : undefined;
  return isMap(event) ? event : undefined;
}

function tokenCounter(rule: OutputRule): { add(event: unknown): void; sum(): number | undefined } {
  let sum: number | undefined;
  let last: { id: unknown; count: number } | undefined;
  function add(event: unknown): void {
    const counts = valuesIn(event, rule).filter((value) => Number.isSafeInteger(value) && Number(value) >= 0);
    if (counts.length === 0) return;
    const count = counts.reduce<number>((total, each) => total + Number(each), 0);
    const [id] = rule.per === undefined ? [] : valuesAt(event, rule.per);
    sum = (sum ?? 0) + count - (id !== undefined && id === last?.id ? last.count : 0);
    last = { id, count };
  }
  return { add, sum: () => sum };
}

/** What the last rule that finds anything reads, joined with spaces. */
function textIn(event: unknown, rules: readonly OutputRule[] = []): string | undefined {
  return rules
    .map((rule) => valuesIn(event, rule).filter((value) => typeof value === "string" || typeof value === "number"))
    .map((values) => values.join(" ").slice(0, MAX_TEXT_LENGTH))
    .findLast((text) => text !== "");
}

function valuesIn(event: unknown, { when = {}, read }: OutputRule): unknown[] {
  const applies = Object.entries(when).every(([path, wanted]) =>
    valuesAt(event, path).some((value) => typeof value !== "object" && String(value) === wanted),
  );
  return applies ? read.flatMap((path) => valuesAt(event, path)) : [];
}

/** In a path, `*` stands for every item of a list or a map. */
function valuesAt(event: unknown, path: string): unknown[] {
  function step(value: unknown, key: string): unknown[] {
    if (!isMap(value) && !Array.isArray(value)) return [];
    return Object.entries(value).flatMap(([name, inner]) => (key === "*" || key === name ? [inner] : []));
  }
  return path.split(".").reduce((values, key) => values.flatMap((value) => step(value, key)), [event]);
}
