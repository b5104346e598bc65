// A generated Brief ends in a comment with its own digest. One that still matches is written anew at each assignment;
// one that a person has edited is theirs, and is kept.
import { digestText } from "./digest.ts";

const MARK = /<!-- generated brief ([0-9a-f]+) -->\s*$/;

export function markGenerated(brief: string): string {
  return `${brief}\n\n<!-- generated brief ${digestText(brief).slice(0, 12)} -->`;
}

export function isUneditedGenerated(brief: string): boolean {
  const digest = MARK.exec(brief)?.[1];
  return digest !== undefined && digestText(brief.replace(MARK, "")).startsWith(digest);
}

export function hasGeneratedMark(brief: string): boolean {
  return MARK.test(brief);
}
