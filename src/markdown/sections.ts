import { stripControls, withFinalNewline } from "#system";
import { plainText, splitLines, topBlocks } from "./blocks.ts";

/** A second-level heading and what follows it. Joined again, a body's sections give back every byte. */
export interface Section {
  /** The heading's plain text. Empty for the text above the first heading. */
  title: string;
  /** The heading as written, with its line end. */
  heading: string;
  content: string;
}

/** The last result, because checking a bean and then editing it splits the same body several times. */
let cache: { body: string; sections: readonly Section[] } | undefined;

/** The first section is always the text above the first heading, even if there is none. */
export function splitSections(body: string): Section[] {
  if (cache?.body !== body) cache = { body, sections: parseSections(body) };
  return cache.sections.map((section) => ({ ...section }));
}

function parseSections(body: string): Section[] {
  const headings = topBlocks(body, "h2");
  // Slices of the body share its memory, which lines that were split and joined again would not.
  const lineStarts = lineStartsOf(body);
  const lines = (start: number, end = lineStarts.length): string =>
    body.slice(lineStarts[start] ?? body.length, lineStarts[end]);
  return [
    { title: "", heading: "", content: lines(0, headings[0]?.start) },
    ...headings.map((heading, index) => ({
      title: plainText(heading),
      heading: lines(heading.start, heading.end),
      content: lines(heading.end, headings[index + 1]?.start),
    })),
  ];
}

/** Closes any block that a section leaves open, so that the next heading is still read as a heading. */
export function joinSections(sections: readonly Section[]): string {
  const texts = sections.map(({ heading, content }) => heading + content);
  return texts
    .map((text, index) => (index === texts.length - 1 || text.trim() === "" ? text : closeOpenBlock(text)))
    .join("");
}

export function newSection(title: string, text: string): Section {
  return withText({ title, heading: `## ${title}\n`, content: "" }, text);
}

export function withText(section: Section, text: string): Section {
  return { ...section, heading: withFinalNewline(section.heading), content: text === "" ? "\n" : `\n${text}\n\n` };
}

/** The content without the blank lines around it. */
export function sectionText(section: Section): string {
  return section.content.replace(/^(?:[ \t]*\n)+/, "").trimEnd();
}

/** `text` ending in a line end, with any code fence or comment that it left open closed. */
export function closeOpenBlock(text: string): string {
  const ended = withFinalNewline(text);
  // Only a code fence or an HTML block can swallow a heading, so text with neither need not be parsed.
  if (!/^ {0,3}(?:```|~~~|<)/m.test(text)) return ended;
  if (allowsHeading(ended)) return ended;
  const last = topBlocks(`${ended}## next`).at(-1);
  if (last === undefined) return ended;
  const opening = splitLines(ended)[last.start]?.trim() ?? "";
  const element = /^<(script|pre|style|textarea)\b/i.exec(opening)?.[1];
  const closers = ["", /^(`{3,}|~{3,})/.exec(opening)?.[0] ?? "-->", `</${element}>`, "?>", "]]>"];
  const closer = closers.find((each) => allowsHeading(`${ended}${each}\n`));
  return closer ? `${ended.trimEnd()}\n${closer}\n\n` : `${ended}\n`;
}

/** Whether a heading on the line after `text` would be read as one. */
function allowsHeading(text: string): boolean {
  return topBlocks(`${text}## next`, "h2").at(-1)?.start === lineStartsOf(text).length - 1;
}

/** The offset of each line, including an empty one after a final line end. */
function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (const end = /\r\n?|\n/g; end.test(text); ) starts.push(end.lastIndex);
  return starts;
}

/** Keeps lists and code, but escapes headings, so that the text adds no section to the document that includes it. */
export function escapeHeadings(text: string): string {
  const plain = stripControls(text).trim();
  const lines = splitLines(plain);
  for (const { type, end } of topBlocks(plain)) {
    // Escaping the last line undoes both kinds of heading: `# Title`, and a title with an underline.
    if (type === "heading") lines[end - 1] = (lines[end - 1] ?? "").replace(/^ */, "\\");
  }
  return closeOpenBlock(lines.join("")).trimEnd();
}
