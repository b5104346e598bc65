// Writes YAML scalars. The `yaml` library would leave `on` and `1:20` unquoted, as YAML 1.2 allows, but the `beans`
// tool reads YAML 1.1 and would take them for a boolean and a number.

export type Quoting = "plain" | "single" | "double";

const KEYWORD = /^(?:|~|null|true|false|yes|no|on|off|y|n|<<|=)$/i;
const NUMBER =
  /^[-+]?(?:(?:\d[\d_]*(?:\.[\d_]*)?|\.[\d_]*)(?:e[-+]?\d+)?|0x[\da-f_]+|0[ob][\d_]+|\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?|\.inf|\.nan)$/i;
const DATE = /^\d{4}-\d\d?-\d\d?(?:[T ] *\d\d?:.*)?$/i;
const UNPRINTABLE = /[^ -~\u00a0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
const YAML_SYNTAX = /^[ #,[\]{}&*!|>'"%@`]|^[-?:](?: |$)|^(?:---|\.\.\.)|: | #|[: ]$/;
const FLOW_SYNTAX = /[,[\]{}:?]/;
const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\t": "\\t", "\r": "\\r" };

export interface ScalarOptions {
  /** The preferred style, used if it can express the value. */
  quoting?: Quoting;
  /** Inside `[…]`. */
  flow?: boolean;
  /** The value is a timestamp, so it is not quoted for looking like one. */
  time?: boolean;
}

/** Always one line: `beans` would take a line of `---` inside a block scalar for the closing fence. */
export function writeScalar(value: string, { quoting = "plain", flow, time }: ScalarOptions = {}): string {
  const otherType = KEYWORD.test(value) || NUMBER.test(value) || (!time && DATE.test(value));
  if (quoting === "double" || value.search(UNPRINTABLE) !== -1 || (quoting === "plain" && otherType)) {
    return `"${value.toWellFormed().replace(/["\\]/g, "\\$&").replace(UNPRINTABLE, escapeCharacter)}"`;
  }
  const plain = quoting === "plain" && !YAML_SYNTAX.test(value) && !(flow && FLOW_SYNTAX.test(value));
  return plain ? value : `'${value.replaceAll("'", "''")}'`;
}

function escapeCharacter(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return ESCAPES[character] ?? (hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`);
}

/** A key and its value as whole lines. `itemPrefix` begins each item of a list. */
export function writeEntry(key: string, value: string | readonly string[], itemPrefix = "    - "): string {
  if (typeof value === "string") return `${key}: ${writeScalar(value, { time: isTimeKey(key) })}\n`;
  return `${key}:\n${value.map((item) => `${itemPrefix}${writeScalar(item)}\n`).join("")}`;
}

export function isTimeKey(key: string): boolean {
  return key === "created_at" || key === "updated_at";
}
