// The line in AGENTS.md that tells an agent what to do with the sentence that hands it a bean.
import { join } from "node:path";
import { BatonError, fillTemplate, isInside, readIfPresent, realPath, withParagraph, writeAtomically } from "#system";
import wording from "../../templates/agents-line.md" with { type: "text" };
import { decodeWithLf, encodeLike } from "./file/encoding.ts";

export const AGENTS_FILE = "AGENTS.md";

export function agentsLine(top: string): string {
  return fillTemplate({ name: "agents-line.md", text: wording }, {}, top);
}

export function hasAgentsLine(top: string, line: string): boolean {
  return containsAgentsLine(decodeWithLf(readIfPresent(join(top, AGENTS_FILE)) ?? new Uint8Array()), line);
}

/** A line that someone has since reworded or wrapped still counts. */
export function containsAgentsLine(text: string, line: string): boolean {
  return text.includes(line) || (/\bDo\s+bean\b/.test(text) && /\bbaton\s+claim\b/.test(text));
}

export function addAgentsLine(top: string, line: string): void {
  // AGENTS.md is often a link to another tool's file of instructions, and should stay one.
  const path = realPath(join(top, AGENTS_FILE));
  if (!isInside(realPath(top), path)) {
    throw new BatonError("FILE_ERROR", `${AGENTS_FILE} is a link to ${path}, outside ${top}`, {
      hint: "add the line to that file yourself; `baton init` prints it",
    });
  }
  const bytes = readIfPresent(path) ?? new Uint8Array();
  writeAtomically(path, encodeLike(bytes, withParagraph(decodeWithLf(bytes), line)));
}
