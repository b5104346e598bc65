import { indented, listItem } from "#markdown";
import { BatonError, isMap, lineAt, parseYaml, readYaml, stripControls } from "#system";
import { commonIndent, type FormProblem, type ParsedForm, readText } from "./read-text.ts";
import { type Form, findField } from "./types.ts";

export const GIVE_ONCE_HINT = "give each field once";
/** Finding a key's line rescans the text, so it is done for only this many keys. */
const MAX_LOCATED_KEYS = 100;

/** `name` is the file's, or `stdin`. */
export function readForm(form: Form, { text, name }: { text: string; name: string }): ParsedForm {
  const { content, language } = stripOuterFence(stripControls(text).replaceAll("\u00a0", " "));
  const isData = /\.(?:json|ya?ml)$/i.test(name) || /^(?:json|ya?ml)$/i.test(language) || /^\s*\{/.test(content);
  // Most markdown forms are valid YAML too, but YAML drops whatever follows a #. So it is used only for YAML-specific
  // syntax.
  const looksLikeYaml =
    /^[ \t]*---\n|^[^\s#*-][^:\n]*: +(?:[|>][+-]?$|["'[{])|^[a-z]+_[a-z_]+:|^(?:[ \t]+|\n)- \w+:.*\n\s+\w+:/m.test(
      content,
    ) && !/[^\s"'] #\S|^[ \t]*(?:##|\*\*)/m.test(content);
  if (!isData && !looksLikeYaml) return readText(form, content);
  try {
    const yaml = /^\s*\{/.test(content) ? content.replaceAll("\t", " ") : content;
    const data = readYaml(yaml, name);
    if (isMap(data)) {
      const { entries, problems } = readData(form, data, content);
      return { entries, problems: [...problems, ...repeatedKeys(yaml, name)] };
    }
    if (isData) return { entries: [], problems: [{ line: 1, message: "it is not a map from fields to values" }] };
  } catch (error) {
    if (isData || !(error instanceof BatonError)) throw error;
  }
  return readText(form, content);
}

/** Unwraps and unindents a form that is one fenced block, as pasted from a chat. Lines keep their numbers. */
function stripOuterFence(text: string): { content: string; language: string } {
  const [, above, , language = "", inner] = /^(\s*)(`{3,})(\w*)\n([\s\S]*)\n\2\s*$/.exec(text) ?? [];
  const content = inner === undefined ? text : `${above}\n${inner}`;
  const margin = Math.min(16, commonIndent(content.split("\n")));
  return { content: content.replace(new RegExp(`^[ \\t]{${margin}}`, "gm"), ""), language };
}

function readData(form: Form, data: Record<string, unknown>, text: string): ParsedForm {
  const parsed: ParsedForm = { entries: [], problems: [] };
  const lines = text.split("\n");
  for (const [index, [key, value]] of Object.entries(data).entries()) {
    const pattern = new RegExp(`(?:^|[{,])\\s*["']?${RegExp.escape(key.slice(0, 2000))}["']?\\s*:`);
    const found = index < MAX_LOCATED_KEYS ? lines.findIndex((each) => pattern.test(each)) : -1;
    const line = Math.max(0, found) + 1;
    const field = findField(form, key);
    if (field !== undefined) parsed.entries.push({ field, line, value: formatValue(value) });
    else parsed.problems.push({ line, message: `"${key}" is not a field of a ${form.title}` });
  }
  return parsed;
}

/** Parsing keeps only the last of two equal keys, so duplicates are found in the syntax tree. */
function repeatedKeys(text: string, name: string): FormProblem[] {
  const { isScalar, visit }: typeof import("yaml") = require("yaml");
  const problems: FormProblem[] = [];
  visit(parseYaml({ text, name, firstLine: 1 }), {
    Map(_, { items }) {
      const offsets = new Map<unknown, number>();
      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        const offset = range?.[0] ?? 0;
        const first = offsets.getOrInsert(value, offset);
        if (first !== offset && problems.length < MAX_LOCATED_KEYS) {
          const message = `"${value}" is given twice; it is also on line ${lineAt(text, first)}`;
          problems.push({ line: lineAt(text, offset), message, hint: GIVE_ONCE_HINT });
        }
      }
    },
  });
  return problems;
}

function formatValue(value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => listItem(formatItem(item))).join("\n") || "none";
  return isMap(value) ? listItem(formatItem(value)) : stripControls(String(value ?? "")).trim();
}

/** A map's title (or summary, or the like) becomes the item's first line, and its other keys a nested list. */
function formatItem(item: unknown): string {
  if (!isMap(item)) return formatValue(item);
  const entries = Object.entries(item).map(([key, value]) => ({ key, text: formatValue(value) }));
  const title = entries.find(({ key }) => /^(?:title|summary|issue|description|name|blocker|text)$/i.test(key));
  const parts = entries
    .filter((entry) => entry !== title)
    .map(({ key, text }) => {
      const label = /^(?:evidence|impact|alternative)$/.test(key) ? key[0]?.toUpperCase() + key.slice(1) : key;
      return text.startsWith("- ") ? `${label}:\n${indented(text)}` : `${label}: ${text}`;
    });
  const [first = "", ...rest] = title ? [title.text, ...parts] : parts;
  return [first, ...rest.map(listItem)].join("\n");
}
