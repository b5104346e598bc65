import { BatonError, oneLine, truncate, withFinalNewline } from "#system";

export interface BodyChange {
  /** Replaces the whole body. */
  text?: string;
  replace?: { old: string; new: string } | undefined;
  /** Added after the replacement is made. */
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

export function changeBody(body: string, change: BodyChange): string {
  const whole = change.text === undefined ? body : padBody(change.text);
  const replaced = change.replace ? replaceOnce(whole, change.replace) : whole;
  return change.append ? append(replaced, change.append) : replaced;
}

function replaceOnce(body: string, replace: { old: string; new: string }): string {
  const parts = replace.old === "" ? [] : body.split(replace.old);
  if (parts.length === 2) return parts.join(replace.new);
  const quoted = `"${truncate(oneLine(replace.old), 60)}"`;
  if (parts.length > 2) {
    throw new BatonError("VALIDATION_ERROR", `the text to replace, ${quoted}, occurs ${parts.length - 1} times`, {
      hint: "give more of the text around it, so that it occurs once",
    });
  }
  const reason = replace.old === "" ? "is empty" : `was not found in the body: ${quoted}`;
  throw new BatonError("VALIDATION_ERROR", `the text to replace ${reason}`, {
    hint: "copy it from the output of `baton show ID --body-only`",
  });
}

function append(body: string, text: string): string {
  let end = body.length;
  while (body[end - 1] === "\n") end--;
  return end === 0 ? padBody(text) : withFinalNewline(`${body.slice(0, end)}\n\n${text}`);
}
