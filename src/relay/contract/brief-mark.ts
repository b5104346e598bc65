// A generated Brief ends in a comment that holds its digest. While the digest matches, each assignment regenerates the
// Brief. Once a person has edited it, it is kept.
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
