import { BatonError, oneLine, truncate, withFinalNewline } from "#system";

export interface Replacement {
  old: string;
  new: string;
}

export interface BodyChange {
  /** Replaces the whole body. */
  text?: string;
  /** Made in order, each in the result of the one before. */
  replace?: readonly Replacement[];
  /** Added after the replacements are made. */
  append?: string;
}

/** Adds the blank line above a body and its final line end, where `text` lacks them. */
export function padBody(text: string): string {
  return withFinalNewline(text.startsWith("\n") ? text : `\n${text}`);
}

/** The body as the `beans` tool prints it: without its final line end. */
export function reportedBody(body: string): string {
  return body.endsWith("\n") ? body.slice(0, -1) : body;
}

export function changeBody(body: string, { text, replace = [], append: addition }: BodyChange): string {
  let changed = text === undefined ? body : padBody(text);
  for (const [index, replacement] of replace.entries()) {
    const which = replace.length > 1 ? `replacement ${index + 1} of ${replace.length}: ` : "";
    changed = replaceOnce(changed, replacement, which);
  }
  return addition ? append(changed, addition) : changed;
}

/** `which` begins an error's message. */
function replaceOnce(body: string, replace: Replacement, which: string): string {
  const parts = replace.old === "" ? [] : body.split(replace.old);
  if (parts.length === 2) return parts.join(replace.new);
  const quoted = `"${truncate(oneLine(replace.old), 60)}"`;
  if (parts.length > 2) {
    const message = `${which}the text to replace, ${quoted}, occurs ${parts.length - 1} times`;
    throw new BatonError("VALIDATION_ERROR", message, {
      hint: "give more of the text around it, so that it occurs once",
    });
  }
  const reason = replace.old === "" ? "is empty" : `was not found in the body: ${quoted}`;
  throw new BatonError("VALIDATION_ERROR", `${which}the text to replace ${reason}`, {
    hint: "copy it from the output of `baton show ID --body-only`",
  });
}

function append(body: string, text: string): string {
  let end = body.length;
  while (body[end - 1] === "\n") end--;
  return end === 0 ? padBody(text) : withFinalNewline(`${body.slice(0, end)}\n\n${text}`);
}
