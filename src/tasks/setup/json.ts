// Baton's parts of an agent's JSON settings. The files may have comments and trailing commas, and keep their layout.
import {
  applyEdits,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { type FileEdit, isAllOurs, isTable, startsSameServer, unreadableError, valueAt } from "./edits.ts";

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };
const BLANKS = String.raw`(?:\s|//.*|/\*[^]*?\*/)*`;

export function jsonServer([table, name]: readonly [string, string], wanted: Record<string, unknown>): FileEdit {
  const kept = { keepBecause: `it has its own ${table}.${name}` };
  return {
    add(text = "", path) {
      const present = valueAt(readJson(text, path), [table, name], path);
      if (present !== undefined && !startsSameServer(present, wanted)) return kept;
      return withMissing(text, [table, name], { present, wanted }, path);
    },
    remove(text, path) {
      const present = valueAt(readJson(text, path), [table, name], path);
      if (present === undefined) return text;
      return isAllOurs(present, wanted) ? without(text, [table, name]) : kept;
    },
  };
}

export interface JsonHook {
  /** The tool's name for the event. */
  event: string;
  handler: { type: "command"; command: string; timeout?: number };
  /** A command that has these words is this hook, perhaps as the user has changed it. */
  words: string;
  /** The command that an earlier version installed for it. */
  replaces?: string;
}

/** Claude Code, Codex and Gemini CLI have the same shape for hooks. With no matcher, one runs whatever set its event off. */
export function jsonHook({ event, handler, words, replaces }: JsonHook): FileEdit {
  const isOurs = ({ command }: { command: string }): boolean => command === handler.command || command === replaces;
  return {
    add(text = "", path) {
      const commands = hookCommands(text, event, path);
      if (commands?.some(({ command }) => command.includes(words))) return text;
      const earlier = commands?.find(isOurs);
      if (earlier) return applyEdits(text, modify(text, [...earlier.place, "command"], handler.command, {}));
      const group = { hooks: [handler] };
      return commands
        ? withValue(text, ["hooks", event, 0], group, path)
        : withValue(text, ["hooks", event], [group], path);
    },
    remove(text, path) {
      const commands = hookCommands(text, event, path) ?? [];
      const ours = commands.filter(isOurs);
      if (ours.length === 0 && commands.some(({ command }) => command.includes(words)))
        return { keepBecause: `its ${event} hook has been edited` };
      return ours.reduceRight((edited, { place }) => withoutHandler(edited, place), text);
    },
  };
}

/** Undefined where the file has no list for the event. */
function hookCommands(text: string, event: string, path: string): { command: string; place: JSONPath }[] | undefined {
  const groups = valueAt(readJson(text, path), ["hooks", event], path);
  if (groups === undefined) return undefined;
  if (!Array.isArray(groups)) throw unreadableError(path, `hooks.${event} is not a list`);
  return groups.flatMap((group: unknown, groupIndex) =>
    (isTable(group) && Array.isArray(group.hooks) ? group.hooks : []).flatMap((handler: unknown, index) =>
      isTable(handler) && typeof handler.command === "string"
        ? { command: handler.command, place: ["hooks", event, groupIndex, "hooks", index] }
        : [],
    ),
  );
}

/** A group's matcher means nothing without a handler, so the last handler takes its group along. */
function withoutHandler(text: string, place: JSONPath): string {
  return without(text, nodeAt(text, place)?.parent?.children?.length === 1 ? place.slice(0, -2) : place);
}

function readJson(text: string, path: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, LENIENT);
  const [first] = errors;
  if (first === undefined) return value;
  const line = text.slice(0, first.offset).split("\n").length;
  throw unreadableError(`${path}:${line}`, `it is not JSON (${printParseErrorCode(first.error)})`);
}

function nodeAt(text: string, place: JSONPath): Node | undefined {
  const root = parseTree(text, [], LENIENT);
  return root && findNodeAtLocation(root, place);
}

/** Adds the keys that are missing, at any depth, and changes no value. */
function withMissing(
  text: string,
  place: JSONPath,
  { present, wanted }: { present: unknown; wanted: unknown },
  path: string,
): string {
  if (present === undefined) return withValue(text, place, wanted, path);
  if (!isTable(present) || !isTable(wanted)) return text;
  return Object.keys(wanted).reduce(
    (edited, key) => withMissing(edited, [...place, key], { present: present[key], wanted: wanted[key] }, path),
    text,
  );
}

function withValue(text: string, place: JSONPath, value: unknown, path: string): string {
  const before = nodeAt(text, []) ? text : `${text.trim()}\n{}\n`.trimStart();
  requireSingleKeys(before, place, path);
  const indent = /^[ \t]+(?=")/m.exec(before)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length, eol: "\n" };
  // Insert at the front, since jsonc-parser reformats whatever entry it has to put a comma after.
  return applyEdits(
    before,
    modify(before, place, value, { formattingOptions, getInsertionIndex: () => 0, isArrayInsertion: true }),
  );
}

/** Of two equal keys the agent reads the last, and jsonc-parser would edit the first. */
function requireSingleKeys(text: string, place: JSONPath, path: string): void {
  for (const [depth, key] of place.entries()) {
    const entries = nodeAt(text, place.slice(0, depth))?.children ?? [];
    if (entries.filter(({ type, children }) => type === "property" && children?.[0]?.value === key).length > 1)
      throw unreadableError(path, `it has the key "${key}" twice`);
  }
}

/** Also removes what is left empty above it. jsonc-parser's own removal would take the comments around it too. */
function without(text: string, place: JSONPath): string {
  const value = nodeAt(text, place);
  const node = value?.parent?.type === "property" ? value.parent : value;
  if (node === undefined) return text;
  const { parent, offset, length } = node;
  if (parent === undefined) {
    const hasComments = (text.slice(0, offset) + text.slice(offset + length)).trim() !== "";
    return hasComments ? cut(text, offset + 1, offset + length - 1) : "";
  }
  const siblings = parent.children ?? [];
  const around = text.slice(parent.offset, offset) + text.slice(offset + length, parent.offset + parent.length);
  if (siblings.length === 1 && !around.includes("/")) return without(text, place.slice(0, -1));
  const previous = siblings[siblings.indexOf(node) - 1];
  const next = commaAt(text, offset + length);
  if (next !== undefined) return withoutSpan(cut(text, next, next + 1), node);
  const earlier = previous && commaAt(text, previous.offset + previous.length);
  return earlier === undefined ? withoutSpan(text, node) : cut(withoutSpan(text, node), earlier, earlier + 1);
}

/** Where the comma is, if one is next after `from`. */
function commaAt(text: string, from: number): number | undefined {
  const end = from + (new RegExp(`^${BLANKS}`).exec(text.slice(from))?.[0].length ?? 0);
  return text[end] === "," ? end : undefined;
}

/** A node that has its lines to itself takes them along. */
function withoutSpan(text: string, { offset, length }: Node): string {
  const lineStart = text.lastIndexOf("\n", offset) + 1;
  const lineEnd = /^[ \t]*\n/.exec(text.slice(offset + length))?.[0];
  const isAlone = lineEnd !== undefined && text.slice(lineStart, offset).trim() === "";
  return isAlone ? cut(text, lineStart, offset + length + lineEnd.length) : cut(text, offset, offset + length);
}

function cut(text: string, from: number, to: number): string {
  return text.slice(0, from) + text.slice(to);
}
