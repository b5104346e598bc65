// The ways in which `setup` changes a file. Each takes the present text, and touches only Baton's own part of it.
import * as v from "valibot";
import { BatonError, sha256, withParagraph } from "#system";

/** The file's new text, or why it stays as it is although it differs from what Baton would write. */
export type EditResult = string | { keepBecause: string };

/** `text` has LF line ends. It is undefined where there is no file, and `remove` returns "" if nothing is left of one. */
export interface FileEdit {
  add(text: string | undefined, path: string): EditResult;
  remove(text: string, path: string): EditResult;
}

const STAMP =
  /^(?:<!--|\/\/|#) Written by `baton setup`, which updates it until you edit it\. ([0-9a-f]{12})(?: -->)?\n?$/m;
const Table = v.record(v.string(), v.unknown());

/** For a file that Baton writes whole. Its last line has a digest of the rest, which shows whether someone has edited it. */
export function wholeFile(content: string, [open, close]: readonly [string, string]): FileEdit {
  const digest = (text: string): string => sha256(text.trim()).slice(0, 12);
  const isUnedited = (text: string): boolean => STAMP.exec(text)?.[1] === digest(text.replace(STAMP, ""));
  return {
    add(text) {
      if (text !== undefined && !isUnedited(text))
        return { keepBecause: "it has been edited; remove it to get Baton's" };
      return `${content.trim()}\n\n${open} Written by \`baton setup\`, which updates it until you edit it. ${digest(content)}${close}\n`;
    },
    remove: (text) => (isUnedited(text) ? "" : { keepBecause: "it has been edited" }),
  };
}

export function paragraphs(wanted: readonly { text: string; isIn(text: string): boolean }[]): FileEdit {
  return {
    add: (text = "") =>
      wanted.reduce((edited, each) => (each.isIn(edited) ? edited : withParagraph(edited, each.text)), text),
    remove: (text) => wanted.reduce((edited, each) => withoutParagraph(edited, each.text), text),
  };
}

/** Takes out these whole lines, with the blank one that sets them apart. */
export function withoutParagraph(text: string, paragraph: string): string {
  const rest = `\n\n${text}`.replace(new RegExp(`\\n?\\n${RegExp.escape(paragraph)}(?=\\n|$)`), "");
  return rest.length === text.length + 2 ? text : rest.replace(/^\n+/, "");
}

/** For a file with several of Baton's parts. One that has to stay as it is does not hold up the others. */
export function together(...edits: FileEdit[]): FileEdit {
  function inTurn(text: string, step: (edit: FileEdit, text: string) => EditResult): EditResult {
    let edited = text;
    let kept: EditResult | undefined;
    for (const edit of edits) {
      const result = step(edit, edited);
      if (typeof result === "string") edited = result;
      else kept = result;
    }
    return edited === text && kept ? kept : edited;
  }
  return {
    add: (text, path) => inTurn(text ?? "", (edit, each) => edit.add(each, path)),
    remove: (text, path) => inTurn(text, (edit, each) => edit.remove(each, path)),
  };
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return !Array.isArray(value) && v.is(Table, value);
}

export function valueAt(document: unknown, keys: readonly string[], path: string): unknown {
  let value = document;
  for (const [depth, key] of keys.entries()) {
    if (value === undefined) return undefined;
    if (!isTable(value)) throw unreadableError(path, `${keys[depth - 1] ?? "it"} is not an object`);
    value = value[key];
  }
  return value;
}

/** Whether an MCP entry starts the server as Baton's does. Such an entry gets the keys that it lacks. */
export function startsSameServer(
  present: unknown,
  wanted: Record<string, unknown>,
): present is Record<string, unknown> {
  return isTable(present) && ["command", "args"].every((key) => Bun.deepEquals(present[key], wanted[key]));
}

/** Whether an entry has nothing but what Baton writes, or wrote before it had more to write. */
export function isAllOurs(present: unknown, wanted: Record<string, unknown>): boolean {
  return (
    startsSameServer(present, wanted) &&
    Object.entries(present).every(([key, value]) => Bun.deepEquals(value, wanted[key]))
  );
}

export function unreadableError(path: string, reason: string): BatonError {
  return new BatonError("INVALID_CONFIG", `cannot change ${path}: ${reason}`, {
    hint: "correct that file, and run this again; nothing was written",
  });
}
